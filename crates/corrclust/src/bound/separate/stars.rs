//! Triangles and stars: around each centre, leaves that are close to it and far from each other are chosen
//! greedily, from several first leaves.

use std::ops::Range;

use fastrand::Rng;
use fearless_simd::{Level, Simd, dispatch};

use super::point::{DIAGONAL, Matrix, Support, add_and_pick};
use crate::bound::inequality::{Inequalities, Shape};
use crate::model::Vertex;
use crate::work::{Meter, knob};

/// A hub's neighbours are searched in random batches of this many.
const BATCH: usize = 256;

/// The vertices that can be leaves, numbered from 0, and the values among them.
trait Leaves {
    fn vertex(&self, i: usize) -> Vertex;
    fn row(&mut self, i: usize, ticks: &mut usize) -> &[f32];
}

/// All vertices.
impl Leaves for &Matrix {
    #[inline(always)]
    fn vertex(&self, i: usize) -> Vertex {
        i as Vertex
    }

    #[inline(always)]
    fn row(&mut self, i: usize, _: &mut usize) -> &[f32] {
        Matrix::row(self, i)
    }
}

/// Some neighbours of one centre. Their rows are filled when first read.
pub struct Neighbourhood {
    members: Vec<Vertex>,
    /// One more than the place of each member; 0 for other vertices.
    places: Vec<u16>,
    filled: Vec<bool>,
    matrix: Matrix,
}

impl Neighbourhood {
    fn new(n: usize) -> Self {
        Self { members: Vec::new(), places: vec![0; n], filled: Vec::new(), matrix: Matrix::default() }
    }

    fn reset(&mut self, members: impl Iterator<Item = Vertex>) {
        self.members.drain(..).for_each(|v| self.places[v as usize] = 0);
        self.members.extend(members);
        (1..).zip(&self.members).for_each(|(place, &v)| self.places[v as usize] = place);
        self.filled.clear();
        self.filled.resize(self.members.len(), false);
        self.matrix.resize(self.members.len());
    }
}

impl Leaves for (&mut Neighbourhood, &Support) {
    #[inline(always)]
    fn vertex(&self, i: usize) -> Vertex {
        self.0.members[i]
    }

    #[inline(always)]
    fn row(&mut self, i: usize, ticks: &mut usize) -> &[f32] {
        let Neighbourhood { members, places, filled, matrix } = self.0;
        if !std::mem::replace(&mut filled[i], true) {
            let entries = self.1.row(members[i]);
            *ticks += 20 + entries.len();
            matrix.fill_row(
                i,
                entries.iter().map(|&(u, x)| (usize::from(places[u as usize]).checked_sub(1).unwrap_or(i), x)),
            );
        }
        matrix.row(i)
    }
}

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

pub fn separate(
    centres: Range<Vertex>,
    n: usize,
    support: &Support,
    matrix: Option<&Matrix>,
    rng: &mut Rng,
    meter: &Meter,
) -> Inequalities {
    let (level, mut search, mut neighbours) = (Level::new(), Search::default(), Vec::new());
    let mut neighbourhood = Neighbourhood::new(if matrix.is_some() { 0 } else { n });
    for centre in centres.take_while(|_| !meter.interrupted()) {
        neighbours.clear();
        neighbours.extend(support.row(centre).iter().filter(|&&(_, x)| x > 0.02));
        if neighbours.iter().map(|&(_, x)| x).sum::<f32>() <= 1.01 {
            continue;
        }
        rng.shuffle(&mut neighbours);
        search.centre = centre;
        if let Some(mut matrix) = matrix {
            search.begin(matrix.stride, neighbours.iter().map(|&(v, x)| (v as usize, x)));
            dispatch!(level, simd => around(simd, &mut search, &mut matrix, rng));
        } else {
            for batch in neighbours.chunks(neighbours.len().div_ceil(neighbours.len().div_ceil(BATCH))) {
                neighbourhood.reset(batch.iter().map(|&(v, _)| v));
                search.begin(neighbourhood.matrix.stride, batch.iter().map(|&(_, x)| x).enumerate());
                dispatch!(level, simd => around(simd, &mut search, &mut (&mut neighbourhood, support), rng));
            }
        }
        meter.spend(std::mem::take(&mut search.ticks) + 8 * neighbours.len());
    }
    search.found
}

impl Search {
    fn begin(&mut self, width: usize, spokes: impl Iterator<Item = (usize, f32)>) {
        self.spokes.clear();
        self.spokes.resize(width, 0.0);
        self.gains.resize(width, 0.0);
        self.seeds.clear();
        for (i, x) in spokes {
            self.spokes[i] = x;
            self.seeds.push(i);
        }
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
        loop {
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

    fn keep(&mut self, leaves: &impl Leaves, relief: f32) {
        for &leaf in &self.star {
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
        knob("lgain", 0.05) as f32,
        knob("lviol", 0.02) as f32,
        knob("relief", 0.25) as f32,
        knob("walk", 2.0) as usize,
    );
    for (most, tries, wanted) in [
        (knob("leaves", 30.0) as usize, knob("stries", 20.0) as usize, knob("swant", 6.0) as usize),
        (2, knob("ttries", 100.0) as usize, knob("twant", 50.0) as usize),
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
                search.keep(leaves, relief);
                (found, steps) = (found + 1, 0);
            }
        }
    }
}
