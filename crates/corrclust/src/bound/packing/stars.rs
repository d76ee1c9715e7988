//! Packing plain stars, for instances whose unlisted pairs weigh about as much as the listed ones. A centre whose
//! leaves are all negative pairs with each other makes a mistake for every leaf but one. KaPoCE packs stars too.
//!
//! The positive weight is cut into equal *spokes*, and each is seated in a star around one of its ends. The bound is
//! then the number of spokes less the number of stars. So pass after pass each vertex seats its spokes anew, with a
//! strong liking for large stars: small ones drain and vanish.
//!
//! No pair of leaves is stored. What one has left follows from the stars that hold both, which lets hubs have stars for
//! which the relaxation would need millions of variables.

use fastrand::Rng;
use smallvec::SmallVec;

use super::Packing;
use crate::bound::Lattice;
use crate::bound::inequality::Shape;
use crate::model::{Instance, MAX_TOTAL_WEIGHT, Vertex, Weight};
use crate::work::{Meter, Tuning, bytes_of, bytes_of_block, bytes_of_lists};

/// About the most memory that a spoke takes, with a star of its own.
const BYTES_PER_SPOKE: usize = 64;

/// Most stars are small, and those around one centre are read together.
type Leaves = SmallVec<[Vertex; 4]>;
/// A centre, and the place of one of its stars.
type StarId = (Vertex, u32);

/// A packing that can be improved for as long as there is time.
pub struct StarPacker {
    /// The weight of a spoke, and the most spokes of one pair.
    unit: Weight,
    most_spokes: Weight,
    /// The stars around each vertex. Those that a pass has emptied stay until its end.
    stars: Vec<Vec<Leaves>>,
    star_count: usize,
    /// The stars of which each vertex is a leaf.
    mentions: Vec<Vec<StarId>>,
    /// For each vertex, what its pair with the one in hand has less to give than an untouched unlisted pair.
    loads: Vec<Weight>,
    /// The base cost, and the positive weight that is seated.
    covered: Weight,
    spokes: usize,
    /// The vertices visited so far, over all passes.
    visits: usize,
    ticks: usize,
}

impl StarPacker {
    pub fn new(instance: &Instance, meter: &Meter) -> Self {
        let (n, tuning, step) = (instance.vertex_count(), meter.tuning(), Lattice::of(instance).step);
        let mut weights: Vec<Weight> = instance.pairs().map(|pair| pair.2).filter(|&weight| weight > 0).collect();
        meter.spend(20 * instance.size() as usize);
        let middle = weights.len() / 2;
        let median = if weights.is_empty() { step } else { *weights.select_nth_unstable(middle).1 };
        let unit = (median / tuning.spokes_per_median / step).max(1) * step;
        // Heavy pairs are seldom cut, so they are the ones to leave some weight out.
        let room = (tuning.spokes_per_pair * weights.len()).min(meter.memory() / BYTES_PER_SPOKE) as Weight;
        let count = |most| weights.iter().map(|&weight| spokes_of(weight, unit, most)).sum::<Weight>();
        let most_spokes = [256, 64, 16, 4, 2].into_iter().find(|&most| count(most) <= room).unwrap_or(1);
        let (stars, mentions, loads) = (vec![Vec::new(); n], vec![Vec::new(); n], vec![0; n]);
        let (covered, (star_count, spokes, visits, ticks)) = (instance.base_cost(), Default::default());
        Self { unit, most_spokes, stars, star_count, mentions, loads, covered, spokes, visits, ticks }
    }

    /// The passes that are finished.
    pub fn passes(&self) -> usize {
        self.visits / self.loads.len()
    }

    /// No clustering costs less.
    pub fn value(&self) -> Weight {
        self.covered - self.unit * self.star_count as Weight
    }

    /// The pairs of leaves, which each need a variable in a relaxation.
    pub fn rim_pairs(&self) -> usize {
        self.stars.iter().flatten().map(|leaves| leaves.len() * leaves.len().saturating_sub(1) / 2).sum()
    }

    pub fn bytes(&self) -> usize {
        let spilled = self.stars.iter().flatten().filter(|leaves| leaves.spilled());
        let leaves: usize = spilled.map(|leaves| bytes_of_block::<Vertex>(leaves.capacity())).sum();
        bytes_of_lists(&self.stars) + leaves + bytes_of_lists(&self.mentions) + bytes_of(&self.loads)
    }

