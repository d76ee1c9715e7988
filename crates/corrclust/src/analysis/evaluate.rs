//! A clustering against the truth, and the baseline that it has to beat.

use super::clustering::pairs_among;
use crate::model::{Label, UnionFind, renumber};
use crate::{Problem, Vertex};

/// The connected components of the positive pairs, which ignore negative evidence and rules.
pub fn connected_components(problem: &Problem) -> Vec<u32> {
    let mut sets = UnionFind::new(problem.vertex_count());
    problem.pairs().filter(|pair| pair.weight > 0.0).for_each(|pair| {
        sets.union(pair.u, pair.v);
    });
    sets.into_labels().0
}

/// The shape of a clustering and, if the truth is known, its scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    /// The number of clusters.
    pub clusters: usize,
    /// The size of the largest.
    pub largest: usize,
    /// How well it matches the truth.
    pub scores: Option<Scores>,
}

impl Grade {
    /// Grades a clustering, given as one small label for each vertex.
    pub fn new(labels: &[Label], truth: Option<&Truth>) -> Self {
        let (sizes, scores) = (sizes(&mut labels.to_vec()), truth.map(|truth| truth.score(labels)));
        Self { clusters: sizes.len(), largest: sizes.into_iter().max().unwrap_or(0), scores }
    }
}

/// A clustering and connected components, both graded against the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    /// The grade of the clustering.
    pub grade: Grade,
    /// The grade of [`connected_components`].
    pub components: Grade,
    /// How many records the truth holds.
    pub records: usize,
    /// How many of those are in no pair, and count as found alone.
    pub unpaired: usize,
    /// How many vertices the truth omits.
    pub unlabelled: usize,
    /// How the truth's records were chosen.
    pub sample: Sample,
}

impl Evaluation {
    /// Grades a clustering and the components, each given as one small label for each vertex.
    pub fn new(labels: &[Label], components: &[u32], truth: &Truth) -> Self {
        let (records, matched) = (truth.vertices.len(), truth.vertices.iter().flatten().count());
        Self {
            grade: Grade::new(labels, Some(truth)),
            components: Grade::new(components, Some(truth)),
            records,
            unpaired: records - matched,
            unlabelled: labels.len() - matched,
            sample: truth.sample,
        }
    }
}

/// Precision, recall and their harmonic mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The share of what was found that is true; 1 if nothing was found.
    pub precision: f64,
    /// The share of what is true that was found; 1 if there was nothing to find.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

impl Accuracy {
    fn new(precision: f64, recall: f64) -> Self {
        let f1 = if precision + recall > 0.0 { 2.0 * precision * recall / (precision + recall) } else { 0.0 };
        Self { precision, recall, f1 }
    }
}

/// How well a clustering matches the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// Over pairs of records, so that large clusters count most.
    pub pairwise: Accuracy,
    /// B-cubed: the mean over records of the overlap between their found and true clusters.
    pub b_cubed: Accuracy,
    /// The adjusted Rand index: 1 for a perfect match, 0 for chance.
    pub adjusted_rand: f64,
}

impl Scores {
    /// Each score under the name that it has in files and in Python.
    pub fn named(&self) -> [(&'static str, f64); 7] {
        [
            ("pairwise_precision", self.pairwise.precision),
            ("pairwise_recall", self.pairwise.recall),
            ("pairwise_f1", self.pairwise.f1),
            ("b_cubed_precision", self.b_cubed.precision),
            ("b_cubed_recall", self.b_cubed.recall),
            ("b_cubed_f1", self.b_cubed.f1),
            ("adjusted_rand", self.adjusted_rand),
        ]
    }
}

/// How the records of a truth were chosen, which decides what the others mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// It has all records of some entities, so a pair of one of them with any other record is false.
    Entities,
    /// It says nothing of the other records, which play no part in a score.
    Records,
}

/// The true clusters of some records.
#[derive(Clone, Debug)]
pub struct Truth {
    vertices: Vec<Option<Vertex>>,
    labels: Vec<Label>,
    sizes: Vec<usize>,
    sample: Sample,
}

impl Truth {
    /// Takes each record once, with its vertex and a small label.
    /// A record with no vertex was in no pair, and counts as found alone.
    pub fn new(records: impl IntoIterator<Item = (Option<Vertex>, u32)>) -> Self {
        let (vertices, mut labels): (Vec<_>, Vec<_>) = records.into_iter().unzip();
        Self { sizes: sizes(&mut labels), vertices, labels, sample: Sample::Records }
    }

    /// Says how the records were chosen; by default as [`Sample::Records`].
    #[must_use]
    pub fn with_sample(self, sample: Sample) -> Self {
        Self { sample, ..self }
    }

    /// Scores a clustering, given as one small label for each vertex.
    pub fn score(&self, labels: &[Label]) -> Scores {
        let first_unused = labels.iter().max().map_or(0, |most| most + 1);
        let mut unused = first_unused..;
        let found = self.vertices.iter().filter_map(|v| v.map(|v| labels[v as usize]).or_else(|| unused.next()));
        let found: Vec<_> = found.collect();
        // The records that a pair's other end may be, and how many of them each cluster has.
        let mut counted = found.clone();
        if self.sample == Sample::Entities {
            counted.retain(|&label| label >= first_unused);
            counted.extend(labels);
        }
        let mut found_sizes = vec![0_usize; unused.start as usize];
        counted.iter().for_each(|&label| found_sizes[label as usize] += 1);
        let claimed: usize = found.iter().map(|&label| found_sizes[label as usize] - 1).sum();
        let mut cells: Vec<_> = found.into_iter().zip(self.labels.iter().copied()).collect();
        cells.sort_unstable();

        let (mut agreed, mut precision, mut recall) = (0, 0.0, 0.0);
        for cell in cells.chunk_by(|a, b| a == b) {
            let ((found, truth), square) = (cell[0], (cell.len() as f64).powi(2));
            agreed += pairs_among(cell.len());
            precision += square / found_sizes[found as usize] as f64;
            recall += square / self.sizes[truth as usize] as f64;
        }
        // Pairs are counted from each end that the truth has.
        let real = self.sizes.iter().copied().map(pairs_among).sum::<u64>();
        let all = self.vertices.len() as u64 * (counted.len() as u64).saturating_sub(1);
        let [agreed, claimed, real, all] = [2 * agreed, claimed as u64, 2 * real, all].map(i128::from);
        let (above_chance, attainable) =
            (2 * (agreed * all - claimed * real), (claimed + real) * all - 2 * claimed * real);
        let records = self.vertices.len() as f64;
        Scores {
            pairwise: Accuracy::new(share(agreed as f64, claimed as f64), share(agreed as f64, real as f64)),
            b_cubed: Accuracy::new(share(precision, records), share(recall, records)),
            adjusted_rand: share(above_chance as f64, attainable as f64),
        }
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 1.0 } else { part / whole }
}

/// Renumbers the labels and counts each.
fn sizes(labels: &mut [Label]) -> Vec<usize> {
    let mut sizes = vec![0; renumber(labels)];
    for &label in &*labels {
        sizes[label as usize] += 1;
    }
    sizes
}
