//! The questions whose answers would change a clustering most.
//!
//! Every decision of a clustering is about two sets of records: two clusters are apart, or two parts of one cluster
//! are together. A decision is worth the chance that it is wrong times the pairs of records that hang on it, and one
//! question stands for it: are the central records of the two sets the same? A centre cannot move without its set,
//! so an answer that becomes a rule moves the whole set, where one about a record at the border would move that alone.
//!
//! With lifted pairs, a yes can become a rule only on a main pair, so the question is on one between the two sets.
//!
//! The parts of a cluster are those of its average-linkage tree, so a cluster of k records has k - 1 decisions.

use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::confidence::TASK;
use super::{Clustering, Rule};
use crate::model::{Label, UnionFind};
use crate::work::parallel;
use crate::{Pair, Vertex};

/// Every pair inside a cluster has the support of the others, so such decisions are wrong less often than their
/// weights say.
const DOUBT_INSIDE: f64 = 0.5;
/// Even a model's surest matches are wrong now and then, and far more often than its surest non-matches.
const LEAST_DOUBT_INSIDE: f64 = 0.002;
/// A link in the queue is weighed again once its parts have grown by this factor, and no sooner.
const STALE_GROWTH: f64 = 1.25;
/// The links of a part that has had more than this many keep their first weight, or a hub would weigh all again and again.
const MOST_REWEIGHED: usize = 1000;

/// A pair of records to put to a reviewer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    /// The two records, the smaller first.
    pub records: (Vertex, Vertex),
    /// Whether they share a cluster now.
    pub together: bool,
    /// A rough chance that this is wrong.
    pub doubt: f64,
    /// How many pairs of records hang on the answer.
    pub pairs_at_stake: u64,
}

/// Gives the log2 odds that the two records of a pair with this weight are the same.
pub type Odds<'a> = &'a (dyn Fn(f64) -> f64 + Sync);

/// The listed pairs between two sets of records.
#[derive(Clone, Copy, Default)]
struct Border {
    pairs: u32,
    /// The sum of their chances.
    chances: f64,
    /// The sum of their weights beyond those of unlisted pairs.
    excess: f64,
    /// One of them that is a main pair, if clusters must be connected through such.
    main_pair: Option<(Vertex, Vertex)>,
}

impl Border {
    fn add(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.chances += other.chances;
        self.excess += other.excess;
        self.main_pair = self.main_pair.or(other.main_pair);
    }

    /// The chance that two sets with `stake` pairs between them are one. Blocking lists only some pairs even of a
    /// true cluster, so the root of their number is all that is expected.
    fn chance(self, stake: u64) -> f64 {
        self.chances / f64::from(self.pairs).max((stake as f64).sqrt())
    }
}

/// A node of a cluster's tree.
#[derive(Default)]
struct Part {
    size: u64,
    mass: f64,
    centre: Vertex,
    is_hub: bool,
    borders: HashMap<u32, Border>,
}

struct Review<'a> {
    clustering: &'a Clustering<'a>,
    odds: Odds<'a>,
    /// The evidence between each record and the rest of its cluster.
    holds: Vec<f64>,
    /// The member of each cluster that has the firmest hold.
    centres: Vec<Vertex>,
}

