//! Clustering in passes of about linear time, on all threads, as in the Leiden algorithm (Traag, Waltman and van Eck,
//! *From Louvain to Leiden*, 2019).
//!
//! A pass moves single vertices, gathers small connected parts within their clusters, contracts those, and does the
//! same on the result. On the way back the vertices of each level move again. The clusters of a large level that are no
//! communities are contracted whole, as in the Louvain method: that is quicker, and small clusters lose little by it.
//!
//! Good clusterings agree on most pairs. *Recombining* contracts the sets on which one agrees with a fresh one, and
//! searches the much smaller rest. These are the core groups of Ovelgönne and Geyer-Schulz, *An ensemble learning
//! strategy for graph clustering* (2013).
//!
//! The sums have single precision, and moves that are made at once may join a forbidden pair. So callers mend the
//! result and cost it.

mod block;
mod level;
mod moves;
mod pulls;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use level::{Excess, Level};
use moves::Clustering;
use pulls::PullTables;

use crate::model::{Instance, Label, MassVectors, VertexMap, Weight, compact};
use crate::techniques::Profile;
use crate::work::Meter;

/// One pass, from some labels below the vertex count or else from singletons.
pub fn cluster(instance: &Instance, start: Option<Vec<Label>>, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    let (mut passes, level) = Passes::new(instance, instance.masses().vectors(), rng, meter);
    let labels = passes.open(&level, start);
    passes.coarsen(&level, labels, meter.tuning().recombined_share * level.size() as f64)
}

/// Only the first moves of a pass, with no regard to groups. They say which vertices belong near each other.
pub fn draft(instance: &Instance, rng: &mut Rng, meter: &Meter) -> Vec<Label> {
    let (mut passes, level) = Passes::new(instance, instance.masses().total_vectors(), rng, meter);
    passes.open(&level, None)
}

/// What comes of recombining a clustering with a fresh one.
pub struct Recombined {
    pub labels: Vec<Label>,
    /// About the share of the weight within the clusters that the fresh ones kept together too.
    pub agreement: f64,
}

pub fn recombine(instance: &Instance, best: &[Label], rng: &mut Rng, meter: &Meter) -> Recombined {
    let (mut passes, mut level) = Passes::new(instance, instance.masses().vectors(), rng, meter);
    passes.recombine(&mut level, best, meter.tuning().core_rounds)
}

struct Passes<'a> {
    tables: PullTables,
    has_communities: bool,
    rng: &'a mut Rng,
    meter: &'a Meter<'a>,
}

impl<'a> Passes<'a> {
    fn new(
        instance: &'a Instance,
        masses: MassVectors<'a>,
        rng: &'a mut Rng,
        meter: &'a Meter,
    ) -> (Self, Level<'a, Weight>) {
        let has_communities = Profile::of(instance, meter).has_communities();
        let passes = Self { tables: PullTables::default(), has_communities, rng, meter };
        (passes, Level::of(instance, masses, has_communities, meter))
    }

    /// Whether a level is worth more than the least that will do.
    fn is_careful<E: Excess>(&self, level: &Level<E>) -> bool {
        (self.has_communities || level.size() < self.meter.tuning().careful_level_size) && !self.meter.is_late()
    }

    /// The moves before a contraction.
    fn open<E: Excess>(&mut self, level: &Level<E>, start: Option<Vec<Label>>) -> Vec<Label> {
        let (tuning, is_fresh) = (self.meter.tuning(), start.is_none());
        let sweeps = match self.is_careful(level) {
            true => tuning.descent_sweeps,
            // There one sweep already carries labels far, and a second would let them cross faint borders.
            false if level.is_local => tuning.opening_sweeps.min(1),
            false => tuning.opening_sweeps,
        };
        let settled = if is_fresh { tuning.fresh_moves } else { tuning.opening_moves };
        Clustering::new(level, start, &self.tables).descend(sweeps, settled, is_fresh, self.rng, self.meter)
    }

