//! The degrees of a network that has directions or layers, and the null model of its modularity.

use super::{Network, NullModel, checked_total};
use crate::Error;
use crate::model::{LayerMass, Layers, MAX_TOTAL_WEIGHT, MemberLists, Pair, Repeats, Vertex};

/// What is left of directions and layers once all edges have been added up.
pub(super) struct Arcs {
    vertices: usize,
    /// The degrees of each vertex in each layer where it has any, by ascending layer. An undirected edge counts as an
    /// arc in each direction.
    degrees: Vec<(Vertex, LayerMass)>,
    /// The weight of the arcs of each layer that has any.
    totals: Vec<f64>,
    arcs_per_edge: f64,
    /// How many listings repeated an earlier one in the same direction and layer.
    pub repeats: usize,
}

impl Network {
    /// Combines the repeats of each direction and layer. The edges that remain are to be added up.
    pub(super) fn combine_arcs(&mut self) -> Arcs {
        let ends = |Pair { u, v, .. }| if self.is_directed { (u, v) } else { (u.min(v), u.max(v)) };
        let layer_of = |index: usize| self.layers.get(index).copied().unwrap_or(0);
        let listed = std::mem::take(&mut self.edges).into_iter().enumerate();
        let mut listed: Vec<_> = listed.map(|(index, edge)| (layer_of(index), ends(edge), edge.weight)).collect();
        // Sums in this order do not depend on that of the input, and a symmetric network has equal degrees.
        listed.sort_unstable_by_key(|&(layer, (u, v), _)| (layer, u64::from(u) << 32 | u64::from(v)));

        let arcs_per_edge = if self.is_directed { 1.0 } else { 2.0 };
        let mut arcs =
            Arcs { vertices: self.vertices, degrees: Vec::new(), totals: Vec::new(), arcs_per_edge, repeats: 0 };
        let (mut sums, mut weights) = (vec![[0.0; 2]; self.vertices], Vec::new());
        for layer in listed.chunk_by(|a, b| a.0 == b.0) {
            let first = self.edges.len();
            for same in layer.chunk_by(|a, b| a.1 == b.1) {
                weights.clear();
                weights.extend(same.iter().map(|listing| listing.2));
                self.edges.push(Pair::new(same[0].1.0, same[0].1.1, self.repeats.combine(&mut weights)));
            }
            arcs.add_layer(&self.edges[first..], &mut sums);
        }
        (arcs.repeats, self.repeats) = (listed.len() - self.edges.len(), Repeats::Sum);
        arcs
    }
}

impl Arcs {
    /// `sums` is scratch for the out-degree and in-degree of each vertex, all 0 between calls.
    fn add_layer(&mut self, edges: &[Pair], sums: &mut [[f64; 2]]) {
        let (layer, mut total) = (self.totals.len() as u32, 0.0);
        for &Pair { u, v, weight } in edges {
            sums[u as usize][0] += weight;
            sums[v as usize][1] += weight;
            total += self.arcs_per_edge * weight;
        }
        for v in edges.iter().flat_map(|edge| [edge.u, edge.v]) {
            let [outgoing, incoming] = match std::mem::take(&mut sums[v as usize]) {
                [0.0, 0.0] => continue,
                [outgoing, incoming] if self.arcs_per_edge == 2.0 => [outgoing + incoming; 2],
                directed => directed,
            };
            self.degrees.push((v, LayerMass { layer, outgoing, incoming }));
        }
        self.totals.extend((total > 0.0).then_some(total));
    }

    /// With `m` the weight of all arcs and `m(l)` that in a layer, an arc from `u` to `v` adds its weight over `m` to
    /// the modularity, and the pair takes off `resolution * out(u) * in(v) / m(l) / m` in each layer. The masses are the
    /// degrees times the root of `m(heaviest) / m(l)`, so that all layers share one factor.
    pub fn modularity(
        self,
        loops: &[(usize, f64)],
        (numerator, denominator): (f64, f64),
        is_whole: bool,
    ) -> Result<NullModel, Error> {
        let (total, heaviest) =
            (checked_total(self.totals.iter().sum())?, self.totals.iter().copied().fold(0.0, f64::max));
        let factors: Vec<f64> = self.totals.iter().map(|own| (heaviest / own).sqrt()).collect();
        let all_masses = 2.0 * self.totals.iter().zip(&factors).map(|(own, factor)| own * factor).sum::<f64>();
        // Modularity does not depend on the scale of the weights. Unless they can stay whole, make the mean mass 1.
        let fits = (numerator + denominator) * all_masses * all_masses < MAX_TOTAL_WEIGHT as f64 / 2.0;
        let unit = if is_whole && fits { 1.0 } else { all_masses / self.vertices as f64 };
        let mass = |&index: &u32| {
            let LayerMass { layer, outgoing, incoming } = self.degrees[index as usize].1;
            let [outgoing, incoming] = [outgoing, incoming].map(|degree| degree / unit * factors[layer as usize]);
            LayerMass { layer, outgoing, incoming }
        };
        let owners: Vec<Vertex> = self.degrees.iter().map(|degree| degree.0).collect();
        let layers: Layers = MemberLists::new(&owners, self.vertices).iter().map(|own| own.iter().map(mass)).collect();

        let with_itself: f64 = layers.iter().flatten().map(|own| own.outgoing * own.incoming).sum();
        let per_arc = denominator * heaviest / unit / unit;
        let (per_edge, divisor) = (self.arcs_per_edge * per_arc, per_arc * total);
        let constant = per_edge * loops.iter().map(|&(_, weight)| weight).sum::<f64>() - numerator * with_itself;
        // Where as much enters each vertex as leaves it, one mass will do, and every technique applies.
        if self.totals.len() == 1 && layers.iter().flatten().all(|own| own.outgoing == own.incoming) {
            let masses = layers.iter().map(|own| own.first().map_or(0.0, |own| own.outgoing)).collect();
            let (per_product, layers) = (2.0 * numerator, Layers::default());
            return Ok(NullModel { per_edge, per_product, masses, layers, constant, divisor });
        }
        Ok(NullModel { per_edge, per_product: numerator, masses: Vec::new(), layers, constant, divisor })
    }
}