impl Clustering<'_> {
    /// Up to `limit` questions, the most useful first. None is settled by the rules, or by the answers to others.
    pub fn questions(&self, limit: usize, odds: Odds) -> Vec<Question> {
        let mut candidates = parallel::with_some_threads(|| {
            let hold = |v: usize| self.evidence_with(v as Vertex, self.labels()[v]).net();
            let holds = parallel::collect(self.labels().len(), hold);
            let mut review = Review { clustering: self, odds, holds, centres: Vec::new() };
            review.centres = (0..self.sizes().len() as u32).map(|label| review.firmest(self.members(label))).collect();
            parallel::map_ranges(self.sizes().len(), TASK, |labels| {
                let mut questions = Vec::new();
                for label in labels {
                    review.ask_inside(self.members(label as u32), &mut questions);
                    review.ask_around(label as u32, &mut questions);
                }
                questions
            })
        })
        .concat();
        let worth = |question: &Question| question.doubt * question.pairs_at_stake as f64;
        candidates.retain(|question| question.doubt > 0.0);
        candidates.sort_unstable_by(|a, b| worth(b).total_cmp(&worth(a)).then(a.records.cmp(&b.records)));

        let (mut asked_clusters, mut asked_records) = (UnionFind::new(self.sizes().len()), HashSet::new());
        let is_new = |&Question { records: (u, v), together, .. }: &Question| {
            // With one record for each source, a yes to one partner is a no to all its rivals.
            if let Some((of_u, of_v)) = self.source(u).zip(self.source(v)) {
                let seats = [(u, of_v), (v, of_u)];
                if seats.iter().any(|seat| asked_records.contains(seat)) {
                    return false;
                }
                asked_records.extend(seats);
            }
            together || asked_clusters.union(self.label(u), self.label(v))
        };
        candidates.into_iter().filter(is_new).take(limit).collect()
    }
}

