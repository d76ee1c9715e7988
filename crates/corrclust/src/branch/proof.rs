//! Writing the steps of a certificate; `docs/certificates.md` gives the format.

use std::collections::BTreeSet;

use crate::bound::{Forest, Packing, Relaxation, Shape};
use crate::model::{INFEASIBLE, Problem, Vertex, Weight};

const MAGIC: &[u8] = b"corrclust certificate\n";
const VERSION: u64 = 4;
/// A multiplier that lifts the bound above every cost, on a row that no clustering keeps.
const OVERWHELMING: i64 = 2 * INFEASIBLE;

#[derive(Clone, Copy)]
pub enum Step {
    End = 0,
    Bound = 1,
    Fix = 2,
    Branch = 3,
    Split = 4,
    Forest = 5,
}

#[derive(Clone, Default)]
pub struct Proof(pub Vec<u8>);

impl Proof {
    /// The start of a certificate that claims `bound` for a problem.
    pub fn header(problem: &Problem, bound: Weight) -> Self {
        let mut proof = Self(MAGIC.to_vec());
        let cap = problem.units().cap.map_or(0, f64::to_bits);
        [VERSION, cap, problem.units().by_component.into(), fingerprint(problem), bound as u64]
            .into_iter()
            .for_each(|number| proof.number(number));
        proof
    }

    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn step(&mut self, step: Step) {
        self.0.push(step as u8);
    }

    pub fn append(&mut self, other: &Proof) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn bound(&mut self, relaxation: &Relaxation) {
        self.step(Step::Bound);
        self.number(relaxation.dual().shift.into());
        self.rows(relaxation.support());
        let grams = &relaxation.dual().grams;
        // There are no stars.
        self.numbers([0, grams.len() as u64]);
        for gram in grams {
            self.ascending(gram.members.iter().copied());
            for (exponent, entries) in gram.vectors() {
                self.numbers([exponent.into(), entries.len() as u64]);
                self.numbers(entries.iter().map(|&entry| u64::from((entry << 1 ^ entry >> 15) as u16)));
            }
        }
        self.limit_rows(relaxation.support());
    }

    /// A Bound step with one row for a limit, which no clustering keeps.
    pub fn contradiction(&mut self, shape: Shape, vertices: &[Vertex]) {
        self.step(Step::Bound);
        // The shift, and no other rows, stars or blocks.
        self.numbers([0; 4]);
        self.limit_rows([(shape, vertices, OVERWHELMING)].into_iter());
    }

    /// A Bound step with rows and weighted stars, and no blocks.
    pub fn packing(&mut self, packing: &Packing) {
        self.step(Step::Bound);
        self.number(packing.shift.into());
        self.rows(packing.rows.iter().zip(&packing.multipliers).map(|((shape, vertices), &y)| (shape, vertices, y)));
        self.number(packing.stars.len() as u64);
        for star in &packing.stars {
            self.numbers([star.is_wide.into(), star.centre.into(), star.level as u64]);
            self.ascending(star.leaves.iter().map(|leaf| leaf.0));
            self.numbers(star.leaves.iter().map(|leaf| leaf.1 as u64));
        }
        // No blocks, and no rows for limits.
        self.numbers([0; 2]);
    }

