//! Where the vertices of an instance go in a contraction of it.

use std::ops::Index;

use super::{Instance, Label, Vertex, renumber};
use crate::work::parallel;

/// A map from the vertices of a finer instance onto those of a coarser one. It carries clusterings both ways.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VertexMap {
    images: Vec<Vertex>,
    count: usize,
}

impl VertexMap {
    /// The map that changes nothing.
    pub fn identity(count: usize) -> Self {
        Self { images: (0..count as Vertex).collect(), count }
    }

    /// The map that joins the vertices with equal labels, numbered by smallest member.
    pub fn joining(mut labels: Vec<Label>) -> Self {
        let count = renumber(&mut labels);
        Self { images: labels, count }
    }

    /// The map to these images, which use every vertex below `count`.
    pub(crate) fn onto((images, count): (Vec<Vertex>, usize)) -> Self {
        debug_assert_eq!(images.iter().max().map_or(0, |&last| last as usize + 1), count);
        Self { images, count }
    }

    /// The number of vertices that it maps onto.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Where each vertex goes.
    pub fn images(&self) -> &[Vertex] {
        &self.images
    }

    /// The same, as labels for the finer vertices.
    pub fn into_images(self) -> Vec<Vertex> {
        self.images
    }

    /// The instance that it maps onto.
    pub fn contract(&self, fine: &Instance) -> Instance {
        fine.contract(&self.images, self.count)
    }

    /// This map, and then another.
    pub fn then(&self, next: &Self) -> Self {
        Self { images: self.lift(&next.images), count: next.count }
    }

    /// Labels for the finer vertices, from those of the coarser ones.
    pub fn lift(&self, labels: &[Label]) -> Vec<u32> {
        assert_eq!(labels.len(), self.count, "one label for each coarser vertex");
        parallel::collect(self.images.len(), |v| labels[self.images[v] as usize])
    }

    /// Labels for the coarser vertices, each taken from one of its members.
    pub fn project(&self, labels: &[Label]) -> Vec<u32> {
        assert_eq!(labels.len(), self.images.len(), "one label for each finer vertex");
        let mut coarse = vec![0; self.count];
        self.images.iter().zip(labels).for_each(|(&image, &label)| coarse[image as usize] = label);
        renumber(&mut coarse);
        coarse
    }
}

impl Index<Vertex> for VertexMap {
    type Output = Vertex;

    #[inline]
    fn index(&self, v: Vertex) -> &Vertex {
        &self.images[v as usize]
    }
}
