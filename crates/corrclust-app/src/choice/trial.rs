//! The settings that labels choose among, and the clusters that each gives.

use corrclust::analysis::{Contest, Standing};
use corrclust::model::UnionFind;
use corrclust::{Control, Effort, Pair, Problem, Rules, Settings, Vertex, parallel};
use corrclust_io::{Ids, Result, Scale};

use super::excerpt::Excerpt;
use crate::context::{Circumstances, Context, Evidence, Rule, Strictness};
use crate::labels::Label;
use crate::{Reading, weights};

/// The bits by which the threshold moves, each with the strictnesses that are tried there. The first is the start.
/// A lower threshold makes more matches, and needs more strictness to keep them from running together.
const SETTINGS: &[(f64, &[f64])] = &[
    (0.0, &[Strictness::USUAL.0, 0.0, 0.25, 0.65, 0.75, 0.85]),
    (-1.5, &[0.0, 0.5, 0.65, 0.75, 0.85]),
    (1.5, &[0.0, 0.5, 0.65]),
    (-3.0, &[0.5, 0.65, 0.75]),
    (3.5, &[0.0, 0.5, 0.65]),
    (-6.0, &[0.75, 0.85]),
    (7.0, &[0.5]),
];
/// A threshold may be off by so many bits, for the sake of fewer digits to copy.
const ROUNDING_BITS: f64 = 0.1;

/// The clusters of an input, or of an excerpt of a large one, under each setting.
#[derive(Debug)]
pub(crate) struct Trial {
    /// Ascending. The contest numbers each by its place.
    records: Vec<Vertex>,
    /// The pairs of the input for each of the excerpt.
    scale: f64,
    settings: Vec<(f64, Strictness)>,
    contest: Contest,
}

impl Trial {
    /// Tries the settings around the threshold `start`. Of the rules, only that on `sources` holds in them.
    pub fn new(
        problem: &Problem,
        reading: &Reading,
        context: &Context,
        start: f64,
        sources: &[u32],
        ids: &Ids,
    ) -> Result<Self> {
        let (offset, bits) = weights::at_threshold(reading, context.bits, start);
        let Excerpt { records, pairs, scale } = Excerpt::new(problem, context, ids, |plain| bits.of(plain + offset));
        let sources: Vec<_> = records.iter().filter_map(|&v| sources.get(v as usize).copied()).collect();
        let score = |shift| weights::score(reading.scale.unwrap_or(Scale::Linear), bits.plain(shift), start);
        let threshold = |shift: f64| match shift {
            0.0 => start,
            _ => shortest([-ROUNDING_BITS, 0.0, ROUNDING_BITS].map(|error| score(shift + error))),
        };
        let clusterings = parallel::map_tasks(SETTINGS, |&(shift, strictnesses)| {
            let (offset, bits) = weights::at_threshold(reading, context.bits, threshold(shift));
            let pairs = pairs.iter().map(|&pair| Pair { weight: pair.weight + offset, ..pair }).collect();
            let circumstances =
                Circumstances { vertices: records.len(), bits, sources: &sources, labels: &[], rule: Rule::Today };
            clusterings(Evidence::new(pairs, circumstances), circumstances, strictnesses)
        });
        let contest = Contest::new(clusterings.into_iter().collect::<Result<Vec<_>>>()?.concat());
        let settings = SETTINGS.iter().flat_map(|&(shift, all)| all.iter().map(move |&one| (shift, Strictness(one))));
        let settings = settings.map(|(shift, strictness)| (threshold(shift), strictness)).collect();
        Ok(Self { records, scale, settings, contest })
    }

    /// The threshold and the strictness of a candidate.
    pub fn setting(&self, candidate: usize) -> (f64, Strictness) {
        self.settings[candidate]
    }

    /// How many times as large the input is as what was tried.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn judge(&self, answers: &[Label]) -> Standing {
        let place = |v: Vertex| Some(self.records.binary_search(&v).ok()? as Vertex);
        let answer = |&Label { records: (u, v), is_match }: &Label| Some((place(u).zip(place(v))?, is_match));
        self.contest.judge(answers.iter().filter(|label| label.records.0 != label.records.1).filter_map(answer))
    }

    /// The share of the settings that join two records, if both were tried.
    pub fn support(&self, (u, v): (Vertex, Vertex)) -> Option<f64> {
        let place = |v: Vertex| Some(self.records.binary_search(&v).ok()? as Vertex);
        Some(self.contest.support(place(u).zip(place(v))?))
    }

    pub fn questions(&self, standing: &Standing, seed: u64) -> impl Iterator<Item = (Vertex, Vertex)> {
        let pairs = self.contest.questions(standing, seed).into_iter();
        pairs.map(|(u, v)| (self.records[u as usize], self.records[v as usize]))
    }
}

/// The first good clusters at each strictness.
fn clusterings(mut evidence: Evidence, circumstances: Circumstances, strictnesses: &[f64]) -> Result<Vec<Vec<u32>>> {
    // No cluster spans two components, and most pairs of most inputs do.
    let mut sets = UnionFind::new(circumstances.vertices);
    evidence.pairs.iter().filter(|pair| pair.weight >= 0.0).for_each(|pair| _ = sets.union(pair.u, pair.v));
    let components = sets.into_labels().0;
    evidence.pairs.retain(|pair| components[pair.u as usize] == components[pair.v as usize]);

    let settings = Settings::default().with_effort(Effort::Fast).with_bound(false).with_threads(1);
    let solve = |&strictness: &f64| {
        if strictness == 0.0 && circumstances.sources.is_empty() {
            return Ok(components.clone());
        }
        let rules = Rules { sources: circumstances.sources.to_vec(), ..Rules::default() };
        let problem = evidence.clone().into_problem(Strictness(strictness))?.with_rules(rules)?;
        let mut solution = corrclust::solve_with(&problem, &settings, Control::default())?;
        solution.join_ties(&problem);
        Ok(solution.labels)
    };
    strictnesses.iter().map(solve).collect()
}

/// The middle one of three numbers, in as few digits as keep it between the others.
fn shortest([one, middle, other]: [f64; 3]) -> f64 {
    let mut rounded = (0..f64::DIGITS as usize).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.find(|number| (one.min(other)..=one.max(other)).contains(number)).unwrap_or(middle)
}
