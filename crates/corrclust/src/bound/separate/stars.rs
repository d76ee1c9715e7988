//! Triangles and stars: around each centre, leaves that are close to it and far from each other are chosen
//! greedily, from several first leaves.

use std::ops::Range;

use fastrand::Rng;
use multiversion::multiversion;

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
    let (mut search, mut neighbours) = (Search::default(), Vec::new());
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
            around(&mut search, &mut matrix, rng);
        } else {
            for batch in neighbours.chunks(neighbours.len().div_ceil(neighbours.len().div_ceil(BATCH))) {
                neighbourhood.reset(batch.iter().map(|&(v, _)| v));
                search.begin(neighbourhood.matrix.stride, batch.iter().map(|&(_, x)| x).enumerate());
                around(&mut search, &mut (&mut neighbourhood, support), rng);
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

    /// Grows a star from one leaf, and keeps it if it is violated.
    #[inline(always)]
    fn grow(&mut self, seed: usize, most: usize, leaves: &mut impl Leaves, salt: u32, p: (f32, f32, f32)) -> bool {
        let (least_gain, least_violation, relief) = p;
        self.gains.copy_from_slice(&self.spokes);
        self.star.clear();
        let (mut next, mut violation) = (Some(seed), -1.0);
        while let Some(leaf) = next.filter(|&leaf| self.gains[leaf] > least_gain) {
            violation += self.gains[leaf];
            self.star.push(leaf);
            if self.star.len() == most {
                break;
            }
            self.ticks += 12 + self.gains.len() / 10;
            next = add_and_pick(&mut self.gains, leaves.row(leaf, &mut self.ticks), -1.0, salt, |gain| gain);
            // Later leaves may have made an earlier one a burden.
            if self.star.len() > 2
                && let Some(place) = self.star.iter().position(|&i| self.gains[i] < -DIAGONAL - 0.01)
            {
                let burden = self.star.swap_remove(place);
                violation -= self.gains[burden] + DIAGONAL;
                next = add_and_pick(&mut self.gains, leaves.row(burden, &mut self.ticks), 1.0, salt, |gain| gain);
            }
        }
        if violation < least_violation || self.star.len() < 2 || most > 2 && self.star.len() == 2 {
            return false;
        }
        for &leaf in &self.star {
            self.covered[leaf] = true;
            self.spokes[leaf] -= relief * violation / self.star.len() as f32;
        }
        let star = self.star.iter().map(|&i| leaves.vertex(i));
        self.found.push(Shape::Partition { centres: 1 }, std::iter::once(self.centre).chain(star));
        true
    }
}

#[multiversion(targets = "simd")]
fn around<L: Leaves>(search: &mut Search, leaves: &mut L, rng: &mut Rng) {
    let p = (knob("lgain", 0.02) as f32, knob("lviol", 0.02) as f32, knob("relief", 0.3) as f32);
    for (most, tries, wanted) in [
        (knob("leaves", 40.0) as usize, knob("stries", 20.0) as usize, knob("swant", 6.0) as usize),
        (2, knob("ttries", 1000.0) as usize, knob("twant", 20.0) as usize),
    ] {
        search.covered.clear();
        search.covered.resize(search.spokes.len(), false);
        let mut found = 0;
        for i in 0..search.seeds.len().min(tries) {
            let seed = search.seeds[i];
            if !search.covered[seed] && search.grow(seed, most, leaves, rng.u32(..), p) {
                found += 1;
                if found == wanted {
                    break;
                }
            }
        }
    }
}
