//! Explanations in sentences.

use corrclust::Limit;
use corrclust::Vertex;
use corrclust::analysis::{Evidence, Link, Placement, Reason, Relation, Rule};

use crate::Clustered;
use crate::report::Names;
use crate::report::{counted, signed, weight};

/// How many members of a cluster, or clusters of an alternative, are spelled out.
const MOST_NAMED: usize = 8;

/// The cost of a clustering, and the `limit` heaviest pairs that it overrules.
pub fn overruled_text(clustered: &Clustered, limit: usize) -> String {
    let Clustered { dataset, clustering, .. } = clustered;
    let names: Names = &|v| dataset.ids.name(v).into();
    let (problem, pairs) = (clustering.problem(), clustering.overruled());
    let cost = weight(problem.cost(clustering.labels()));
    let mut lines = vec![format!("The clustering costs {cost}. It overrules {}.", counted(pairs.len(), "listed pair"))];
    if problem.unlisted() < 0.0 {
        let unlisted = counted(clustering.unlisted_together(), "unlisted pair");
        let (price, share) = match problem.masses().is_empty() && problem.groups().is_empty() {
            true => (problem.unlisted(), "each"),
            false => (clustering.unlisted_weight_together(), "in all"),
        };
        lines.push(format!("It also keeps together {unlisted}, at {} {share}.", weight(price)));
    }
    lines.extend(pairs.iter().take(limit).map(|pair| {
        let fate = if pair.weight > 0.0 { "apart" } else { "together" };
        let derivation = dataset.derivation(clustering, pair.u, pair.v);
        let score = derivation.map(|derivation| format!("  (score {})", weight(derivation.score))).unwrap_or_default();
        format!("{:>10}  {fate:8}  {}  {}{score}", signed(pair.weight), id(pair.u, names), id(pair.v, names))
    }));
    lines.extend(rest(pairs.len(), limit));
    if let Some(joined) = dataset.joined_against_score(clustering.labels()).filter(|joined| !joined.is_empty()) {
        lines.push(format!("It joins {}:", against_score_text(joined.len())));
        let line = |&(u, v, score): &_| format!("{:>10}  {}  {}", weight(score), id(u, names), id(v, names));
        lines.extend(joined.iter().take(limit).map(line));
        lines.extend(rest(joined.len(), limit));
    }
    lines.extend(dataset.weighting_text());
    lines.join("\n")
}

/// So many pairs that share a cluster against a clearly negative score.
pub fn against_score_text(count: usize) -> String {
    format!("{} whose own score is 8 to 1 or more against a match", counted(count, "pair"))
}

/// Where a record is, and the `limit` cheapest places that it could go.
pub fn placement_text(clustered: &Clustered, placement: &Placement, limit: usize) -> String {
    let Clustered { dataset, clustering, .. } = clustered;
    let names: Names = &|v| dataset.ids.name(v).into();
    let (record, members) = (id(placement.record, names), clustering.cluster_of(placement.record));
    let mut lines = vec![match members.len() {
        1 => format!("{record} is alone."),
        _ => format!(
            "{record} is in {}.\nWith the others it has {}.",
            cluster(members, names),
            evidence(&placement.evidence)
        ),
    }];
    if placement.moves.is_empty() {
        lines.push("It is in no listed pair.".into());
    }
    for step in placement.moves.iter().take(limit) {
        let action = step
            .to
            .map_or("Standing alone".into(), |to| format!("Joining {}", cluster(clustering.cluster_of(to), names)));
        let there = step.to.map(|_| format!(": there it has {}", evidence(&step.evidence))).unwrap_or_default();
        let rule = step.blocked_by.map(|rule| format!(" But {}.", rule_text(rule, names))).unwrap_or_default();
        lines.push(format!("  {action} would {}{there}.{rule}", price(step.extra_cost)));
    }
    lines.extend(rest(placement.moves.len(), limit));
    lines.extend(dataset.weighting_text());
    lines.join("\n")
}

