//! Precision and recall from the answers on a stratified random sample of pairs.
//!
//! The first stratum is all pairs that the clustering joins. The listed pairs that it parts make the others, which
//! double in size down the scores, since most missed matches are near the top. Within a stratum every pair has the
//! same chance. A pair that is neither joined nor listed is never drawn, so recall cannot see it.

use fastrand::Rng;
use hashbrown::HashMap;

use super::sampling::{JoinedOnly, beta, shuffled};
use crate::Label;
use crate::{Pair, Vertex};

/// The share of the questions that are on joined pairs.
const JOINED_SHARE: f64 = 0.4;
/// The best stratum of parted pairs is this many times smaller than that of the joined ones, and has this many at least.
const FIRST_STRATUM: u64 = 8;
/// No sample can rule out a few matches among a million pairs with poor scores. So the lower end of recall allows each
/// stratum for this share of the matches that were found, or allowed for, in the one above it.
const CARRIED_DOWN: f64 = 1.0 / 3.0;
/// Jeffreys' prior: half an answer of each kind.
const HALF_AN_ANSWER: f64 = 0.5;
/// How many simulations the intervals are read from, and the share of them that lies beyond each end.
const SIMULATIONS: usize = 20_000;
const TAIL: f64 = 0.025;

/// The pairs that an audit of one clustering draws from.
#[derive(Debug)]
pub struct Strata<'a> {
    labels: &'a [Label],
    joined: JoinedOnly,
    /// The best score first.
    parted: Vec<Pair>,
    design: Design,
}

/// All that an audit needs to know of its strata: how many pairs each has, that of the joined ones first.
#[derive(Debug)]
pub struct Design {
    sizes: Vec<u64>,
}

/// A pair of an audit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawn {
    /// The two records, the smaller first.
    pub records: (Vertex, Vertex),
    /// The chance that it had of being drawn.
    pub chance: f64,
}

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// What the answers of an audit say of a clustering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audit {
    /// The share of the joined pairs that are true.
    pub precision: Estimate,
    /// The share of the true pairs that are joined, among those that are listed or joined.
    pub recall: Estimate,
    /// Their harmonic mean.
    pub f1: Estimate,
    /// How many pairs the clustering joins.
    pub joined_pairs: u64,
    /// How many listed pairs it parts.
    pub parted_pairs: u64,
    /// How many answers there are.
    pub answers: usize,
}

/// The answers in one stratum.
#[derive(Clone, Copy, Default)]
struct Tally {
    matches: f64,
    others: f64,
    unasked: f64,
}

impl Tally {
    /// The true pairs of the stratum, if its sample is typical.
    fn expected(self) -> f64 {
        self.matches + self.unasked * self.matches / (self.matches + self.others).max(1.0)
    }

    /// A number of true pairs that the answers, and some imagined ones, leave plausible.
    fn simulated(self, more_matches: f64, more_others: f64, rng: &mut Rng) -> f64 {
        self.matches + self.unasked * beta(self.matches + more_matches, self.others + more_others, rng)
    }
}

impl<'a> Strata<'a> {
    /// Takes the cluster of each record, and each listed pair once, with a weight that rises with its score.
    pub fn new(labels: &'a [Label], listed: impl Iterator<Item = Pair>) -> Self {
        let joined = JoinedOnly::all(labels);
        let mut parted: Vec<_> = listed.filter(|pair| labels[pair.u as usize] != labels[pair.v as usize]).collect();
        parted.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then((a.u, a.v).cmp(&(b.u, b.v))));
        Self { labels, design: Design::new(joined.count(), parted.len() as u64), joined, parted }
    }

    /// How many pairs each stratum has, that of the joined ones first.
    pub fn sizes(&self) -> &[u64] {
        self.design.sizes()
    }

    /// Draws `limit` pairs, or all if there are fewer. Their order is random, so the first rows are a sample too.
    pub fn draw(&self, limit: usize, seed: u64) -> Vec<Drawn> {
        let pair = |(stratum, number, chance)| match stratum {
            0 => Drawn { records: self.joined.pair(number), chance },
            _ => Drawn { records: ends(&self.parted[number as usize]), chance },
        };
        self.design.draw(limit, seed).into_iter().map(pair).collect()
    }

    /// Takes whether each drawn pair, with its smaller record first, is a match. `None` if a stratum has no answer.
    pub fn estimate(&self, answers: &HashMap<(Vertex, Vertex), bool>) -> Option<Audit> {
        let joined =
            answers.iter().filter(|&(&(u, v), _)| u != v && self.labels[u as usize] == self.labels[v as usize]);
        let strata = self.sizes().iter().enumerate().skip(1);
        let strata = strata.flat_map(|(stratum, &size)| std::iter::repeat_n(stratum, size as usize));
        let parted = strata.zip(&self.parted).filter_map(|(stratum, pair)| Some((stratum, *answers.get(&ends(pair))?)));
        let audit = self.design.estimate(joined.map(|(_, &is_match)| (0, is_match)).chain(parted))?;
        Some(Audit { answers: answers.len(), ..audit })
    }

    /// The listed pairs that are parted, in the order of the strata.
    pub fn parted(&self) -> impl Iterator<Item = (Vertex, Vertex)> {
        self.parted.iter().map(ends)
    }
}

