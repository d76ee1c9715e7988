//! Choosing among a few clusterings of the same records by answers on random pairs.
//!
//! The pairs that the same candidates join make a *class*. A question is drawn from a class at random, so its answer
//! is fair evidence on that class, however the class was picked. That lets each round of questions go where the
//! candidates that are still plausible disagree. A logistic model gives each class its share of true pairs, and from
//! those follows each candidate's pairwise F1.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::logistic::{Posterior, Terms};
use super::sampling::{JoinedOnly, shuffled};
use crate::Vertex;
use crate::work::parallel;

/// How many pairs stand for those that a candidate adds to the first, and how many for those that it takes away.
const EXAMPLES: usize = 1000;
/// How many truths that fit the answers are simulated.
const SIMULATIONS: usize = 400;
/// A candidate is judged by the gain over the first that it reaches in all simulations but this share.
const RISK: f64 = 0.1;
/// Nor does it win without this many answers on pairs on which the two differ.
const LEAST_ANSWERS: usize = 10;
/// The true pairs that no candidate joins cannot be seen. They are taken to be this many for each other, on average.
const UNSEEN_SHARE: f64 = 0.3;
/// The share of the attention that is spread over all candidates, in case the model has written one off wrongly.
const SPREAD: f64 = 0.2;
/// The attention for the difference between the leader and the first candidate, which a win must show.
const PROOF: f64 = 0.3;

/// Before any answer: the log odds of a pair that half the candidates join, and what all their votes add to none.
const EVEN_ODDS: f64 = 0.25;
const VOTES_ODDS: f64 = 4.5;
/// The standard deviations of those two, of the vote of one candidate, and of a large class on its own.
const EVEN_DEVIATION: f64 = 1.5;
const VOTES_DEVIATION: f64 = 2.0;
const VOTE_DEVIATION: f64 = 0.7;
const CLASS_DEVIATION: f64 = 1.5;
/// How many classes count as large.
const LARGE_CLASSES: usize = 24;

/// A bit for each candidate that joins a pair.
type Votes = u32;
type Records = (Vertex, Vertex);

/// Clusterings that compete. The first is kept unless another is clearly truer.
#[derive(Debug)]
pub struct Contest {
    candidates: Vec<Vec<u32>>,
    /// How many pairs each joins.
    joined: Vec<f64>,
    /// The most influential first.
    classes: Vec<Class>,
}

#[derive(Debug)]
struct Class {
    votes: Votes,
    /// About how many pairs it has.
    pairs: f64,
    /// Some of them, each as likely as another.
    examples: Vec<Records>,
}

/// What the answers so far say of a contest.
#[derive(Clone, Debug)]
pub struct Standing {
    /// The candidate to use.
    pub winner: usize,
    /// Its expected pairwise F1. Few answers bear on that, so it is rough.
    pub f1: f64,
    /// By how much that is expected to exceed the F1 of the first.
    pub gain: f64,
    /// The gain that it reaches with a chance of 90%.
    pub least_gain: f64,
    /// How many answers were on pairs that some candidate joins.
    pub answers: usize,
    /// What the winner is expected to fall short of the best candidate in F1, times the joined and the true pairs.
    pub regret: f64,
    /// How much a question on each class would tell.
    appeals: Vec<f64>,
}

impl Contest {
    /// Takes from 1 to 32 clusterings, each as one label for each record.
    pub fn new(candidates: Vec<Vec<u32>>) -> Self {
        assert!((1..=Votes::BITS as usize).contains(&candidates.len()), "a contest has 1 to 32 candidates");
        let first = &candidates[0];
        let examples = |pairs: JoinedOnly, seed: usize| {
            let mut rng = Rng::with_seed(seed as u64);
            let examples = shuffled(pairs.count(), &mut rng).take(EXAMPLES).map(|number| pairs.pair(number));
            (pairs.count() as f64, examples.collect::<Vec<_>>())
        };
        // The first differs from itself in nothing, so all its pairs take that place.
        let differences = parallel::map_tasks(candidates.iter().enumerate(), |(k, labels)| {
            let added = if k == 0 { JoinedOnly::all(first) } else { JoinedOnly::new(labels, |v| first[v as usize]) };
            [examples(added, 2 * k), examples(JoinedOnly::new(first, |v| labels[v as usize]), 2 * k + 1)]
        });
        let change = |k: usize| if k == 0 { 0.0 } else { differences[k][0].0 - differences[k][1].0 };
        let joined = (0..candidates.len()).map(|k| differences[0][0].0 + change(k)).collect();
        let mut contest = Self { candidates, joined, classes: Vec::new() };

        let mut examples = BTreeMap::<Votes, Vec<Records>>::new();
        for &pair in differences.iter().flatten().flat_map(|(_, pairs)| pairs) {
            examples.entry(contest.votes(pair)).or_default().push(pair);
        }
        for (votes, examples) in examples {
            // The samples that can hold a pair are the same for its whole class.
            let samples = differences.iter().enumerate().filter_map(|(k, [added, taken])| {
                match (joins(votes, 0) && k > 0, joins(votes, k)) {
                    (false, true) => Some(added),
                    (true, false) => Some(taken),
                    _ => None,
                }
            });
            let chance: f64 = samples.map(|(count, drawn)| drawn.len() as f64 / count).sum();
            contest.classes.push(Class { votes, pairs: examples.len() as f64 / chance, examples });
        }
        let joined = &contest.joined;
        let influence =
            |class: &Class| class.pairs * joiners(class.votes).map(|k| 1.0 / (joined[k] + joined[0])).sum::<f64>();
        contest.classes.sort_by(|a, b| influence(b).total_cmp(&influence(a)));
        contest
    }

