//! The features and the shape of an instance, by which techniques are chosen.

use std::cell::OnceCell;

use super::Technique;
use crate::model::{Features, Instance, Weight, has_close_neighbours};
use crate::work::{Meter, Tuning};

/// The weights of an instance with more vertices are judged by about this many rows.
const SAMPLED_ROWS: usize = 1 << 14;

/// What is known of an instance. A measure that takes a pass over it is taken once, when it is first wanted.
pub struct Profile<'a> {
    pub instance: &'a Instance,
    pub tuning: &'a Tuning,
    features: Features,
    has_communities: OnceCell<bool>,
    has_light_unlisted_pairs: OnceCell<bool>,
    is_signed: OnceCell<bool>,
}

impl<'a> Profile<'a> {
    pub fn of(instance: &'a Instance, meter: &Meter<'a>) -> Self {
        let (has_communities, has_light_unlisted_pairs, is_signed) = Default::default();
        let (tuning, features) = (meter.tuning(), instance.features());
        Self { instance, tuning, features, has_communities, has_light_unlisted_pairs, is_signed }
    }

    /// Whether a technique is switched on, supports the instance and suits it.
    pub fn uses(&self, technique: Technique) -> bool {
        self.tuning.is_on(technique) && technique.supports(self.features) && technique.suits(self)
    }

    /// Whether the instance has any of these features.
    pub fn has(&self, features: Features) -> bool {
        self.features.intersects(features)
    }

    /// Whether it is so large that a pass over it should use all threads.
    pub fn is_huge(&self) -> bool {
        self.instance.size() >= self.tuning.propagation_size
    }

    /// Whether it is a multicut with varied weights, whose neighbours have close numbers.
    pub fn is_like_an_image(&self) -> bool {
        let targets = self.instance.rows(self.instance.vertices()).0;
        !self.has_unlisted_weight()
            && self.has_varied_weights()
            && has_close_neighbours(self.instance.offsets(), targets)
    }

    /// Whether most pairs are listed, which is far more than [`Instance::is_dense`] asks.
    pub fn is_nearly_complete(&self) -> bool {
        self.instance.density() > self.tuning.complete_density
    }

    /// Whether it is sparse, and large enough that a relaxation would be slow to begin.
    pub fn is_large_and_sparse(&self) -> bool {
        self.instance.size() >= self.tuning.packed_size && !self.instance.is_dense()
    }

    pub fn pairs_per_vertex(&self) -> f64 {
        self.instance.pair_count() as f64 / self.instance.vertex_count() as f64
    }

    pub fn has_unlisted_weight(&self) -> bool {
        self.instance.unlisted() != 0
    }

    /// Whether unlisted pairs weigh something, but in all not far more than the positive ones. Clusters then grow large
    /// and sparse until their masses stop them, as the communities of a network do.
    pub fn has_communities(&self) -> bool {
        *self.has_communities.get_or_init(|| {
            let instance = self.instance;
            self.has_unlisted_weight()
                && !instance.is_dense()
                && -instance.unlisted() as f64 * instance.masses().rough_products()
                    < self.tuning.community_ratio * instance.singleton_cost() as f64
        })
    }

    /// Whether it has communities, and is far too large for their bound to come near.
    pub fn is_large_network(&self) -> bool {
        self.instance.size() > self.tuning.network_size && self.has_communities() && self.has_light_unlisted_pairs()
    }

    /// Whether a mass in each group for each vertex would take little room beside the rows.
    pub fn has_few_groups(&self) -> bool {
        let width = self.instance.masses().vector_width();
        width <= self.tuning.most_vector_masses
            && 8 * width * self.instance.vertex_count() <= self.instance.bytes().max(1 << 20)
    }

    /// Whether most of the positive weight lies on pairs that are worth several unlisted ones. A cycle through an
    /// unlisted pair then takes little from its other pairs.
    pub fn has_light_unlisted_pairs(&self) -> bool {
        *self.has_light_unlisted_pairs.get_or_init(|| {
            let signed = |(u, v, weight): (_, _, Weight)| {
                let unlisted = self.instance.weight_if_unlisted(u, v) as f64;
                if weight as f64 > -self.tuning.light_unlisted_ratio * unlisted { weight } else { -weight }
            };
            let sample = self.instance.vertices().step_by(self.instance.vertex_count() / SAMPLED_ROWS + 1);
            let pairs = sample.flat_map(|u| self.instance.neighbours(u).map(move |(v, weight)| (u, v, weight)));
            let positive = pairs.filter(|pair| pair.2 > 0);
            self.has_unlisted_weight() && positive.map(signed).sum::<Weight>() > 0
        })
    }

    /// Whether many listed pairs weigh less than they would unlisted. Contraction makes negative pairs, but not those.
    pub fn is_signed(&self) -> bool {
        *self.is_signed.get_or_init(|| {
            let excesses = self.instance.rows(self.instance.vertices()).1;
            let repelling = excesses.iter().filter(|&&excess| excess < 0).count() / 2;
            repelling as f64 > self.tuning.signed_share * self.instance.pair_count() as f64
        })
    }

    /// Whether it means anything to take the heaviest pair first, judging by a sample.
    pub fn has_varied_weights(&self) -> bool {
        let rows = self.instance.vertices().step_by(self.instance.vertex_count() / 256 + 1);
        let sample: Vec<Weight> =
            rows.flat_map(|v| self.instance.neighbours(v).take(8)).map(|(_, w)| w).filter(|&w| w > 0).collect();
        let lightest = sample.iter().min();
        2 * sample.iter().filter(|&w| Some(w) == lightest).count() < sample.len()
    }
}
