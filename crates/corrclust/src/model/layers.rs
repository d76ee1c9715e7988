//! The null model of a directed or layered network, as it is stated.
//!
//! A vertex has an outgoing and an incoming mass in each layer. The *product* of two vertices is that of each one's
//! outgoing mass with the other's incoming one, summed over the layers. An instance holds the same in integers, as the
//! [`Share`](super::Share)s of its vertices.

use std::ops::Add;

use super::Vertex;

/// The masses of a vertex in one layer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LayerMass {
    /// The number of the layer, which is below 2³¹.
    pub layer: u32,
    /// The outgoing mass, from zero up.
    pub outgoing: f64,
    /// The incoming one.
    pub incoming: f64,
}

impl LayerMass {
    /// Both masses, each under the number that it has as a group. The side opposite to `side` is `side ^ 1`.
    pub(crate) fn sides(self) -> [(u32, f64); 2] {
        [(2 * self.layer, self.outgoing), (2 * self.layer + 1, self.incoming)]
    }
}

/// The masses of all vertices in their layers. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layers {
    /// Those of `v` end at `ends[v]`.
    ends: Vec<usize>,
    masses: Vec<LayerMass>,
}

impl<Own: IntoIterator<Item = LayerMass>> FromIterator<Own> for Layers {
    /// Takes the masses of each vertex in turn, by ascending layer.
    fn from_iter<All: IntoIterator<Item = Own>>(vertices: All) -> Self {
        let mut layers = Self::default();
        for own in vertices {
            layers.masses.extend(own);
            layers.ends.push(layers.masses.len());
        }
        layers
    }
}

impl Layers {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The masses of a vertex, by ascending layer.
    pub fn of(&self, v: Vertex) -> &[LayerMass] {
        let end_before = |v: usize| v.checked_sub(1).and_then(|last| self.ends.get(last)).copied().unwrap_or(0);
        &self.masses[end_before(v as usize)..end_before(v as usize + 1)]
    }

    /// Those of each vertex in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[LayerMass]> {
        (0..self.ends.len() as Vertex).map(|v| self.of(v))
    }

    /// The [`LayerMass::sides`] of a vertex, ascending.
    pub(crate) fn sides(&self, v: Vertex) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        self.of(v).iter().flat_map(|mass| mass.sides())
    }

    /// Every mass on every side.
    pub(super) fn all(&self) -> impl Iterator<Item = f64> + '_ {
        self.masses.iter().flat_map(|mass| [mass.outgoing, mass.incoming])
    }

    /// The product of two vertices.
    pub(crate) fn product(&self, u: Vertex, v: Vertex) -> f64 {
        self.sum_over_sides(u, v, |a, b| a * b)
    }

    /// The same with another way to multiply two masses.
    pub(super) fn sum_over_sides<T: Default + Add<Output = T>>(
        &self,
        u: Vertex,
        v: Vertex,
        times: impl Fn(f64, f64) -> T,
    ) -> T {
        let (a, b) = (self.of(u), self.of(v));
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let in_both = few.iter().filter_map(|own| {
            let other = many[many.binary_search_by_key(&own.layer, |other| other.layer).ok()?];
            Some(times(own.outgoing, other.incoming) + times(own.incoming, other.outgoing))
        });
        in_both.fold(T::default(), T::add)
    }

    /// Those of some vertices.
    pub(crate) fn induced(&self, members: &[Vertex]) -> Self {
        members.iter().filter(|_| !self.is_empty()).map(|&v| self.of(v).iter().copied()).collect()
    }

    /// Whether they are those of so many vertices, with ascending layers and masses from zero up.
    pub(super) fn are_sound(&self, vertices: usize) -> bool {
        self.ends.len() == vertices
            && self.iter().all(|own| own.is_sorted_by(|a, b| a.layer < b.layer))
            && self.masses.iter().all(|own| own.layer < 1 << 31)
            && self.all().all(|mass| mass >= 0.0 && mass.is_finite())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.ends[..]) + size_of_val(&self.masses[..])
    }
}