    fn votes(&self, (u, v): Records) -> Votes {
        let vote = |(k, labels): (usize, &Vec<u32>)| Votes::from(labels[u as usize] == labels[v as usize]) << k;
        self.candidates.iter().enumerate().map(vote).sum()
    }

    /// The share of the candidates that join two records.
    pub fn support(&self, records: Records) -> f64 {
        f64::from(self.votes(records).count_ones()) / self.candidates.len() as f64
    }

    fn terms(&self, votes: Votes) -> Terms {
        let count = self.candidates.len();
        let share = f64::from(votes.count_ones()) / count as f64;
        // The true pairs are about as many as the first candidate joins. Where only far larger clusters join a pair,
        // it is that much less likely to be one of them.
        let fewest = joiners(votes).map(|k| self.joined[k]).fold(f64::INFINITY, f64::min);
        let dilution = (fewest / self.joined[0].max(1.0)).clamp(1.0, f64::MAX).ln();
        let mut features = vec![EVEN_DEVIATION, VOTES_DEVIATION * (share - 0.5)];
        features.extend((0..count).map(|k| VOTE_DEVIATION * (f64::from(joins(votes, k)) - share)));
        let large = self.classes.iter().take(LARGE_CLASSES);
        features.extend(large.map(|class| if class.votes == votes { CLASS_DEVIATION } else { 0.0 }));
        Terms { offset: EVEN_ODDS + VOTES_ODDS * (share - 0.5) - dilution, features }
    }

    /// Judges the candidates by the answers to questions from [`Self::questions`], of any round.
    pub fn judge(&self, answers: impl IntoIterator<Item = (Records, bool)>) -> Standing {
        let answers = answers.into_iter().map(|(pair, is_match)| (self.votes(pair), is_match));
        let answers: Vec<_> = answers.filter(|&(votes, _)| votes != 0).collect();
        let observed: Vec<_> = answers.iter().map(|&(votes, is_match)| (self.terms(votes), is_match)).collect();
        let outcomes = self.simulate(&Posterior::fit(self.terms(1).features.len(), &observed));

        let least_gain = |k: usize| {
            let mut gains: Vec<_> = outcomes.scores.iter().map(|scores| scores[k] - scores[0]).collect();
            gains.sort_unstable_by(f64::total_cmp);
            let telling = answers.iter().filter(|&&(votes, _)| joins(votes, k) != joins(votes, 0)).count();
            if telling < LEAST_ANSWERS { 0.0 } else { gains[(RISK * SIMULATIONS as f64) as usize] }
        };
        let winner = greatest((0..self.candidates.len()).map(least_gain));
        let shortfall = outcomes.mean(|scores| scores[greatest(scores.iter().copied())] - scores[winner]);
        Standing {
            winner,
            f1: outcomes.mean(|scores| scores[winner]),
            gain: outcomes.mean(|scores| scores[winner] - scores[0]),
            least_gain: least_gain(winner),
            answers: answers.len(),
            regret: shortfall * (self.joined[winner] + outcomes.true_pairs),
            appeals: self.appeals(&outcomes),
        }
    }

    fn simulate(&self, posterior: &Posterior) -> Outcomes {
        let terms: Vec<_> = self.classes.iter().map(|class| self.terms(class.votes)).collect();
        let mut outcomes = Outcomes { scores: Vec::new(), true_pairs: 0.0, variances: vec![0.0; terms.len()] };
        let (mut rng, share) = (Rng::with_seed(0), 1.0 / SIMULATIONS as f64);
        for _ in 0..SIMULATIONS {
            let (coefficients, mut right, mut seen) = (posterior.draw(&mut rng), vec![0.0; self.joined.len()], 0.0);
            for ((class, terms), variance) in self.classes.iter().zip(&terms).zip(&mut outcomes.variances) {
                let chance = terms.chance(&coefficients);
                joiners(class.votes).for_each(|k| right[k] += class.pairs * chance);
                seen += class.pairs * chance;
                *variance += share * chance * (1.0 - chance);
            }
            let true_pairs = seen * (1.0 - UNSEEN_SHARE * (1.0 - rng.f64()).ln());
            let f1 = |(right, joined): (&f64, &f64)| 2.0 * right / (joined + true_pairs).max(1.0);
            outcomes.scores.push(right.iter().zip(&self.joined).map(f1).collect());
            outcomes.true_pairs += share * true_pairs;
        }
        outcomes
    }