impl Review<'_> {
    fn firmest(&self, records: &[Vertex]) -> Vertex {
        let by_hold =
            |a: &Vertex, b: &Vertex| self.holds[*a as usize].total_cmp(&self.holds[*b as usize]).then(b.cmp(a));
        records.iter().copied().max_by(by_hold).unwrap_or_default()
    }

    fn border(&self, Pair { u, v, weight }: Pair) -> Border {
        let excess = weight - self.clustering.problem.unlisted_weight(u, v);
        let main_pair =
            (self.clustering.must_connect() && self.clustering.problem.is_main_pair(u, v)).then_some((u, v));
        Border { pairs: 1, chances: chance((self.odds)(weight)), excess, main_pair }
    }

    /// The two records to ask about, if any: those that are `wanted`, unless only main pairs will do.
    fn subjects(&self, wanted: (Vertex, Vertex), border: Border) -> Option<(Vertex, Vertex)> {
        if self.clustering.must_connect() { border.main_pair } else { Some(wanted) }
    }

    fn question(&self, u: Vertex, v: Vertex, doubt: f64, pairs_at_stake: u64) -> Question {
        Question { records: (u.min(v), u.max(v)), together: self.clustering.together(u, v), doubt, pairs_at_stake }
    }

    /// One question for each later cluster that this one has a listed pair with.
    fn ask_around(&self, label: Label, questions: &mut Vec<Question>) {
        let (clustering, members) = (self.clustering, self.clustering.members(label));
        let pairs = members.iter().flat_map(|&v| clustering.pairs_of(v)).map(|pair| (clustering.label(pair.v), pair));
        let mut outside: Vec<_> = pairs.filter(|&(other, _)| other > label).collect();
        outside.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.weight.total_cmp(&a.1.weight)));
        for listed in outside.chunk_by(|a, b| a.0 == b.0) {
            let (other, heaviest) = listed[0];
            let others = clustering.members(other);
            let (mut border, stake) = (Border::default(), members.len() as u64 * others.len() as u64);
            listed.iter().for_each(|&(_, pair)| border.add(self.border(pair)));
            let bar = match members.len() < others.len() {
                true => clustering.bar(members, other),
                false => clustering.bar(others, label),
            };
            match bar {
                None => {
                    let records = self.subjects((self.centres[label as usize], self.centres[other as usize]), border);
                    questions.extend(records.map(|(u, v)| self.question(u, v, border.chance(stake), stake)));
                }
                // The clusters cannot merge, but a record of one may have the wrong partner.
                Some(Rule::SameSource(..))
                    if !clustering.must_connect() && clustering.may_pair(heaviest.u, heaviest.v) =>
                {
                    let hold = self.holds[heaviest.u as usize].max(self.holds[heaviest.v as usize]);
                    let wins = chance((self.odds)(heaviest.weight) - (self.odds)(hold));
                    questions.push(self.question(heaviest.u, heaviest.v, border.chance(stake) * wins, stake));
                }
                Some(_) => {}
            }
        }
    }

    /// One question for each merge of the cluster's tree.
    fn ask_inside(&self, members: &[Vertex], questions: &mut Vec<Question>) {
        if members.len() < 2 {
            return;
        }
        let mut parts = self.leaves(members);
        let unlisted = self.clustering.problem.unlisted();
        let entry = |parts: &[Part], a: u32, b: u32| {
            let (one, other) = (&parts[a as usize], &parts[b as usize]);
            let stake = one.size * other.size;
            let mean = (one.borders[&b].excess + unlisted * one.mass * other.mass) / stake as f64;
            (sortable(mean), a.min(b), a.max(b), stake)
        };
        let links = (0..).zip(&parts).flat_map(|(a, part)| part.borders.keys().map(move |&b| (a, b)));
        let mut queue: BinaryHeap<_> = links.filter(|(a, b)| a < b).map(|(a, b)| entry(&parts, a, b)).collect();
        let mut merges_left = parts.iter().filter(|part| part.size > 0).count() - 1;
        while let Some((_, a, b, queued_stake)) = queue.pop().filter(|_| merges_left > 0) {
            let (one, other) = (&parts[a as usize], &parts[b as usize]);
            let (Some(border), stake) = (one.borders.get(&b), one.size * other.size) else { continue };
            if stake as f64 > STALE_GROWTH * queued_stake as f64 && !one.is_hub && !other.is_hub {
                queue.push(entry(&parts, a, b));
                continue;
            }
            let doubt = LEAST_DOUBT_INSIDE + DOUBT_INSIDE * (1.0 - border.chance(stake));
            let records = self.subjects((one.centre, other.centre), *border);
            questions.extend(records.map(|(u, v)| self.question(u, v, doubt, stake)));
            let (kept, gone) = if one.borders.len() < other.borders.len() { (b, a) } else { (a, b) };
            let moved = self.merge(&mut parts, kept, gone);
            queue.extend(moved.into_iter().map(|neighbour| entry(&parts, kept, neighbour)));
            merges_left -= 1;
        }
    }

    /// A part for each set of members that must-links join, at the place of its first.
    fn leaves(&self, members: &[Vertex]) -> Vec<Part> {
        let mut sets = self.clustering.bundled(members);
        let mut leaf = |v: Vertex| sets.find(members.partition_point(|&member| member < v) as u32);
        let mut parts: Vec<Part> = members.iter().map(|&centre| Part { centre, ..Part::default() }).collect();
        for &v in members {
            let part = &mut parts[leaf(v) as usize];
            part.size += 1;
            part.mass += self.clustering.problem.mass(v);
            part.centre = self.firmest(&[part.centre, v]);
        }
        for pair in self.clustering.pairs_within(members) {
            let (a, b, border) = (leaf(pair.u), leaf(pair.v), self.border(pair));
            if a != b {
                parts[a as usize].borders.entry(b).or_default().add(border);
                parts[b as usize].borders.entry(a).or_default().add(border);
            }
        }
        parts
    }

    /// Returns the parts whose border with `kept` has changed.
    fn merge(&self, parts: &mut [Part], kept: u32, gone: u32) -> Vec<u32> {
        let Part { size, mass, centre, is_hub, mut borders } = std::mem::take(&mut parts[gone as usize]);
        borders.remove(&kept);
        for (&neighbour, &border) in &borders {
            parts[neighbour as usize].borders.remove(&gone);
            parts[neighbour as usize].borders.entry(kept).or_default().add(border);
            parts[kept as usize].borders.entry(neighbour).or_default().add(border);
        }
        let part = &mut parts[kept as usize];
        part.borders.remove(&gone);
        part.is_hub |= is_hub || part.borders.len() > MOST_REWEIGHED;
        part.size += size;
        part.mass += mass;
        part.centre = self.firmest(&[part.centre, centre]);
        borders.into_keys().collect()
    }
}

/// The probability of some log2 odds.
fn chance(bits: f64) -> f64 {
    1.0 / (1.0 + (-bits).exp2())
}

/// An integer that sorts as the number does.
fn sortable(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
