//! Trees, solved exactly by dynamic programming, and a bound for graphs that are nearly trees.
//!
//! Over the singletons, a clustering gains the *excess* (weight less unlisted weight) of the listed pairs that it
//! joins, plus the unlisted weight of all pairs that it joins. If the listed pairs form a forest, some best clustering
//! has connected clusters. So all that the rest of the tree needs to know of a subtree is the mass of the cluster at
//! its top, as in the recursion of Lukes (1974). Whatever joins that cluster later costs in proportion to its mass, so
//! only the states on the upper convex hull of (mass, gain) can matter, and those are few.
//!
//! Any other pair gains at most its excess, so a heaviest spanning forest bounds every instance without groups.

use std::cmp::Reverse;

use crate::model::{FORBIDDEN, Instance, Label, UnionFind, Vertex, Weight, renumber};
use crate::work::Meter;

/// The most states that a certificate lets one vertex have.
const MAX_STATES: usize = 1 << 12;
/// Ends a chain of joins.
const NONE: u32 = u32::MAX;

pub struct Forest {
    /// `(child, parent)`, with each vertex a child only after all its own children.
    pub links: Vec<(Vertex, Vertex)>,
    pub bound: Weight,
    /// An optimal clustering of the forest. It may break rules.
    pub labels: Vec<Label>,
}

/// A way to cluster a vertex and the subtrees hung from it so far.
#[derive(Clone, Copy)]
struct SubtreeState {
    /// Of the vertex's own cluster.
    mass: i64,
    /// Beyond that of cutting every child off, and clustering its subtree at its best.
    gain: Weight,
    /// The latest of the joins that make up the cluster.
    last_join: u32,
}

/// A child taken into its parent's cluster, in the state that ends with the join `below`.
#[derive(Clone, Copy)]
struct Join {
    child: Vertex,
    below: u32,
    earlier: u32,
}

impl Forest {
    /// Gives up beyond the meter's ticks or memory.
    pub fn solve(instance: &Instance, meter: &Meter) -> Option<Self> {
        assert!(!instance.has_groups(), "the mass of a cluster does not tell its unlisted weight");
        let links = peel(instance.vertex_count(), &heaviest_forest(instance, meter));
        let mut tables = Tables { instance, states: vec![Vec::new(); instance.vertex_count()], joins: Vec::new() };
        let mut gain: Weight = instance.pairs().map(|(u, v, w)| excess(instance, u, v, w).max(0)).sum();
        let (mut last_joins, mut candidates) = (vec![NONE; instance.vertex_count()], Vec::new());
        for &(child, parent) in &links {
            let link = excess(instance, child, parent, instance.weight(child, parent));
            let best = tables.hang(child, parent, link, &mut candidates, meter)?;
            gain += best.gain - link;
            last_joins[child as usize] = best.last_join;
        }
        for (root, best) in tables.states.iter().enumerate().filter_map(|(v, states)| Some((v, states.last()?))) {
            gain += best.gain;
            last_joins[root] = best.last_join;
        }
        let labels = tables.trace_back(&links, last_joins);
        Some(Self { links, bound: instance.singleton_cost() - gain, labels })
    }
}

fn excess(instance: &Instance, u: Vertex, v: Vertex, weight: Weight) -> Weight {
    if weight == FORBIDDEN { 0 } else { weight - instance.weight_if_unlisted(u, v) }
}

/// Kruskal's method on the positive pairs, which it returns heaviest first.
fn heaviest_forest(instance: &Instance, meter: &Meter) -> Vec<(Vertex, Vertex, Weight)> {
    let mut pairs: Vec<_> = instance.pairs().filter(|pair| pair.2 > 0).collect();
    meter.spend(60 * pairs.len());
    pairs.sort_by_key(|pair| Reverse(pair.2));
    let mut sets = UnionFind::new(instance.vertex_count());
    pairs.retain(|&(u, v, _)| sets.union(u, v));
    pairs
}

/// Takes leaves off a forest until no edge is left. The first leaves go in the order of their edges: once a hub has
/// taken in its heavy ones, the light ones make no new states.
fn peel(n: usize, edges: &[(Vertex, Vertex, Weight)]) -> Vec<(Vertex, Vertex)> {
    // The exclusive or of a leaf's neighbours is its only one.
    let (mut degrees, mut neighbours) = (vec![0_u32; n], vec![0; n]);
    for (u, v) in edges.iter().flat_map(|&(u, v, _)| [(u, v), (v, u)]) {
        degrees[u as usize] += 1;
        neighbours[u as usize] ^= v;
    }
    let ends = edges.iter().flat_map(|&(u, v, _)| [u, v]);
    let mut leaves: std::collections::VecDeque<_> = ends.filter(|&v| degrees[v as usize] == 1).collect();
    let mut links = Vec::with_capacity(edges.len());
    while let Some(leaf) = leaves.pop_front() {
        if std::mem::take(&mut degrees[leaf as usize]) == 1 {
            let parent = neighbours[leaf as usize];
            links.push((leaf, parent));
            neighbours[parent as usize] ^= leaf;
            degrees[parent as usize] -= 1;
            leaves.extend((degrees[parent as usize] == 1).then_some(parent));
        }
    }
    links
}