    fn rows<'a>(&mut self, rows: impl Iterator<Item = (Shape, &'a [Vertex], i64)>) {
        self.list(rows, |shape| match shape {
            Shape::Cycle => Some(0),
            Shape::Partition { centres } => Some(centres.into()),
            _ => None,
        });
    }

    fn limit_rows<'a>(&mut self, rows: impl Iterator<Item = (Shape, &'a [Vertex], i64)>) {
        let kinds = [Shape::Capacity, Shape::Tree, Shape::Demand, Shape::Clique, Shape::OddCycle, Shape::Cardinality];
        self.list(rows, |shape| kinds.iter().position(|&kind| kind == shape).map(|kind| kind as u64));
    }

    /// The rows whose shapes have a number in this list.
    fn list<'a>(
        &mut self,
        rows: impl Iterator<Item = (Shape, &'a [Vertex], i64)>,
        number: impl Fn(Shape) -> Option<u64>,
    ) {
        for (shape, vertices, multiplier) in rows {
            let Some(shape) = number(shape) else { continue };
            self.numbers([multiplier as u64, shape, vertices.len() as u64]);
            self.numbers(vertices.iter().map(|&v| v.into()));
        }
        self.number(0);
    }

    pub fn forest(&mut self, forest: &Forest) {
        self.step(Step::Forest);
        self.pairs(&forest.links);
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) {
        numbers.into_iter().for_each(|number| self.number(number));
    }

    /// How many vertices there are, and how many are skipped before each.
    fn ascending(&mut self, vertices: impl ExactSizeIterator<Item = Vertex>) {
        self.number(vertices.len() as u64);
        self.numbers(vertices.scan(0, |next, v| Some(u64::from(v - std::mem::replace(next, v + 1)))));
    }

    fn pairs(&mut self, pairs: &[(Vertex, Vertex)]) {
        self.number(pairs.len() as u64);
        pairs.iter().for_each(|&pair| self.pair(pair));
    }

    pub fn fix(&mut self, cutoff: Weight, together: &[(Vertex, Vertex)], apart: &[(Vertex, Vertex)]) {
        self.step(Step::Fix);
        self.number(cutoff as u64);
        self.pairs(together);
        self.pairs(apart);
    }

    pub fn branch(&mut self, pair: (Vertex, Vertex)) {
        self.step(Step::Branch);
        self.pair(pair);
    }

    fn pair(&mut self, (u, v): (Vertex, Vertex)) {
        self.number(u.into());
        self.number(v.into());
    }
}

/// A hash of the weights, their scale and the rules but for the limits. The order in which rules were given plays no
/// part.
fn fingerprint(problem: &Problem) -> u64 {
    let (instance, rules) = (problem.instance(), problem.rules());
    let key = |u: Vertex, v: Vertex| u64::from(u.min(v)) << 32 | u64::from(u.max(v));
    let links = |links: &[(Vertex, Vertex)]| {
        let keys: BTreeSet<_> = links.iter().map(|&(u, v)| key(u, v)).collect();
        [keys.len() as u64].into_iter().chain(keys)
    };
    let distinct: BTreeSet<BTreeSet<_>> =
        rules.all_distinct.iter().map(|group| group.iter().copied().collect()).collect();
    let distinct = distinct.iter().flat_map(|group| [1 << 40].into_iter().chain(group.iter().map(|&v| u64::from(v))));
    let is_layered = !problem.layers().is_empty();
    let layers = instance.vertices().take_while(|_| is_layered).flat_map(|v| {
        let own = instance.layers_of(v);
        let words = |(layer, outgoing, incoming): (u32, u32, u32)| {
            [layer.into(), u64::from(outgoing) << 32 | u64::from(incoming)]
        };
        [1 << 35 | own.len() as u64].into_iter().chain(own.into_iter().flat_map(words))
    });
    let has_masses = !is_layered && instance.vertices().any(|v| instance.mass(v) != 1);
    let masses = instance.vertices().take_while(|_| has_masses).map(|v| instance.mass(v));
    let group = |v| instance.shares(v).first().map_or(Problem::NO_GROUP, |share| share.group);
    let groups = instance.vertices().take_while(|_| instance.has_groups() && !is_layered).map(group);
    let (vertices, pairs) = (instance.vertex_count() as u64, instance.pair_count() as u64);
    [vertices, instance.unlisted() as u64, problem.to_real(1).to_bits(), pairs]
        .into_iter()
        .chain(instance.pairs().flat_map(|(u, v, w)| [key(u, v), w as u64]))
        .chain(links(&rules.must_link))
        .chain(links(&rules.cannot_link))
        .chain(rules.sources.iter().map(|&source| u64::from(source) + 1))
        .chain(distinct)
        .chain(masses.map(|mass| 1 << 33 | u64::from(mass)))
        .chain(groups.map(|group| 1 << 34 | u64::from(group)))
        .chain(layers)
        .fold(0, |hash: u64, word| (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}