impl Design {
    /// For a clustering that joins so many pairs, and parts so many listed ones.
    pub fn new(joined: u64, parted: u64) -> Self {
        // One giant cluster must not put all parted pairs into one stratum.
        let mut size = (joined.min(parted) / FIRST_STRATUM).max(FIRST_STRATUM);
        let (mut sizes, mut left) = (vec![joined], parted);
        while left > 0 {
            sizes.push(size.min(left));
            (left, size) = (left.saturating_sub(size), 2 * size);
        }
        Self { sizes }
    }

    /// How many pairs each stratum has.
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// For each pair of a sample its stratum, its number among the joined or among the parted ones, and its chance.
    pub fn draw(&self, limit: usize, seed: u64) -> Vec<(usize, u64, f64)> {
        let (mut rng, mut drawn, mut before) = (Rng::with_seed(seed), Vec::new(), 0);
        for (stratum, (&size, count)) in self.sizes.iter().zip(self.allotment(limit)).enumerate() {
            let pair = |number| (stratum, before + number, count as f64 / size as f64);
            drawn.extend(shuffled(size, &mut rng).take(count as usize).map(pair));
            before += if stratum == 0 { 0 } else { size };
        }
        rng.shuffle(&mut drawn);
        drawn
    }

    /// Deals out the questions one by one, each to the stratum that has had least for its share and is not used up.
    fn allotment(&self, limit: usize) -> Vec<u64> {
        let others = (1.0 - JOINED_SHARE) / (self.sizes.len() - 1).max(1) as f64;
        let mut counts = vec![0; self.sizes.len()];
        for _ in 0..limit {
            let had = |stratum: usize| counts[stratum] as f64 / if stratum == 0 { JOINED_SHARE } else { others };
            let open = (0..counts.len()).filter(|&stratum| counts[stratum] < self.sizes[stratum]);
            let Some(next) = open.min_by(|&a, &b| had(a).total_cmp(&had(b))) else { break };
            counts[next] += 1;
        }
        counts
    }

