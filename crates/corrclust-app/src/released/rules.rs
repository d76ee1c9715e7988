//! All-distinct groups and frozen clusters, as release 0.3 stated them in the fingerprint of a certificate.

use corrclust::model::UnionFind;
use corrclust::{Problem, Rules, Vertex};
use hashbrown::HashMap;

use crate::later::Frozen;

// The figures of that release.
const SMALL_GROUP: usize = 32;
const MOST_SOURCES: u32 = 128;
const MOST_CANNOT_LINKS: usize = 50_000_000;

/// The rules of a problem with cannot-links and sources in place of its groups, unless that release refused so many.
pub(super) fn restated(problem: &Problem, frozen: Option<&Frozen>) -> Option<Rules> {
    let mut rules = problem.rules().clone();
    if let Some(frozen) = frozen {
        restate_frozen(frozen, &mut rules);
    }
    let mut sets = UnionFind::new(problem.vertex_count());
    let matches = problem.pairs().filter(|pair| pair.weight >= 0.0).map(|pair| (pair.u, pair.v));
    matches.chain(rules.must_link.iter().copied()).for_each(|(u, v)| _ = sets.union(u, v));
    let components = sets.into_labels().0;

    let mut spare = rules.sources.iter().filter(|&&source| source != Rules::NO_SOURCE).max().map_or(0, |last| last + 1);
    for mut group in std::mem::take(&mut rules.all_distinct) {
        if group.len() <= SMALL_GROUP {
            rules.cannot_link.extend(all_pairs(&group));
        } else if spare < MOST_SOURCES && !group.iter().any(|&v| has_source(&rules, v)) {
            rules.sources.resize(problem.vertex_count(), Rules::NO_SOURCE);
            group.iter().for_each(|&v| rules.sources[v as usize] = spare);
            spare += 1;
        } else {
            group.sort_unstable_by_key(|&v| components[v as usize]);
            for connected in group.chunk_by(|&u, &v| components[u as usize] == components[v as usize]) {
                if rules.cannot_link.len() + connected.len().pow(2) / 2 > MOST_CANNOT_LINKS {
                    return None;
                }
                rules.cannot_link.extend(all_pairs(connected));
            }
        }
    }
    Some(rules)
}

/// Today the rules end with those of the frozen clusters, and the first member stands for each. Then their group came
/// first, and each cluster's head moved on until it had no source.
fn restate_frozen(frozen: &Frozen, rules: &mut Rules) {
    let (mut ties, mut heads) = (Vec::new(), HashMap::new());
    let firsts = frozen.hold_together(&mut ties);
    rules.must_link.truncate(rules.must_link.len() - ties.len());
    for (first, v) in ties {
        let head = heads.entry(first).or_insert(first);
        rules.must_link.push((*head, v));
        if has_source(rules, *head) {
            *head = v;
        }
    }
    rules.all_distinct.pop();
    rules.all_distinct.insert(0, firsts.iter().map(|first| *heads.get(first).unwrap_or(first)).collect());
}

fn has_source(rules: &Rules, v: Vertex) -> bool {
    rules.sources.get(v as usize).is_some_and(|&source| source != Rules::NO_SOURCE)
}

fn all_pairs(group: &[Vertex]) -> impl Iterator<Item = (Vertex, Vertex)> {
    group.iter().enumerate().flat_map(|(place, &u)| group[place + 1..].iter().map(move |&v| (u, v)))
}