struct Tables<'a> {
    instance: &'a Instance,
    /// By ascending mass and gain. Empty for a vertex with no child yet, and for one that hangs from another.
    states: Vec<Vec<SubtreeState>>,
    joins: Vec<Join>,
}

impl Tables<'_> {
    fn take(&mut self, v: Vertex) -> Vec<SubtreeState> {
        let states = std::mem::take(&mut self.states[v as usize]);
        let alone = SubtreeState { mass: self.instance.mass(v) as i64, gain: 0, last_join: NONE };
        if states.is_empty() { vec![alone] } else { states }
    }

    /// Hangs a subtree from its parent, by a pair of this excess. Returns the child's best state if it is cut off.
    fn hang(
        &mut self,
        child: Vertex,
        parent: Vertex,
        link: Weight,
        candidates: &mut Vec<(SubtreeState, Option<u32>)>,
        meter: &Meter,
    ) -> Option<SubtreeState> {
        let (below, mut above) = (self.take(child), self.take(parent));
        let (best, most_candidates) = (*below.last()?, below.len() * above.len());
        meter.spend(100 + 3 * most_candidates);
        let bytes =
            2 * (size_of::<Join>() * self.joins.len() + size_of::<(SubtreeState, Option<u32>)>() * most_candidates);
        if meter.exhausted() || bytes > meter.memory().min(u32::MAX as usize) {
            return None;
        }
        candidates.clear();
        for lower in &below {
            // The best state so far among those that are no heavier than the candidate.
            let mut rival = 0;
            for upper in &above {
                let bonus = (lower.gain - best.gain) + (link + self.instance.unlisted() * lower.mass * upper.mass);
                if bonus <= 0 {
                    break;
                }
                let joined = SubtreeState { mass: upper.mass + lower.mass, gain: upper.gain + bonus, ..*upper };
                rival += above[rival + 1..].iter().take_while(|state| state.mass <= joined.mass).count();
                if joined.gain > above[rival].gain {
                    candidates.push((joined, Some(lower.last_join)));
                }
            }
        }
        if !candidates.is_empty() {
            candidates.extend(above.drain(..).map(|state| (state, None)));
            meter.spend(20 * candidates.len());
            keep_upper_hull(candidates);
            for &(mut state, below) in &*candidates {
                if let Some(below) = below {
                    self.joins.push(Join { child, below, earlier: state.last_join });
                    state.last_join = self.joins.len() as u32 - 1;
                }
                above.push(state);
            }
        }
        let fits = above.len() <= MAX_STATES;
        self.states[parent as usize] = above;
        fits.then_some(best)
    }

    /// The clustering in which each vertex that its parent does not take in has the state given for it.
    fn trace_back(&self, links: &[(Vertex, Vertex)], mut last_joins: Vec<u32>) -> Vec<u32> {
        let mut labels: Vec<Label> = self.instance.vertices().collect();
        for &(_, parent) in links.iter().rev() {
            let mut next = std::mem::replace(&mut last_joins[parent as usize], NONE);
            while let Some(join) = self.joins.get(next as usize) {
                labels[join.child as usize] = labels[parent as usize];
                last_joins[join.child as usize] = join.below;
                next = join.earlier;
            }
        }
        renumber(&mut labels);
        labels
    }
}

/// Keeps the corners of the rising part of the hull.
fn keep_upper_hull<T: Copy>(states: &mut Vec<(SubtreeState, T)>) {
    states.sort_by_key(|(state, _)| (state.mass, Reverse(state.gain)));
    let is_corner = |a: SubtreeState, b: SubtreeState, c: SubtreeState| {
        i128::from(b.gain - a.gain) * i128::from(c.mass - b.mass)
            > i128::from(c.gain - b.gain) * i128::from(b.mass - a.mass)
    };
    let mut top = 0;
    for next in 1..states.len() {
        if states[next].0.gain > states[top].0.gain {
            while top > 0 && !is_corner(states[top - 1].0, states[top].0, states[next].0) {
                top -= 1;
            }
            top += 1;
            states[top] = states[next];
        }
    }
    states.truncate(top + 1);
}