    /// A class appeals by how far it can move the scores of the likely winners against that of the leader.
    fn appeals(&self, outcomes: &Outcomes) -> Vec<f64> {
        let count = self.candidates.len();
        let means: Vec<_> = (0..count).map(|k| outcomes.mean(|scores| scores[k])).collect();
        let leader = greatest(means.iter().copied());
        let mut attention = vec![SPREAD / count as f64; count];
        attention[0] += PROOF;
        for scores in &outcomes.scores {
            attention[greatest(scores.iter().copied())] += (1.0 - SPREAD) / SIMULATIONS as f64;
        }
        let appeal = |(class, variance): (&Class, &f64)| {
            let rivals = (0..count).filter(|&k| joins(class.votes, k) != joins(class.votes, leader));
            let leverage: f64 = rivals.map(|k| attention[k] / (self.joined[k] + outcomes.true_pairs)).sum();
            // Pairs that the leader and the first both join matter too: dropping false pairs gains only if true ones stay.
            let slope = |k: usize| (1.0 - means[k] / 2.0) / (self.joined[k] + outcomes.true_pairs);
            let is_common = joins(class.votes, leader) && joins(class.votes, 0);
            let common = if is_common { PROOF * (slope(leader) - slope(0)).abs() } else { 0.0 };
            class.pairs * (leverage + common) * variance.sqrt()
        };
        self.classes.iter().zip(&outcomes.variances).map(appeal).collect()
    }

    /// Random pairs, each once, on which the plausible candidates disagree.
    pub fn questions(&self, standing: &Standing, seed: u64) -> Vec<Records> {
        // Each example waits for a random time at the rate of its appeal, which draws them without replacement.
        let (mut rng, mut waits) = (Rng::with_seed(seed), Vec::new());
        for (class, appeal) in self.classes.iter().zip(&standing.appeals).filter(|&(_, &appeal)| appeal > 0.0) {
            let mean_wait = class.examples.len() as f64 / appeal;
            waits.extend(class.examples.iter().map(|&pair| (-mean_wait * (1.0 - rng.f64()).ln(), pair)));
        }
        waits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = hashbrown::HashSet::new();
        waits.into_iter().map(|(_, pair)| pair).filter(|&pair| seen.insert(pair)).collect()
    }
}

/// What simulated truths make of the candidates.
struct Outcomes {
    /// The F1 of each candidate, in each simulation.
    scores: Vec<Vec<f64>>,
    /// The mean number of true pairs.
    true_pairs: f64,
    /// The variance of an answer in each class.
    variances: Vec<f64>,
}

impl Outcomes {
    fn mean(&self, figure: impl Fn(&[f64]) -> f64) -> f64 {
        self.scores.iter().map(|scores| figure(scores)).sum::<f64>() / self.scores.len() as f64
    }
}

fn joins(votes: Votes, candidate: usize) -> bool {
    votes >> candidate & 1 == 1
}

fn joiners(votes: Votes) -> impl Iterator<Item = usize> {
    (0..(Votes::BITS - votes.leading_zeros()) as usize).filter(move |&k| joins(votes, k))
}

/// The place of the first of the greatest.
fn greatest(numbers: impl Iterator<Item = f64>) -> usize {
    numbers.enumerate().min_by(|a, b| b.1.total_cmp(&a.1)).map_or(0, |(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Candidates whose clusters are runs of these lengths.
    fn runs(lengths: &[u32]) -> Contest {
        Contest::new(lengths.iter().map(|length| (0..4800).map(|v| v / length).collect()).collect())
    }

    #[test]
    fn the_classes_add_up_to_what_each_candidate_joins() {
        let contest = runs(&[4, 3, 8, 100]);
        assert_eq!(contest.joined, [7200.0, 4800.0, 16_800.0, 237_600.0]);
        for (k, joined) in contest.joined.iter().enumerate() {
            let pairs: f64 = contest.classes.iter().filter(|c| joins(c.votes, k)).map(|class| class.pairs).sum();
            assert!((pairs / joined - 1.0).abs() < 0.1);
        }
    }

    #[test]
    fn fair_answers_find_the_true_candidate_and_keep_a_first_that_is_true() {
        let lengths = [4, 2, 8, 16, 64];
        let contest = runs(&lengths);
        assert_eq!(contest.judge([]).winner, 0);
        for (seed, truest) in (0..12).zip((0..4).cycle()) {
            let (length, mut answers) = (lengths[truest], Vec::new());
            for round in 0..3 {
                let questions = contest.questions(&contest.judge(answers.clone()), 3 * seed + round);
                answers.extend(questions.into_iter().take(30).map(|(u, v)| ((u, v), u / length == v / length)));
            }
            assert_eq!(contest.judge(answers).winner, truest);
        }
    }

    #[test]
    fn candidates_that_agree_leave_nothing_to_ask() {
        for contest in [runs(&[1, 1]), runs(&[5, 5]), Contest::new(vec![Vec::new()])] {
            let standing = contest.judge([]);
            assert!(standing.regret == 0.0 && contest.questions(&standing, 0).is_empty());
        }
    }
}
