//! Why two records are together or apart, and what the opposite would cost.

use std::collections::VecDeque;

use super::{Clustering, Evidence, Rule};
use crate::model::{MemberLists, UnionFind};
use crate::{Control, Effort, Error, Limits, Pair, Problem, Repeats, Rules, Settings, Solution, Vertex, solve_with};

/// Above this many records, the alternative comes from a fast search.
const THOROUGH_RECORDS: usize = 500;

/// One step of a chain between two records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Where the step begins.
    pub from: Vertex,
    /// Where it ends.
    pub to: Vertex,
    /// The positive weight of the pair, or `None` for a must-link.
    pub weight: Option<f64>,
}

/// What holds two records together or apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// They share a cluster.
    Together {
        /// The chain inside the cluster whose weakest link is strongest. Empty if nothing connects them.
        chain: Vec<Link>,
    },
    /// They do not.
    Apart {
        /// The evidence between their clusters.
        evidence: Evidence,
        /// A rule that forbids merging the clusters.
        blocked_by: Option<Rule>,
    },
}

/// The cheapest regrouping found of the two records' clusters that reverses the decision on the two.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    /// How much the cost would rise.
    pub extra_cost: f64,
    /// The clusters that would take the place of theirs.
    pub clusters: Vec<Vec<Vertex>>,
}

/// Why two records are together or apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    /// The two records.
    pub records: (Vertex, Vertex),
    /// The weight of their own pair, if it is listed.
    pub weight: Option<f64>,
    /// What holds them together or apart.
    pub reason: Reason,
    /// The opposite decision; `None` if the rules allow none or, with lifted pairs, no connected one was found.
    pub alternative: Option<Alternative>,
}

impl Clustering<'_> {
    /// Why `u` and `v` are together or apart. This solves their clusters again with the opposite as a rule.
    pub fn relation(&self, u: Vertex, v: Vertex, control: Control) -> Result<Relation, Error> {
        self.check(u.max(v))?;
        if u == v {
            return Err(Error::SameRecord);
        }
        let mut members = [self.cluster_of(u), self.cluster_of(v)].concat();
        members.sort_unstable();
        members.dedup();
        let local = Excerpt::new(self, members);
        let reason = if self.together(u, v) { Reason::Together { chain: local.chain(u, v) } } else { self.gulf(u, v) };
        let weight = self.listed_weight(u, v);
        Ok(Relation { records: (u, v), weight, reason, alternative: local.reverse(self, u, v, control)? })
    }

    fn gulf(&self, u: Vertex, v: Vertex) -> Reason {
        let (these, other) = (self.cluster_of(u), self.label(v));
        let between = these.iter().flat_map(|&a| self.pairs_into(a, other));
        Reason::Apart { evidence: self.evidence(these, other, between), blocked_by: self.bar(these, other) }
    }
}

/// The pairs and rules among some records, which are renumbered by their place in `members`.
struct Excerpt {
    members: Vec<Vertex>,
    pairs: Vec<Pair>,
    rules: Rules,
}

impl Excerpt {
    fn new(clustering: &Clustering, members: Vec<Vertex>) -> Self {
        let place = |v: Vertex| members.binary_search(&v).ok().map(|index| index as Vertex);
        let listed = members.iter().flat_map(|&v| clustering.pairs_of(v)).filter(|pair| pair.u < pair.v);
        let pairs = listed.filter_map(|pair| Some(Pair::new(place(pair.u)?, place(pair.v)?, pair.weight))).collect();
        let among = |links: &[_]| links.iter().filter_map(|&(u, v)| place(u).zip(place(v))).collect();
        let Rules { must_link, cannot_link, sources, all_distinct, limits } = clustering.problem.rules();
        let sources = members.iter().filter_map(|&v| sources.get(v as usize).copied()).collect();
        let groups = all_distinct.iter().map(|group| group.iter().filter_map(|&v| place(v)).collect::<Vec<_>>());
        let all_distinct = groups.filter(|group| group.len() > 1).collect();
        // The clusters that stay as they are count against the limit too.
        let regrouped = 1 + u32::from(members.iter().any(|&v| !clustering.together(v, members[0])));
        let others = clustering.sizes().len() as u32 - regrouped;
        let limits = Limits { max_clusters: limits.max_clusters.saturating_sub(others).max(1), ..*limits };
        let rules =
            Rules { must_link: among(must_link), cannot_link: among(cannot_link), sources, all_distinct, limits };
        Self { members, pairs, rules }
    }

