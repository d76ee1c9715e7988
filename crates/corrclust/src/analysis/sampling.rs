//! Drawing pairs of records, and numbers, at random.

use fastrand::Rng;
use hashbrown::HashMap;

use crate::Vertex;

/// The pairs that one clustering joins and another parts. They are numbered without being listed, in linear space.
#[derive(Debug)]
pub(super) struct JoinedOnly {
    /// The records by their cluster in the first, and then in the second. A *cell* is equal in both.
    order: Vec<Vertex>,
    cells: Vec<Cell>,
    count: u64,
}

/// The pairs between a cell and the later cells of its cluster.
#[derive(Debug)]
struct Cell {
    first_pair: u64,
    start: usize,
    end: usize,
    cluster_end: usize,
}

impl JoinedOnly {
    pub fn new(joining: &[u32], parting: impl Fn(Vertex) -> u32) -> Self {
        let mut records: Vec<_> = (0..).zip(joining).map(|(v, &label)| (label, parting(v), v)).collect();
        records.sort_unstable();
        let (mut order, mut cells, mut count) = (Vec::new(), Vec::new(), 0);
        for cluster in records.chunk_by(|a, b| a.0 == b.0).filter(|all| all[0].1 != all[all.len() - 1].1) {
            let cluster_end = order.len() + cluster.len();
            for cell in cluster.chunk_by(|a, b| a.1 == b.1) {
                let (start, end) = (order.len(), order.len() + cell.len());
                order.extend(cell.iter().map(|record| record.2));
                cells.extend((end < cluster_end).then_some(Cell { first_pair: count, start, end, cluster_end }));
                count += cell.len() as u64 * (cluster_end - end) as u64;
            }
        }
        Self { order, cells, count }
    }

    /// All pairs that a clustering joins.
    pub fn all(joining: &[u32]) -> Self {
        Self::new(joining, |v| v)
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The pair with a number below [`Self::count`], the smaller record first.
    pub fn pair(&self, number: u64) -> (Vertex, Vertex) {
        let cell = &self.cells[self.cells.partition_point(|cell| cell.first_pair <= number) - 1];
        let (within, others) = (number - cell.first_pair, (cell.cluster_end - cell.end) as u64);
        let u = self.order[cell.start + (within / others) as usize];
        let v = self.order[cell.end + (within % others) as usize];
        (u.min(v), u.max(v))
    }
}

/// The numbers below `count` in a random order. Memory grows only with those that are taken.
pub(super) fn shuffled(count: u64, rng: &mut Rng) -> impl Iterator<Item = u64> {
    let mut moved = HashMap::new();
    (0..count).map(move |place| {
        let displaced = moved.remove(&place).unwrap_or(place);
        match rng.u64(place..count) {
            chosen if chosen == place => displaced,
            chosen => moved.insert(chosen, displaced).unwrap_or(chosen),
        }
    })
}

/// A standard normal number, by the method of Box and Muller.
pub(super) fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// A number of the beta distribution. It is 0 if `a` is, and 1 if `b` is.
pub(super) fn beta(a: f64, b: f64, rng: &mut Rng) -> f64 {
    let part = gamma(a, rng);
    if part == 0.0 { 0.0 } else { part / (part + gamma(b, rng)) }
}

/// By the method of Marsaglia and Tsang.
fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    if shape < 1.0 {
        return gamma(shape + 1.0, rng) * rng.f64().powf(1.0 / shape);
    }
    let scale = shape - 1.0 / 3.0;
    loop {
        let x = normal(rng);
        let cube = (1.0 + x / (9.0 * scale).sqrt()).powi(3);
        if cube > 0.0 && rng.f64().ln() < x * x / 2.0 + scale * (1.0 - cube + cube.ln()) {
            return scale * cube;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_that_only_one_clustering_joins_is_drawn_once() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let count = rng.u32(..14);
            let [joining, parting] = [3, 4].map(|most| (0..count).map(|_| rng.u32(..most)).collect::<Vec<_>>());
            let joins = |labels: &[crate::Label], (u, v): (u32, u32)| labels[u as usize] == labels[v as usize];
            let all = (0..count).flat_map(|u| (u + 1..count).map(move |v| (u, v)));
            let expected: Vec<_> = all.filter(|&pair| joins(&joining, pair) && !joins(&parting, pair)).collect();
            let pairs = JoinedOnly::new(&joining, |v| parting[v as usize]);
            let mut drawn: Vec<_> = shuffled(pairs.count(), &mut rng).map(|number| pairs.pair(number)).collect();
            drawn.sort_unstable();
            assert_eq!(drawn, expected);
        }
    }

    #[test]
    fn beta_numbers_have_their_mean_and_variance() {
        let mut rng = Rng::with_seed(1);
        for (a, b) in [(0.0, 3.0), (3.0, 0.0), (0.2, 0.5), (4.0, 9.0)] {
            let numbers: Vec<_> = (0..20_000).map(|_| beta(a, b, &mut rng)).collect();
            let mean = numbers.iter().sum::<f64>() / 2e4;
            let variance = numbers.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 2e4;
            assert!((mean - a / (a + b)).abs() < 0.01);
            assert!((variance - a * b / (a + b).powi(2) / (a + b + 1.0)).abs() < 0.003);
        }
    }
}
