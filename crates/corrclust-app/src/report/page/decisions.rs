//! The doubtful decisions, and the reasons for each in a reviewer's words.

use corrclust::{Pair, Rules, Vertex};

use super::{Page, amount, grouped};
use crate::report::{USUAL_QUESTIONS, weight};
use crate::{Clustered, weights};

/// A reason that would take a look at more pairs than this is not given.
const MOST_PAIRS_FOR_A_REASON: usize = 5000;

#[derive(Default)]
pub struct Decisions {
    pub list: Vec<Decision>,
    /// Whether these are the questions of a review. If those did not fit, they are the heaviest overruled pairs.
    pub is_ranked: bool,
}

pub struct Decision {
    pub records: [Vertex; 2],
    pub reasons: Vec<String>,
    /// The records that won the place of one of the two.
    pub rivals: Vec<Vertex>,
}

impl Decisions {
    /// `overruled` has the heaviest overruled pairs.
    pub fn new(page: &Page, overruled: &[Pair]) -> Self {
        let Clustered { dataset, clustering, .. } = page.clustered;
        let is_ranked = page.allowance.has_room_to_rank(clustering);
        let list = if is_ranked {
            let questions = dataset.questions(clustering, USUAL_QUESTIONS).into_iter();
            questions.map(|question| page.decision(question.records, Some(question.pairs_at_stake))).collect()
        } else {
            overruled.iter().take(USUAL_QUESTIONS).map(|pair| page.decision((pair.u, pair.v), None)).collect()
        };
        Self { list, is_ranked }
    }

    /// Every record that they show.
    pub fn records(&self) -> impl Iterator<Item = Vertex> {
        self.list.iter().flat_map(|decision| decision.records.iter().chain(&decision.rivals).copied())
    }
}