    fn place(&self, v: Vertex) -> Vertex {
        self.members.partition_point(|&member| member < v) as Vertex
    }

    /// Adds links, strongest first, until they connect the two; then takes a shortest path over those.
    fn chain(&self, from: Vertex, to: Vertex) -> Vec<Link> {
        let (from, to) = (self.place(from), self.place(to));
        let rules = self.rules.must_link.iter().map(|&(u, v)| Pair::new(u, v, f64::INFINITY));
        let mut links: Vec<_> = rules.chain(self.pairs.iter().copied().filter(|pair| pair.weight > 0.0)).collect();
        links.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (mut sets, mut rows) = (UnionFind::new(self.members.len()), vec![Vec::new(); self.members.len()]);
        for equals in links.chunk_by(|a, b| a.weight == b.weight) {
            for &Pair { u, v, weight } in equals {
                sets.union(u, v);
                rows[u as usize].push((v, weight));
                rows[v as usize].push((u, weight));
            }
            if sets.find(from) == sets.find(to) {
                break;
            }
        }
        let (mut steps, mut queue) = (vec![None; rows.len()], VecDeque::from([to]));
        while let Some(v) = queue.pop_front() {
            for &(u, weight) in &rows[v as usize] {
                if u != to && steps[u as usize].is_none() {
                    steps[u as usize] = Some(Pair::new(u, v, weight));
                    queue.push_back(u);
                }
            }
        }
        let path = std::iter::successors(steps[from as usize], |step| steps[step.v as usize]);
        let link = |Pair { u, v, weight }| Link {
            from: self.members[u as usize],
            to: self.members[v as usize],
            weight: weight.is_finite().then_some(weight),
        };
        path.map(link).collect()
    }

    /// The problem on these records alone. With lifted pairs, `pull` is one more of them.
    fn problem(&self, whole: &Problem, pull: Option<Pair>) -> Result<Problem, Error> {
        let is_main = |pair: &Pair| whole.is_main_pair(self.members[pair.u as usize], self.members[pair.v as usize]);
        let (main, mut lifted): (Vec<_>, Vec<_>) = self.pairs.iter().copied().partition(is_main);
        let problem = whole.part_builder(&self.members, main).build()?;
        lifted.extend(pull);
        if whole.main_pairs().is_some() { problem.with_lifted(lifted, Repeats::Sum) } else { Ok(problem) }
    }

    fn reverse(
        &self,
        clustering: &Clustering,
        u: Vertex,
        v: Vertex,
        control: Control,
    ) -> Result<Option<Alternative>, Error> {
        let ((first, second), are_together) = ((self.place(u), self.place(v)), clustering.together(u, v));
        let (problem, mut rules) = (self.problem(clustering.problem, None)?, self.rules.clone());
        let (mut reversed, mut start) = (problem.clone(), None);
        if are_together {
            rules.cannot_link.push((first, second));
        } else if clustering.must_connect() {
            // A must-link needs a main pair. A pair that outweighs all others leaves the way between the two open.
            let merged = vec![0; self.members.len()];
            let all = problem.cost(&merged) + self.pairs.iter().map(|pair| pair.weight.abs()).sum::<f64>();
            let pull = Pair::new(first, second, (2.0 * all + 1.0).ceil());
            (reversed, start) = (self.problem(clustering.problem, Some(pull))?, Some(merged));
        } else {
            rules.must_link.push((first, second));
        }
        let reversed = match reversed.with_rules(rules) {
            Err(Error::Contradiction { .. } | Error::Disconnected(..) | Error::Infeasible(_)) => return Ok(None),
            checked => checked?,
        };
        let effort = if self.members.len() <= THOROUGH_RECORDS { Effort::Standard } else { Effort::Fast };
        let settings = Settings { effort, bound: effort == Effort::Standard, threads: 1, start, ..Settings::default() };
        let Solution { labels, clusters, .. } = match solve_with(&reversed, &settings, control) {
            Err(Error::Infeasible(_)) => return Ok(None),
            solved => solved?,
        };
        if (labels[first as usize] == labels[second as usize]) == are_together {
            return Ok(None);
        }
        let present: Vec<_> = self.members.iter().map(|&member| u32::from(!clustering.together(member, u))).collect();
        let groups = MemberLists::new(&labels, clusters);
        let clusters = groups.iter().map(|group| group.iter().map(|&v| self.members[v as usize]).collect()).collect();
        let before = problem.cost(&present);
        Ok(Some(Alternative { extra_cost: clustering.rounded(problem.cost(&labels) - before, before), clusters }))
    }
}
