//! An instance as independent jobs, and the way from their answers back to one clustering.

use super::job::Job;
use crate::Problem;
use crate::branch::{Proof, Step};
use crate::model::{Label, Vertex, VertexMap, Weight, embed};
use crate::work::parallel;

/// A job, and for each of its vertices the one that stands for it.
pub struct PlacedJob {
    pub job: Job,
    pub members: Vec<Vertex>,
}

/// The jobs that are left of an instance, and the clusters that lie in none.
#[derive(Default)]
pub struct Split {
    pub parts: Vec<PlacedJob>,
    /// How many components held a conflict and were solved outright.
    pub solved: usize,
    /// The cost outside the jobs.
    pub base: Weight,
    /// For each vertex that is its own home and lies in no job, the first member of its cluster, which is connected.
    pub labels: Vec<Label>,
    /// The vertex whose cluster each one shares, because rules or reductions joined them.
    pub homes: Vec<Vertex>,
}

impl Split {
    /// An instance that is one job.
    pub fn of_one(job: Job) -> Self {
        let all = || parallel::collect(job.vertex_count(), |v| v as Vertex);
        let (labels, homes, members) = (vec![0; job.vertex_count()], all(), all());
        Self { parts: vec![PlacedJob { job, members }], labels, homes, ..Self::default() }
    }

    /// Takes in the jobs and the cost of another split, whose members have the same numbers.
    pub fn take_jobs(&mut self, mut other: Self) {
        self.parts.append(&mut other.parts);
        self.solved += other.solved;
        self.base += other.base;
    }

    /// From the split of a contraction to that of its input. The first member of each supervertex stands for it.
    pub fn expanded(mut self, map: &VertexMap) -> Self {
        let (images, mut firsts) = (map.images(), vec![0; map.count()]);
        (0..images.len() as Vertex).zip(images).rev().for_each(|(v, &image)| firsts[image as usize] = v);
        let outer = |inner: &[u32]| parallel::collect(images.len(), |v| firsts[inner[images[v] as usize] as usize]);
        (self.labels, self.homes) = (outer(&self.labels), outer(&self.homes));
        self.parts.iter_mut().flat_map(|part| &mut part.members).for_each(|v| *v = firsts[*v as usize]);
        self
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.parts.iter().map(|part| &part.job)
    }

    pub fn cost(&self) -> Weight {
        self.base + self.jobs().map(Job::cost).sum::<Weight>()
    }

    pub fn bound(&self) -> Weight {
        self.base + self.jobs().map(Job::bound).sum::<Weight>()
    }

    /// The proof of [`Self::bound`], if nothing was reduced, and the problem fell into this many components or is one job.
    pub fn certificate(&self, problem: &Problem, components: Option<usize>) -> Vec<u8> {
        let mut proof = Proof::header(problem, self.bound());
        components.inspect(|_| proof.step(Step::Split));
        let mut jobs = self.jobs().peekable();
        for component in 0..components.unwrap_or(1) {
            match jobs.next_if(|job| job.component == component) {
                Some(job) => job.write_proof(&mut proof),
                None => proof.step(Step::End),
            }
        }
        proof.0
    }

    /// The connected pieces of the clustering that costs [`Self::cost`]. Only the jobs' clusters can fall apart.
    pub fn into_pieces(self, problem: &Problem) -> VertexMap {
        let mut is_in_job = vec![false; self.homes.len()];
        self.parts.iter().flat_map(|part| &part.members).for_each(|&v| is_in_job[v as usize] = true);
        let is_settled = parallel::collect(self.homes.len(), |v| !is_in_job[self.homes[v] as usize]);
        drop(is_in_job);
        problem.connected_pieces_but(self.into_labels(), |v| is_settled[v as usize])
    }

    /// The clustering that costs [`Self::cost`].
    pub fn into_labels(mut self) -> Vec<Label> {
        for PlacedJob { job, members } in self.parts {
            embed(&members, &job.into_labels(), &mut self.labels);
        }
        parallel::map_chunks(&mut self.homes, parallel::GRAIN, |_, homes| {
            homes.iter_mut().for_each(|home| *home = self.labels[*home as usize]);
        });
        self.homes
    }
}
