//! An instance as independent jobs, and the way from their answers back to one clustering.

use super::job::Job;
use crate::Problem;
use crate::branch::{Proof, Step};
use crate::model::{Vertex, Weight, embed};
use crate::search::lift;

/// A job, and for each of its vertices the one that stands for it.
pub struct Part<'a> {
    pub job: Job<'a>,
    pub members: Vec<Vertex>,
}

/// The jobs that are left of an instance, and the clusters that lie in none.
#[derive(Default)]
pub struct Split<'a> {
    pub parts: Vec<Part<'a>>,
    /// How many components were enumerated.
    pub enumerated: usize,
    /// The cost outside the jobs.
    pub base: Weight,
    /// A label below the vertex count for each vertex outside the jobs.
    pub labels: Vec<u32>,
    /// The vertex whose cluster each one shares, because rules or reductions joined them.
    pub homes: Vec<Vertex>,
}

impl<'a> Split<'a> {
    /// A clustering with nothing left to do.
    pub fn settled(labels: Vec<u32>, cost: Weight) -> Self {
        Self { homes: (0..labels.len() as Vertex).collect(), labels, base: cost, ..Self::default() }
    }

    /// Takes in the split of some vertices, which has them in the order of `members`.
    pub fn include(&mut self, members: &[Vertex], mut inner: Self) {
        embed(members, &inner.labels, &mut self.labels);
        embed(members, &inner.homes, &mut self.homes);
        inner.parts.iter_mut().for_each(|part| part.members = lift(members, &part.members));
        self.parts.append(&mut inner.parts);
        self.enumerated += inner.enumerated;
        self.base += inner.base;
    }

    /// From the split of a contraction to that of its input. `map` says where each vertex went.
    pub fn expanded(self, map: &[u32]) -> Self {
        let mut firsts = vec![0; self.labels.len()];
        (0..map.len() as Vertex).zip(map).rev().for_each(|(v, &group)| firsts[group as usize] = v);
        let mut outer = Self::settled(vec![0; map.len()], 0);
        outer.include(&firsts, self);
        outer.homes = lift(&outer.homes, &lift(&firsts, map));
        outer
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job<'a>> {
        self.parts.iter().map(|part| &part.job)
    }

    pub fn cost(&self) -> Weight {
        self.base + self.jobs().map(Job::cost).sum::<Weight>()
    }

    pub fn bound(&self) -> Weight {
        self.base + self.jobs().map(Job::bound).sum::<Weight>()
    }

    /// The proof of [`Self::bound`], if the problem fell into this many components and nothing was reduced.
    pub fn certificate(&self, problem: &Problem, components: usize) -> Vec<u8> {
        let mut proof = Proof::header(problem, self.bound());
        proof.step(Step::Split);
        let mut jobs = self.jobs().peekable();
        for component in 0..components {
            match jobs.next_if(|job| job.component == component) {
                Some(job) => job.write_proof(&mut proof),
                None => proof.step(Step::End),
            }
        }
        proof.0
    }

    /// The clustering that costs [`Self::cost`].
    pub fn into_labels(mut self) -> Vec<u32> {
        for Part { job, members } in self.parts {
            embed(&members, &job.into_labels(), &mut self.labels);
        }
        lift(&self.labels, &self.homes)
    }
}