    /// The moves after one.
    fn close<E: Excess>(&mut self, level: &Level<E>, labels: Vec<Label>) -> Vec<Label> {
        let (clustering, tuning) = (Clustering::new(level, Some(labels), &self.tables), self.meter.tuning());
        clustering.descend(tuning.closing_sweeps, tuning.closing_moves, false, self.rng, self.meter)
    }

    /// The map to the next level, and the clusters there unless each is one vertex. `None` if it would hardly shrink.
    fn parts<E: Excess>(&mut self, level: &Level<E>, labels: &[Label]) -> Option<(VertexMap, Option<Vec<u32>>)> {
        let tuning = self.meter.tuning();
        let is_huge = level.size() as u64 >= tuning.propagation_size;
        let most = level.vertex_count() as f64 * if is_huge { tuning.most_kept_of_huge } else { tuning.most_kept };
        let shrinking = |labels| Some(VertexMap::joining(labels)).filter(|map| (map.count() as f64) < most);
        if self.is_careful(level)
            && let Some(map) =
                shrinking(Clustering::new(level, None, &self.tables).gather(labels, self.rng, self.meter))
        {
            let projected = map.project(labels);
            return Some((map, Some(projected)));
        }
        Some((shrinking(labels.to_vec())?, None))
    }

    /// The rest of a pass, after its opening moves. The first level that is smaller than `recombined` is cheap enough
    /// to be recombined too.
    fn coarsen<E: Excess>(&mut self, level: &Level<E>, labels: Vec<Label>, recombined: f64) -> Vec<Label> {
        let tuning = self.meter.tuning();
        let Some((mut map, start)) = self.parts(level, &labels) else { return self.close(level, labels) };
        drop(labels);
        let mut coarse = level.contract(&map, &self.tables, self.meter);
        let mut labels = self.open(&coarse, start);
        // A level that has hardly shrunk is not kept for the way back, or memory would grow with their number.
        while coarse.size() as f64 > tuning.kept_level_share * level.size() as f64
            && let Some((next, start)) = self.parts(&coarse, &labels)
        {
            (coarse, map) = (coarse.contract(&next, &self.tables, self.meter), map.then(&next));
            labels = self.open(&coarse, start);
        }
        let rounds = if self.is_careful(&coarse) { (recombined / coarse.size() as f64) as usize } else { 0 };
        labels = self.coarsen(&coarse, labels, if rounds == 0 { recombined } else { 0.0 });
        for _ in 0..rounds.min(tuning.coarse_rounds) {
            labels = self.recombine(&mut coarse, &labels, 1).labels;
        }
        drop(coarse);
        self.close(level, map.lift(&labels))
    }

    fn pass<E: Excess>(&mut self, level: &Level<E>, start: Option<Vec<Label>>) -> Vec<Label> {
        let labels = self.open(level, start);
        self.coarsen(level, labels, 0.0)
    }

    /// Searches among the cores that `best` shares with a fresh clustering. Those are recombined in turn, in up to this
    /// many `rounds` if they are few.
    fn recombine<E: Excess>(&mut self, level: &mut Level<E>, best: &[Label], rounds: usize) -> Recombined {
        level.shuffle(self.rng);
        let fresh = self.pass(level, None);
        let cores = VertexMap::joining(compact(best.iter().zip(&fresh)));
        let mut coarse = level.contract(&cores, &self.tables, self.meter);
        let [old, new] = [best, &fresh].map(|labels| self.pass(&coarse, Some(cores.project(labels))));
        let mut labels = if coarse.weight_inside(&new) > coarse.weight_inside(&old) { new } else { old };
        for _ in 0..rounds.min(1 + level.size() / coarse.size() / 4) {
            if !self.meter.is_late() {
                labels = self.recombine(&mut coarse, &labels, 0).labels;
            }
        }
        drop(coarse);
        Recombined { labels: self.close(level, cores.lift(&labels)), agreement: level.agreement(best, &fresh) }
    }
}
