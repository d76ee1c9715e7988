//! What joins the members of a cluster: a spanning tree of its rules and its strongest pairs. The way between two
//! members in it is the chain whose weakest link is strongest.

use std::collections::BinaryHeap;

use corrclust::Vertex;
use hashbrown::HashMap;

use super::holding::Holding;
use crate::Clustered;

/// A record's link towards the root of its tree.
#[derive(Clone, Copy)]
pub struct Link {
    pub to: Vertex,
    /// Infinite for a rule.
    pub weight: f64,
}

/// The link of each held record, by Prim's algorithm. A cluster that is held only in part has none.
pub fn links(clustered: &Clustered, holding: &Holding) -> Vec<Option<Link>> {
    let (clustering, problem) = (&clustered.clustering, &clustered.dataset.problem);
    let mut rules: Vec<_> = must_links(clustered, holding).into_iter().flat_map(|(u, v)| [(u, v), (v, u)]).collect();
    rules.sort_unstable();
    let rules_of =
        |v: Vertex| rules[rules.partition_point(|rule| rule.0 < v)..].iter().take_while(move |rule| rule.0 == v);

    let mut links: Vec<Option<Link>> = vec![None; holding.records.len()];
    let (mut is_reached, mut queue) = (vec![false; links.len()], BinaryHeap::new());
    let whole = holding.clusters.iter().filter(|(label, places)| clustering.members(*label).len() == places.len());
    for root in whole.filter(|(_, places)| places.len() > 1).flat_map(|(_, places)| places.clone()) {
        queue.push((0, root));
        while let Some((_, place)) = queue.pop() {
            if std::mem::replace(&mut is_reached[place], true) {
                continue;
            }
            let to = holding.records[place];
            let scored = clustering.pairs_of(to).map(|pair| (pair.v, pair.weight));
            let scored = scored.filter(|&(v, _)| clustering.together(to, v) && problem.is_main_pair(to, v));
            let ruled = rules_of(to).map(|&(_, v)| (v, f64::INFINITY)).filter(|&(v, _)| clustering.together(to, v));
            for (v, weight) in scored.chain(ruled) {
                let other = holding.places[&v] as usize;
                if !is_reached[other] && links[other].is_none_or(|link| link.weight < weight) {
                    links[other] = Some(Link { to, weight });
                    queue.push((sortable(weight), other));
                }
            }
        }
    }
    links
}

/// Those of the held records. Where labels merged frozen clusters, the chain is to lead through those labels.
fn must_links(Clustered { dataset, clustering, .. }: &Clustered, holding: &Holding) -> Vec<(Vertex, Vertex)> {
    let binding = &dataset.binding;
    let earlier =
        |v: Vertex| binding.frozen().filter(|frozen| frozen.has(v)).and(binding.previous.as_ref())?.name_of(v);
    let stated = dataset.problem.rules().must_link.iter().copied().filter(|(u, _)| holding.places.contains_key(u));
    let is_frozen = |&(u, v): &(Vertex, Vertex)| earlier(u).and(earlier(v)).is_some();
    let labels = binding.labels.answers.iter().filter(|label| label.is_match).map(|label| label.records);
    let mut firsts = HashMap::new();
    let first = |&v: &Vertex| Some((*firsts.entry((earlier(v)?, clustering.label(v))).or_insert(v), v));
    let frozen = holding.records.iter().filter_map(first);
    stated.filter(|link| !is_frozen(link)).chain(labels.filter(is_frozen)).chain(frozen).collect()
}

/// An integer that sorts as the number does.
fn sortable(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}
