//! Inequalities laid out for the hot loop, each with its multiplier.

use multiversion::multiversion;

use super::inequality::{Inequalities, Shape};
use super::variables::{PADDING, Variables};
use crate::model::{Instance, Vertex};
use crate::work::knob;

const WIDTH: usize = 4;

/// Terms in the width of a vector register.
#[derive(Clone, Copy)]
struct Chunk {
    variables: [u32; WIDTH],
    coefficients: [i16; WIDTH],
}

#[derive(Clone, Copy)]
pub struct Row {
    first: u32,
    chunks: u32,
    pub limit: f32,
    /// The multiplier, in units of the step size.
    pub multiplier: f32,
    /// How many rounds in a row ended with no multiplier.
    idle: u32,
}

#[derive(Default)]
pub struct Rows {
    pub inequalities: Inequalities,
    pub rows: Vec<Row>,
    chunks: Vec<Chunk>,
    /// Every variable in `chunks` is below this.
    variable_count: usize,
    terms: Vec<(u32, i32)>,
}

impl Rows {
    pub fn term_count(&self) -> usize {
        WIDTH * self.chunks.len()
    }

    /// Adds a row, unless it can never be violated.
    pub fn push(
        &mut self,
        instance: &Instance,
        variables: &mut Variables,
        shape: Shape,
        vertices: &[Vertex],
        multiplier: f32,
        may_repeat: bool,
    ) {
        let (terms, mut constant) = (&mut self.terms, 0);
        terms.clear();
        let limit = shape.terms(vertices, |u, v, coefficient| {
            if u == v {
                constant += coefficient;
            } else if let Some(j) = variables.of(instance, u, v) {
                terms.push((j, coefficient));
            }
        }) - constant;
        if may_repeat {
            terms.sort_unstable_by_key(|term| term.0);
            terms.dedup_by(|term, kept| {
                kept.1 += if term.0 == kept.0 { term.1 } else { 0 };
                term.0 == kept.0
            });
            terms.retain(|term| term.1 != 0);
        }
        if terms.iter().map(|term| term.1.max(0)).sum::<i32>() <= limit || terms.is_empty() {
            return;
        }
        let padding = (self.rows.len() % PADDING) as u32;
        terms.resize(terms.len().next_multiple_of(WIDTH), (padding, 0));
        let (first, chunks) = (self.chunks.len() as u32, (terms.len() / WIDTH) as u32);
        self.chunks.extend(terms.as_chunks::<WIDTH>().0.iter().map(|terms| Chunk {
            variables: terms.map(|term| term.0),
            coefficients: terms.map(|term| i16::try_from(term.1).expect("inequalities are short")),
        }));
        self.rows.push(Row { first, chunks, limit: limit as f32, multiplier, idle: 0 });
        self.inequalities.push(shape, vertices.iter().copied());
        self.variable_count = self.variable_count.max(variables.len());
    }

    /// Drops the rows that have long been idle, and shuffles the rest.
    pub fn weed(&mut self, rng: &mut fastrand::Rng) {
        let patience = knob("idle", 1.0) as u32;
        let mut order: Vec<usize> = (0..self.rows.len()).filter(|&i| self.rows[i].idle < patience).collect();
        rng.shuffle(&mut order);
        // Rows of one length stand together, so that the loops over them are predictable.
        for window in order.chunks_mut(knob("window", 512.0) as usize) {
            window.sort_unstable_by_key(|&i| self.rows[i].chunks);
        }
        let mut kept = Self { variable_count: self.variable_count, ..Self::default() };
        kept.chunks.reserve(self.chunks.len());
        kept.rows.reserve(self.rows.len());
        for i in order {
            let (row, (shape, vertices)) = (self.rows[i], self.inequalities.get(i));
            kept.rows.push(Row { first: kept.chunks.len() as u32, ..row });
            kept.chunks.extend_from_slice(self.chunks_of(&row));
            kept.inequalities.push(shape, vertices.iter().copied());
        }
        *self = kept;
    }

    pub fn age(&mut self) {
        for row in &mut self.rows {
            row.idle = if row.multiplier > 0.0 { 0 } else { row.idle + 1 };
        }
    }

    fn chunks_of(&self, row: &Row) -> &[Chunk] {
        &self.chunks[row.first as usize..][..row.chunks as usize]
    }

    /// The variables and coefficients of a row, padding included.
    #[inline]
    pub fn terms(&self, row: &Row) -> impl Iterator<Item = (usize, i16)> {
        self.chunks_of(row)
            .iter()
            .flat_map(|chunk| (0..WIDTH).map(|i| (chunk.variables[i] as usize, chunk.coefficients[i])))
    }

    /// One step of coordinate ascent on each multiplier. `z` is the point before it is clipped to `[0, 1]`.
    pub fn sweep(&mut self, z: &mut [f32]) {
        assert!(z.len() >= self.variable_count);
        sweep(&mut self.rows, &self.chunks, z);
    }
}

/// The step is Newton's, but counts as free all terms near enough to become so.
#[multiversion(targets("x86_64+avx2+fma", "x86_64+sse4.1"))]
fn sweep(rows: &mut [Row], chunks: &[Chunk], z: &mut [f32]) {
    let (omega, reach, floor) = (knob("omega", 1.3) as f32, 0.5 + knob("reach", 0.1) as f32, knob("floor", 1.0) as f32);
    for row in rows {
        let chunks = &chunks[row.first as usize..][..row.chunks as usize];
        let (mut activity, mut curvature) = ([0.0; WIDTH], [0.0; WIDTH]);
        for chunk in chunks {
            // SAFETY: `Rows::sweep` checked that `z` covers every variable.
            let values = chunk.variables.map(|j| unsafe { *z.get_unchecked(j as usize) });
            let coefficients = chunk.coefficients.map(f32::from);
            for i in 0..WIDTH {
                activity[i] += coefficients[i] * clip(values[i]);
                curvature[i] += if (values[i] - 0.5).abs() < reach { coefficients[i] * coefficients[i] } else { 0.0 };
            }
        }
        let total = |lanes: [f32; WIDTH]| (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
        let step = omega * (total(activity) - row.limit) / (total(curvature) + floor);
        let step = if step > -row.multiplier { step } else { -row.multiplier };
        if step != 0.0 {
            row.multiplier += step;
            for chunk in chunks {
                let changes = chunk.coefficients.map(|coefficient| step * f32::from(coefficient));
                for (j, change) in chunk.variables.into_iter().zip(changes) {
                    // SAFETY: as above.
                    unsafe { *z.get_unchecked_mut(j as usize) -= change };
                }
            }
        }
    }
}

/// `clamp(0, 1)` in two instructions.
#[inline(always)]
pub fn clip(z: f32) -> f32 {
    let z = if z > 0.0 { z } else { 0.0 };
    if z < 1.0 { z } else { 1.0 }
}
