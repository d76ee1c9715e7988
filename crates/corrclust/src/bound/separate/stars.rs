//! Triangles and stars: around each centre, leaves that are close to it and far from each other are chosen
//! greedily, from several first leaves.
//!
//! Each star found moves the searcher's copy of the point towards keeping it. Otherwise all centres would choose
//! the same leaves, and raising those few pairs would satisfy all the new rows at once.

use fastrand::Rng;
use fearless_simd::{Level, Simd, dispatch};

use super::leaves::Leaves;
use super::point::{DIAGONAL, Support, add_and_pick};
use crate::bound::inequality::{Inequalities, Shape};
use crate::model::Vertex;
use crate::work::{Meter, knob};

/// The search around one centre.
#[derive(Default)]
struct Search {
    centre: Vertex,
    /// The value between the centre and each leaf, less what the rows found so far will take from it.
    spokes: Vec<f32>,
    seeds: Vec<usize>,
    gains: Vec<f32>,
    star: Vec<usize>,
    violation: f32,
    covered: Vec<bool>,
    ticks: usize,
    found: Inequalities,
}

pub fn separate<L: Leaves>(
    centres: impl Iterator<Item = Vertex>,
    support: &Support,
    mut leaves: L,
    rng: &mut Rng,
    meter: &Meter,
) -> Inequalities {
    let (level, mut search, mut neighbours) = (Level::new(), Search::default(), Vec::new());
    for centre in centres.take_while(|_| !meter.interrupted()) {
        neighbours.clear();
        neighbours.extend(support.row(centre).iter().filter(|&&(_, x)| x > 0.02));
        if neighbours.iter().map(|&(_, x)| x).sum::<f32>() <= 1.01 {
            continue;
        }
        rng.shuffle(&mut neighbours);
        search.centre = centre;
        let batches = neighbours.chunks(neighbours.len().div_ceil(neighbours.len().div_ceil(L::BATCH)));
        for batch in batches.take_while(|_| !meter.interrupted()) {
            search.begin(batch, &mut leaves);
            dispatch!(level, simd => around(simd, &mut search, &mut leaves, rng));
            meter.spend(std::mem::take(&mut search.ticks) + 12 * batch.len());
        }
    }
    search.found
}

impl Search {
    fn begin(&mut self, neighbours: &[(Vertex, f32)], leaves: &mut impl Leaves) {
        self.seeds.clear();
        let width = leaves.choose(neighbours, &mut self.seeds);
        self.spokes.clear();
        self.spokes.resize(width, 0.0);
        self.gains.resize(width, 0.0);
        self.seeds.iter().zip(neighbours).for_each(|(&i, &(_, x))| self.spokes[i] = x);
    }

    fn clear(&mut self) {
        self.gains.copy_from_slice(&self.spokes);
        self.star.clear();
        self.violation = -1.0;
    }

    /// Forces a leaf into the star, then adds and drops others while the violation grows.
    #[inline(always)]
    fn climb(
        &mut self,
        simd: impl Simd,
        seed: usize,
        most: usize,
        leaves: &mut impl Leaves,
        salt: u32,
        least_gain: f32,
    ) {
        let mut next = Some(seed);
        // The values read need not be symmetric, so the walk could go round in circles.
        for _ in 0..3 * most {
            let others = (0..self.star.len()).filter(|&i| self.star[i] != seed || next.is_none());
            let (place, worth) = others
                .map(|i| (i, self.gains[self.star[i]] + DIAGONAL))
                .fold((0, f32::MAX), |a, b| if b.1 < a.1 { b } else { a });
            let (leaf, factor) = match next {
                Some(leaf) if self.gains[leaf] > -worth && self.star.len() < most || leaf == seed => {
                    self.violation += self.gains[leaf];
                    self.star.push(leaf);
                    (leaf, -1.0)
                }
                _ if worth < least_gain / 2.0 => {
                    self.violation -= worth;
                    (self.star.swap_remove(place), 1.0)
                }
                _ => return,
            };
            if most == 2 && self.star.len() == 2 {
                return;
            }
            self.ticks += 20 + self.gains.len() / 10 + self.star.len();
            next = add_and_pick(simd, &mut self.gains, (factor, leaves.row(leaf, &mut self.ticks)), salt, |gain| gain);
            next = next.filter(|&leaf| self.gains[leaf] > least_gain && leaf != seed);
        }
    }

    fn keep(&mut self, leaves: &mut impl Leaves, (relief, rim): (f32, f32)) {
        let rim_pairs = self.star.len() * (self.star.len() - 1) / 2;
        self.ticks += 8 * rim_pairs;
        for (i, &leaf) in self.star.iter().enumerate() {
            self.star[..i].iter().for_each(|&other| leaves.raise(leaf, other, rim * self.violation / rim_pairs as f32));
            self.covered[leaf] = true;
            self.spokes[leaf] -= relief * self.violation / self.star.len() as f32;
        }
        let star = self.star.iter().map(|&i| leaves.vertex(i));
        self.found.push(Shape::Partition { centres: 1 }, std::iter::once(self.centre).chain(star));
    }
}

#[inline(always)]
fn around(simd: impl Simd, search: &mut Search, leaves: &mut impl Leaves, rng: &mut Rng) {
    let (least_gain, least, relief, walk) = (
        knob("lgain", 0.03) as f32,
        knob("lviol", 0.025) as f32,
        knob("relief", 0.42) as f32,
        knob("walk", 2.0) as usize,
    );
    let more = (search.seeds.iter().map(|&i| search.spokes[i]).sum::<f32>() as f64 / knob("sdeg", 1e9)).max(1.0);
    for (most, rim, tries, wanted) in [
        (
            knob("leaves", 30.0) as usize,
            knob("rr", 0.5) as f32,
            (knob("stries", 30.0) * more) as usize,
            (knob("swant", 28.0) * more) as usize,
        ),
        (2, knob("rt", 0.48) as f32, knob("ttries", 100.0) as usize, knob("twant", 115.0) as usize),
    ] {
        search.covered.clear();
        search.covered.resize(search.spokes.len(), false);
        let (mut found, mut steps) = (0, 0);
        for i in 0..search.seeds.len().min(tries) {
            let seed = search.seeds[i];
            if found == wanted {
                break;
            }
            if steps % walk == 0 || most == 2 {
                search.clear();
            }
            if search.covered[seed] || search.star.contains(&seed) {
                continue;
            }
            steps += 1;
            search.climb(simd, seed, most, leaves, rng.u32(..), least_gain);
            if search.violation > least && search.star.len() >= most.min(3) {
                search.keep(leaves, (relief, rim));
                (found, steps) = (found + 1, 0);
            }
        }
    }
}