    /// Takes the stratum of each pair that was answered, and whether it is a match. `None` if one has no answer.
    pub fn estimate(&self, answers: impl Iterator<Item = (usize, bool)>) -> Option<Audit> {
        let unasked = |&size: &u64| Tally { unasked: size as f64, ..Tally::default() };
        let mut tallies: Vec<_> = self.sizes.iter().map(unasked).collect();
        for (stratum, is_match) in answers {
            let tally = &mut tallies[stratum];
            *if is_match { &mut tally.matches } else { &mut tally.others } += 1.0;
            tally.unasked -= 1.0;
        }
        if tallies.iter().any(|tally| tally.matches + tally.others == 0.0 && tally.unasked > 0.0) {
            return None;
        }
        let (joined, parted, joined_pairs) = (tallies[0], &tallies[1..], self.sizes[0]);
        let scores = |right: f64, missed: f64| {
            let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 1.0 };
            let claimed = joined_pairs as f64;
            [share(right, claimed), share(right, right + missed), share(2.0 * right, claimed + right + missed)]
        };
        // As in Clopper and Pearson's interval, each end imagines one more answer on its own side.
        let (mut rng, mut lows, mut highs) = (Rng::with_seed(0), Vec::new(), Vec::new());
        for _ in 0..SIMULATIONS {
            let (mut most_missed, mut least_missed, mut allowed) = (0.0, 0.0, 1.0);
            for tally in parted {
                most_missed += tally.simulated(allowed, HALF_AN_ANSWER, &mut rng);
                least_missed += tally.simulated(0.0, HALF_AN_ANSWER, &mut rng);
                allowed = (CARRIED_DOWN * (tally.matches + allowed)).min(HALF_AN_ANSWER);
            }
            lows.push(scores(joined.simulated(0.0, 1.0, &mut rng), most_missed));
            highs.push(scores(joined.simulated(1.0, 0.0, &mut rng), least_missed));
        }
        let values = scores(joined.expected(), parted.iter().map(|tally| tally.expected()).sum());
        let [precision, recall, f1] = [0, 1, 2].map(|score| {
            let quantile = |simulations: &mut [[f64; 3]], share: f64| {
                let place = (share * SIMULATIONS as f64) as usize;
                simulations.select_nth_unstable_by(place, |a, b| a[score].total_cmp(&b[score])).1[score]
            };
            let (value, low, high) = (values[score], quantile(&mut lows, TAIL), quantile(&mut highs, 1.0 - TAIL));
            Estimate { value, low: low.min(value), high: high.max(value) }
        });
        let parted_pairs = self.sizes[1..].iter().sum();
        let answers = tallies.iter().map(|tally| (tally.matches + tally.others) as usize).sum();
        Some(Audit { precision, recall, f1, joined_pairs, parted_pairs, answers })
    }
}

fn ends(pair: &Pair) -> (Vertex, Vertex) {
    (pair.u.min(pair.v), pair.u.max(pair.v))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Truth;

    /// Entities of four, of which a clustering misplaces some records; all true pairs are listed, among many false ones.
    fn job(records: u32) -> (Vec<u32>, Vec<Pair>, [f64; 2]) {
        let mut rng = Rng::with_seed(7);
        let labels: Vec<_> = (0..records).map(|v| if rng.u8(..8) == 0 { rng.u32(..records) } else { v } / 4).collect();
        let near = (0..records).flat_map(|u| (u + 1..records.min(u + 20)).map(move |v| (u, v)));
        let pairs = near.map(|(u, v)| Pair::new(u, v, rng.f64() + if u / 4 == v / 4 { 0.8 } else { 0.0 })).collect();
        let scores = Truth::new((0..records).map(|v| (Some(v), v / 4))).score(&labels).pairwise;
        (labels, pairs, [scores.precision, scores.recall])
    }

    fn audited(strata: &Strata, limit: usize, seed: u64) -> Option<Audit> {
        let answer = |Drawn { records: (u, v), .. }| ((u, v), u / 4 == v / 4);
        strata.estimate(&strata.draw(limit, seed).into_iter().map(answer).collect())
    }

    #[test]
    fn intervals_hold_the_true_scores() {
        let (labels, pairs, truth) = job(2000);
        let (strata, mut held) = (Strata::new(&labels, pairs.into_iter()), [0, 0]);
        for Audit { precision, recall, .. } in (0..40).map(|seed| audited(&strata, 300, seed).unwrap()) {
            for (score, estimate) in [precision, recall].into_iter().enumerate() {
                held[score] += usize::from((estimate.low..=estimate.high).contains(&truth[score]));
                assert!(estimate.high - estimate.low < 0.35);
            }
        }
        assert!(held[0] >= 36 && held[1] >= 36, "{held:?}");
    }

    #[test]
    fn answers_on_all_pairs_leave_no_doubt_and_too_few_give_nothing() {
        let (labels, pairs, truth) = job(60);
        let strata = Strata::new(&labels, pairs.into_iter());
        let Audit { precision, recall, .. } = audited(&strata, usize::MAX, 0).unwrap();
        assert_eq!([precision, recall], truth.map(|value| Estimate { value, low: value, high: value }));
        assert_eq!(audited(&strata, strata.sizes().len() - 1, 0), None);
        let stood_for: f64 = strata.draw(50, 0).iter().map(|pair| 1.0 / pair.chance).sum();
        assert_eq!(stood_for.round() as u64, strata.sizes().iter().sum());
    }
}