    /// The stars as rows. Any with more than `most_leaves` is cut into several, which lowers the value.
    pub fn to_packing(&self, most_leaves: usize) -> Packing {
        let mut packing = Packing { value: self.value().into(), ..Packing::default() };
        let stars = (0..).zip(&self.stars).flat_map(|(centre, around)| around.iter().map(move |star| (centre, star)));
        for (centre, leaves) in stars.filter(|(_, leaves)| leaves.len() > 1) {
            let pieces = leaves.len().div_ceil(most_leaves);
            packing.value -= i128::from(self.unit) * (pieces as i128 - 1);
            for piece in leaves.chunks(leaves.len().div_ceil(pieces)).filter(|piece| piece.len() > 1) {
                packing.rows.push(Shape::Partition { centres: 1 }, [centre].iter().chain(piece).copied());
                packing.multipliers.push(self.unit);
            }
        }
        packing
    }

    /// Goes on to the end of the pass, unless the meter runs out.
    pub fn pass(&mut self, instance: &Instance, rng: &mut Rng, meter: &Meter) {
        let (pass, mut seats) = (self.passes(), Vec::new());
        while self.passes() == pass && !meter.exhausted() {
            let v = (self.visits % self.loads.len()) as Vertex;
            self.add_loads(instance, v, 1);
            match pass {
                0 => self.seat_spokes(instance, v, rng, meter),
                _ => self.reseat_spokes(instance, v, &mut seats, rng, meter),
            }
            self.add_loads(instance, v, -1);
            self.visits += 1;
            meter.spend(std::mem::take(&mut self.ticks));
        }
        if self.passes() > pass.max(1) {
            self.drop_empty_stars();
            meter.spend(10 * (self.spokes + self.loads.len()));
        }
    }

    fn drop_empty_stars(&mut self) {
        self.mentions.iter_mut().for_each(Vec::clear);
        for (centre, around) in (0..).zip(&mut self.stars) {
            around.retain(|leaves| !leaves.is_empty());
            for (place, leaves) in (0..).zip(around) {
                leaves.iter().for_each(|&leaf| self.mentions[leaf as usize].push((centre, place)));
            }
        }
    }

    /// Enters in `loads` what the pairs of `v` have given, or with a `sign` of -1 takes it out again.
    fn add_loads(&mut self, instance: &Instance, v: Vertex, sign: Weight) {
        let (targets, excesses) = instance.row(v);
        for (&u, &excess) in targets.iter().zip(excesses) {
            self.loads[u as usize] += sign * excess.max(-MAX_TOTAL_WEIGHT);
        }
        self.ticks += 30 + targets.len();
        for i in 0..self.mentions[v as usize].len() {
            self.load_leaves(self.mentions[v as usize][i], v, sign * self.unit);
        }
    }

    fn load_leaves(&mut self, (centre, place): StarId, v: Vertex, amount: Weight) {
        let leaves = &self.stars[centre as usize][place as usize];
        leaves.iter().for_each(|&leaf| self.loads[leaf as usize] += amount);
        self.loads[v as usize] = 0;
        self.ticks += 10 + leaves.len();
    }

    /// In the first pass, `v` becomes a leaf of its neighbours that have more pairs.
    fn seat_spokes(&mut self, instance: &Instance, v: Vertex, rng: &mut Rng, meter: &Meter) {
        let rank = |u: Vertex| (instance.listed(u).len(), u);
        let larger = instance.neighbours(v).filter(|&(u, weight)| weight > 0 && rank(u) > rank(v));
        for (centre, weight) in larger.take_while(|_| !meter.interrupted()) {
            let count = spokes_of(weight, self.unit, self.most_spokes);
            (self.covered, self.spokes) = (self.covered + weight.min(count * self.unit), self.spokes + count as usize);
            for _ in 0..count {
                let found = self.better_star(instance, v, centre, 0.0, rng, meter.tuning());
                self.join(found, v, centre);
            }
        }
    }