impl Page<'_> {
    fn decision(&self, (u, v): (Vertex, Vertex), pairs_at_stake: Option<u64>) -> Decision {
        let (mut reasons, mut rivals) = (vec![self.own_pair(u, v)], Vec::new());
        if self.clustered.clustering.together(u, v) {
            reasons.extend(self.shared_matches(u, v));
        } else {
            for (loser, prize) in [(u, v), (v, u)] {
                if let Some(rival) = self.rival(loser, prize) {
                    reasons.push(self.lost_to(loser, prize, rival));
                    rivals.push(rival);
                }
            }
            reasons.extend(self.between_clusters(u, v));
        }
        if let Some(pairs @ 2..) = pairs_at_stake {
            reasons.push(format!(
                "Your answer also bears on {}.",
                amount(pairs as usize - 1, "other pair", "other pairs")
            ));
        }
        Decision { records: [u, v], reasons, rivals }
    }

    fn pair(&self, u: Vertex, v: Vertex) -> Option<Pair> {
        Some(Pair::new(u, v, self.clustered.clustering.listed_weight(u, v)?))
    }

    fn quoted(&self, v: Vertex) -> String {
        format!("“{}”", self.id(v))
    }

    fn own_pair(&self, u: Vertex, v: Vertex) -> String {
        let dataset = self.clustered.dataset;
        let Some(pair) = self.pair(u, v) else { return "The input does not compare these two directly.".into() };
        let Some((score, scale)) = self.score(pair).zip(dataset.reading.scale) else {
            return "The input lists them as a match.".into();
        };
        let side = |weight: f64| match weight {
            0.0 => "neither for nor against",
            ..0.0 => "against",
            _ => "for",
        };
        if dataset.problem.lifted_pairs().is_some() {
            return format!("Their pair weighs {}, which speaks {} a match.", weight(score), side(score));
        }
        let mut alone = [Pair { weight: score, ..pair }];
        weights::apply(&mut alone, scale, dataset.reading.threshold);
        let (own, threshold) = (side(alone[0].weight), weight(dataset.reading.threshold));
        let text = format!("Their score of {} speaks {own} a match; the threshold is {threshold}.", weight(score));
        match side(pair.weight) {
            turned if turned == own => text,
            turned => format!("{text} Seen beside their other scores and any labels, it counts {turned} one."),
        }
    }

    fn shared_matches(&self, u: Vertex, v: Vertex) -> Option<String> {
        let clustering = &self.clustered.clustering;
        let degree = |v: Vertex| clustering.problem().instance().listed(v).len();
        let (few, many) = if degree(u) <= degree(v) { (u, v) } else { (v, u) };
        if degree(few) > MOST_PAIRS_FOR_A_REASON {
            return None;
        }
        let matches = clustering.pairs_of(few).filter(|pair| pair.weight > 0.0 && clustering.together(few, pair.v));
        let shared: Vec<_> = matches.filter(|pair| self.pair(many, pair.v).is_some_and(|p| p.weight > 0.0)).collect();
        match shared[..] {
            [] if clustering.cluster_of(u).len() == 2 => None,
            [] => Some("No other record of their entity matches both.".into()),
            [only] => Some(format!("Both match {}.", self.quoted(only.v))),
            [first, ref others @ ..] => {
                Some(format!("Both match {} and {}.", self.quoted(first.v), amount(others.len(), "other", "others")))
            }
        }
    }

    /// The record that is with `prize`, and comes from the same duplicate-free source as `loser`.
    fn rival(&self, loser: Vertex, prize: Vertex) -> Option<Vertex> {
        let sources = self.clustered.dataset.binding.sources();
        let source = sources.get(loser as usize).filter(|&&source| source != Rules::NO_SOURCE)?;
        let members = self.clustered.clustering.cluster_of(prize);
        members.iter().copied().find(|&v| v != prize && sources[v as usize] == *source)
    }

    fn lost_to(&self, loser: Vertex, prize: Vertex, rival: Vertex) -> String {
        let score = self.pair(prize, rival).and_then(|pair| self.score(pair));
        let score = score.map(|score| format!(", with a score of {}", weight(score))).unwrap_or_default();
        let [loser, prize, rival] = [loser, prize, rival].map(|v| self.quoted(v));
        format!(
            "{prize} went to {rival} instead{score}. That is from the source of {loser}, and an entity has only one record of it."
        )
    }

    fn between_clusters(&self, u: Vertex, v: Vertex) -> Option<String> {
        let clustering = &self.clustered.clustering;
        let mut sides = [u, v].map(|record| clustering.cluster_of(record));
        sides.sort_by_key(|members| members.len());
        let ([few, many], instance) = (sides, clustering.problem().instance());
        let ends: usize = few.iter().take(MOST_PAIRS_FOR_A_REASON + 1).map(|&v| instance.listed(v).len().max(1)).sum();
        if many.len() == 1 || ends > MOST_PAIRS_FOR_A_REASON {
            return None;
        }
        let pairs = few.iter().flat_map(|&v| clustering.pairs_of(v));
        let between: Vec<_> = pairs.filter(|pair| clustering.together(pair.v, many[0])).collect();
        let (all, matches) = (few.len() * many.len(), between.iter().filter(|pair| pair.weight > 0.0).count());
        let mut text = format!(
            "Of the {} pairs between their two entities, {} for a match, {} not, and {} no score.",
            grouped(all),
            amount(matches, "counts", "count"),
            amount(between.len() - matches, "does", "do"),
            amount(all - between.len(), "has", "have"),
        );
        let closest = *between.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
        if let Some(score) = self.score(closest).filter(|_| ![[u, v], [v, u]].contains(&[closest.u, closest.v])) {
            let [one, other] = [closest.u, closest.v].map(|v| self.quoted(v));
            text += &format!(" The closest are {one} and {other}, with a score of {}.", weight(score));
        }
        Some(text)
    }

    /// What kind of must-link joins two records.
    pub(super) fn rule_between(&self, u: Vertex, v: Vertex) -> &'static str {
        let binding = &self.clustered.dataset.binding;
        if binding.labels.answers.binary_search_by_key(&(u.min(v), u.max(v)), |label| label.records).is_ok() {
            "label"
        } else if binding.frozen().is_some_and(|frozen| frozen.has(u) && frozen.has(v)) {
            "frozen"
        } else {
            "rule"
        }
    }
}