/// Why two records are together or apart.
pub fn relation_text(clustered: &Clustered, relation: &Relation) -> String {
    let Clustered { dataset, clustering, .. } = clustered;
    let names: Names = &|v| dataset.ids.name(v).into();
    let (u, v) = relation.records;
    let both = format!("{} and {}", id(u, names), id(v, names));
    let [first, second] = [u, v].map(|record| cluster(clustering.cluster_of(record), names));
    let own = match (relation.weight, dataset.derivation(clustering, u, v)) {
        (Some(w), Some(derivation)) => format!("weighs {}. {}", signed(w), derivation.text()),
        (Some(w), None) => format!("weighs {}.", signed(w)),
        (None, _) if dataset.problem.masses().is_empty() => "is not listed.".into(),
        (None, _) => format!("is not listed, and weighs {}.", weight(dataset.problem.unlisted_weight(u, v))),
    };
    let (mut lines, reversal) = match &relation.reason {
        Reason::Together { chain } => {
            let head = format!("{both} are together in {first}.\nTheir own pair {own}");
            (vec![head, chain_text(chain, names)], "Parting")
        }
        Reason::Apart { evidence: between, blocked_by } => {
            let head = format!("{both} are apart, in {first} and {second}.\nTheir own pair {own}");
            let rule = blocked_by.map(|rule| format!(" But {}.", rule_text(rule, names))).unwrap_or_default();
            let merge = format!(
                "Merging the clusters would {}: between them are {}.",
                price(-between.net()),
                evidence(between)
            );
            (vec![head, merge + &rule], "Joining")
        }
    };
    match &relation.alternative {
        None if dataset.problem.lifted_pairs().is_some() => {
            lines.push(format!("{reversal} the two would break a rule or a connection, in every regrouping found."));
        }
        None => lines.push(format!("{reversal} the two would break the rules.")),
        Some(alternative) => {
            lines.push(format!(
                "{reversal} the two would {}, by the best regrouping found:",
                price(alternative.extra_cost)
            ));
            lines.extend(
                alternative.clusters.iter().take(MOST_NAMED).map(|members| format!("  {}", cluster(members, names))),
            );
            lines.extend(rest(alternative.clusters.len(), MOST_NAMED));
        }
    }
    lines.join("\n")
}

/// A rule as a clause: "a must link with b".
fn rule_text(rule: Rule, names: Names) -> String {
    let (u, verb, v) = match rule {
        Rule::MustLink(u, v) => (u, "must link", v),
        Rule::CannotLink(u, v) => (u, "cannot link", v),
        Rule::SameSource(u, v) => (u, "shares its source", v),
        Rule::Limit(Limit::MaxSize) => return "a cluster would be too large".into(),
        Rule::Limit(Limit::MinSize) => return "a cluster would be too small".into(),
        Rule::Limit(Limit::MaxClusters) => return "there would be too many clusters".into(),
        Rule::NotAdjacent(..) => return "no main pair connects the two".into(),
        Rule::Connects(v) => return format!("its cluster is connected only through {}", id(v, names)),
    };
    format!("{} {verb} with {}", id(u, names), id(v, names))
}

fn chain_text(chain: &[Link], names: Names) -> String {
    let Some(first) = chain.first() else { return "No positive pairs connect them.".into() };
    let step = |link: &Link| format!(" ({}) {}", link.weight.map_or("must link".into(), signed), id(link.to, names));
    format!("The strongest chain between them: {}{}", id(first.from, names), chain.iter().map(step).collect::<String>())
}

/// An id with its control characters spelled out, so that it cannot steer a terminal.
fn id(v: Vertex, names: Names) -> String {
    names(v).chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

fn cluster(members: &[Vertex], names: Names) -> String {
    let named: Vec<_> = members.iter().take(MOST_NAMED).map(|&v| id(v, names)).collect();
    let more =
        if members.len() > MOST_NAMED { format!(" and {} more", members.len() - MOST_NAMED) } else { String::new() };
    format!("{{{}{more}}}", named.join(", "))
}

fn evidence(evidence: &Evidence) -> String {
    let kinds = [
        (evidence.positive_pairs, "positive pair", evidence.positive),
        (evidence.negative_pairs, "negative pair", evidence.negative),
        (evidence.unlisted_pairs, "unlisted pair", evidence.unlisted),
    ];
    let parts =
        kinds.iter().filter(|kind| kind.0 > 0).map(|&(n, noun, sum)| format!("{} ({})", counted(n, noun), signed(sum)));
    parts.reduce(|all, part| format!("{all}, {part}")).unwrap_or("only pairs of weight 0".into())
}

fn price(extra_cost: f64) -> String {
    match extra_cost {
        0.0 => "cost the same".into(),
        ..0.0 => format!("save {}", weight(-extra_cost)),
        _ => format!("cost {} more", weight(extra_cost)),
    }
}

fn rest(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("  and {} more", total - shown))
}