    /// Moves spokes of `v`, at whichever end it is now, to stars of which it is a leaf. `seats` is scratch.
    fn reseat_spokes(
        &mut self,
        instance: &Instance,
        v: Vertex,
        seats: &mut Vec<(StarId, Vertex)>,
        rng: &mut Rng,
        meter: &Meter,
    ) {
        seats.clear();
        seats.extend(self.mentions[v as usize].iter().map(|&star| (star, v)));
        for (place, leaves) in (0..).zip(&self.stars[v as usize]) {
            seats.extend(leaves.iter().map(|&leaf| ((v, place), leaf)));
        }
        for &(star @ (centre, place), leaf) in seats.iter().take_while(|_| !meter.interrupted()) {
            let fellows = self.stars[centre as usize][place as usize].len() - 1;
            let other_end = if leaf == v { centre } else { leaf };
            let found = self.better_star(instance, v, other_end, draw_appeal(fellows, rng), rng, meter.tuning());
            // A lone spoke turns round now and then, so that leaves at either end can join it.
            if found.is_some() || fellows == 0 && leaf != v && rng.bool() {
                self.leave(star, leaf, v);
                self.join(found, v, other_end);
            }
        }
    }

    /// The place of the star around `centre` with the most appeal above `least`, of some that have room for the leaf
    /// `v`.
    #[inline]
    fn better_star(
        &mut self,
        instance: &Instance,
        v: Vertex,
        centre: Vertex,
        mut least: f32,
        rng: &mut Rng,
        tuning: &Tuning,
    ) -> Option<u32> {
        let around = &self.stars[centre as usize];
        // At first only the latest stars have room.
        let first = match around.len().saturating_sub(tuning.star_choices) {
            last if last == 0 || self.visits < self.loads.len() => last,
            last => rng.usize(..=last),
        };
        let has_weight_left = |&leaf: &Vertex| {
            leaf != v
                && self.loads[leaf as usize] + self.unit <= -instance.unlisted() * instance.masses().product(v, leaf)
        };
        let (mut best, mut ticks) = (None, 60);
        for (place, leaves) in (first as u32..).zip(&around[first..]).take(tuning.star_choices) {
            ticks += 5;
            // The first leaves rule out most small stars, and the draw most large ones.
            let Some((few, others)) = leaves.split_at_checked(leaves.len().clamp(1, 2)) else { continue };
            if !(has_weight_left(&few[0]) & has_weight_left(&few[few.len() - 1])) {
                continue;
            }
            let appeal = draw_appeal(leaves.len(), rng);
            if appeal > least && leaves.len() < tuning.packed_star_leaves {
                let fitting = others.iter().take_while(|leaf| has_weight_left(leaf)).count();
                ticks += 15 + 2 * fitting;
                if fitting == others.len() {
                    (best, least) = (Some(place), appeal);
                }
            }
        }
        self.ticks += ticks;
        best
    }

    /// Makes `v`, the vertex in hand, a leaf of the star at this place around `centre`, or of a new one.
    fn join(&mut self, place: Option<u32>, v: Vertex, centre: Vertex) {
        let place = place.unwrap_or_else(|| {
            self.stars[centre as usize].push(Leaves::new());
            self.star_count += 1;
            self.stars[centre as usize].len() as u32 - 1
        });
        self.load_leaves((centre, place), v, self.unit);
        self.stars[centre as usize][place as usize].push(v);
        self.mentions[v as usize].push((centre, place));
    }

    fn leave(&mut self, star @ (centre, place): StarId, leaf: Vertex, in_hand: Vertex) {
        let (leaves, mentions) = (&mut self.stars[centre as usize][place as usize], &mut self.mentions[leaf as usize]);
        self.ticks += 60 + (leaves.len() + mentions.len()) / 2;
        leaves.swap_remove(leaves.iter().position(|&other| other == leaf).expect("the star has the leaf"));
        mentions.swap_remove(mentions.iter().position(|&other| other == star).expect("the leaf knows its star"));
        self.star_count -= usize::from(leaves.is_empty());
        if leaf == in_hand {
            self.load_leaves(star, leaf, -self.unit);
        }
    }
}

/// The nearest number of units, up to `most`.
fn spokes_of(weight: Weight, unit: Weight, most: Weight) -> Weight {
    ((weight + unit / 3) / unit).min(most)
}

/// The greatest of several draws belongs to each star with a chance that grows about as the cube of its size.
#[inline]
fn draw_appeal(leaves: usize, rng: &mut Rng) -> f32 {
    (leaves as f32).powi(3) / (rng.f32() + f32::EPSILON)
}
