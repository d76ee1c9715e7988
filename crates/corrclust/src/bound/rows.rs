//! Inequalities laid out for the hot loop, each with its multiplier.
//!
//! The variables of a large sparse instance are cut into zones. Rows that stay within a zone are swept together, which
//! spares the cache, and zones are swept side by side.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x4, i32x4, prelude::*};

use super::inequality::{Inequalities, Shape};
use super::variables::Variables;
use crate::model::{Instance, Vertex};
use crate::parallel;
use crate::work::{Meter, Tuning, bytes_of};

const WIDTH: usize = 4;
/// The meter is asked once for this many rows.
const STRETCH: usize = 1 << 16;
/// Rows are sorted by length in batches of this many, so that the loops over them are predictable.
const BATCH: usize = 512;

/// Single precision holds every right-hand side up to this.
const EXACT_LIMIT: i64 = 1 << 24;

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
    /// Its least and its greatest variable.
    span: (u32, u32),
}

/// Some rows, the first variable of the zone that they lie within, and the values of the zone.
pub type Zone<'a, T> = (Range<usize>, usize, &'a mut [T]);

#[derive(Default)]
pub struct Rows {
    inequalities: Inequalities,
    /// Nothing outside may add, move or swap one: the sweeps index without checks by their zones and `variable_count`.
    rows: Vec<Row>,
    /// A row that no clustering keeps, if one has come up.
    contradiction: Option<(Shape, Vec<Vertex>)>,
    chunks: Vec<Chunk>,
    /// Every variable in `chunks` is below this.
    variable_count: usize,
    /// The first rows, by zone: how many lie within each. Rows that span zones follow.
    zones: Vec<usize>,
    zone_width: usize,
    terms: Vec<(u32, i32)>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The inequality of each row.
    pub fn inequalities(&self) -> &Inequalities {
        &self.inequalities
    }

    pub fn contradiction(&self) -> Option<(Shape, &[Vertex])> {
        self.contradiction.as_ref().map(|(shape, vertices)| (*shape, &vertices[..]))
    }

    pub fn scale_multipliers(&mut self, factor: f32) {
        self.rows.iter_mut().for_each(|row| row.multiplier *= factor);
    }

    pub fn term_count(&self) -> usize {
        WIDTH * self.chunks.len()
    }

    pub fn bytes(&self) -> usize {
        self.inequalities.bytes() + bytes_of(&self.rows) + bytes_of(&self.chunks)
    }

    /// What a row on so many vertices and with so many terms holds.
    pub fn bytes_for(vertices: usize, terms: usize) -> usize {
        size_of::<Row>() + 8 + size_of::<Vertex>() * vertices + size_of::<Chunk>() * terms / WIDTH
    }

    pub fn sweep_ticks(&self) -> usize {
        self.term_count() + 4 * self.rows.len()
    }

    /// The terms of the rows that have no multiplier.
    pub fn idle_term_count(&self) -> usize {
        self.rows.iter().filter(|row| row.multiplier == 0.0).map(|row| WIDTH * row.chunks as usize).sum()
    }

    /// The inequalities that have a multiplier, with it.
    pub fn tight(&self) -> impl Iterator<Item = (Shape, &[Vertex], f32)> {
        let all = self.inequalities.iter().zip(&self.rows);
        all.filter(|(_, row)| row.multiplier > 0.0).map(|((shape, vertices), row)| (shape, vertices, row.multiplier))
    }

    /// Adds a row, unless it can never be violated or its numbers are too large, and returns how many terms it has.
    pub fn push(
        &mut self,
        instance: &Instance,
        variables: &mut Variables,
        shape: Shape,
        vertices: &[Vertex],
        multiplier: f32,
        may_repeat: bool,
    ) -> usize {
        let (terms, mut constant) = (&mut self.terms, 0);
        terms.clear();
        let limit = shape.terms(instance, vertices, |u, v, coefficient| {
            if u == v {
                constant += coefficient;
            } else if let Some(j) = variables.of(instance, u, v) {
                terms.push((j, coefficient));
            }
        }) - i64::from(constant);
        if may_repeat {
            terms.sort_unstable_by_key(|term| term.0);
            terms.dedup_by(|term, kept| {
                kept.1 += if term.0 == kept.0 { term.1 } else { 0 };
                term.0 == kept.0
            });
            terms.retain(|term| term.1 != 0);
        }
        let add =
            |(least, most): (i64, i64), &(_, c): &(u32, i32)| (least + i64::from(c.min(0)), most + i64::from(c.max(0)));
        let (least, most) = terms.iter().fold((0, 0), add);
        if least > limit {
            self.contradiction = Some((shape, vertices.to_vec()));
        }
        let fits = || most - least <= i16::MAX.into() || terms.iter().all(|term| i16::try_from(term.1).is_ok());
        if !(least..most).contains(&limit) || limit.abs() > EXACT_LIMIT || !fits() {
            return 0;
        }
        let span = terms.iter().fold((u32::MAX, 0), |(least, most), &(j, _)| (j.min(least), j.max(most)));
        terms.resize(terms.len().next_multiple_of(WIDTH), (terms[0].0, 0));
        let (first, chunks) = (self.chunks.len() as u32, (terms.len() / WIDTH) as u32);
        self.chunks.extend(
            terms.as_chunks::<WIDTH>().0.iter().map(|terms| Chunk {
                variables: terms.map(|term| term.0),
                coefficients: terms.map(|term| term.1 as i16),
            }),
        );
        self.rows.push(Row { first, chunks, limit: limit as f32, multiplier, span });
        self.inequalities.push(shape, vertices.iter().copied());
        self.variable_count = self.variable_count.max(variables.len());
        WIDTH * chunks as usize
    }

    /// Drops those of the first `old` rows that have no multiplier, and shuffles the rest within runs of `run` rows.
    pub fn drop_idle_and_shuffle(&mut self, old: usize, run: usize, rng: &mut fastrand::Rng, meter: &Meter) {
        let zone_width = meter.tuning().zone_variables.max(self.variable_count.div_ceil(meter.tuning().most_zones));
        let zone_count = self.variable_count.div_ceil(zone_width);
        let mut zones = vec![Vec::new(); zone_count + 1];
        for (i, row) in self.rows.iter().enumerate().filter(|&(i, row)| i >= old || row.multiplier > 0.0) {
            let (first, last) = (row.span.0 as usize / zone_width, row.span.1 as usize / zone_width);
            zones[if first == last { first } else { zone_count }].push(i);
        }
        for zone in &mut zones {
            zone.chunks_mut(run).for_each(|run| rng.shuffle(run));
            zone.chunks_mut(BATCH).for_each(|batch| batch.sort_unstable_by_key(|&i| self.rows[i].chunks));
        }
        let mut kept = Self { variable_count: self.variable_count, zone_width, ..Self::default() };
        kept.zones = zones[..zone_count].iter().map(Vec::len).collect();
        kept.chunks.reserve_exact(zones.iter().flatten().map(|&i| self.rows[i].chunks as usize).sum());
        kept.rows.reserve_exact(zones.iter().map(Vec::len).sum());
        for (count, i) in zones.into_iter().flatten().enumerate() {
            if count % STRETCH == 0 {
                meter.spend((4 * self.term_count() / self.rows.len() + 40) * STRETCH.min(self.rows.len() - count));
                if meter.interrupted() {
                    return;
                }
            }
            let (row, (shape, vertices)) = (self.rows[i], self.inequalities.get(i));
            kept.rows.push(Row { first: kept.chunks.len() as u32, ..row });
            kept.chunks.extend_from_slice(self.chunks_of(&row));
            kept.inequalities.push(shape, vertices.iter().copied());
        }
        *self = Self { contradiction: self.contradiction.take(), ..kept };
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

    /// Cuts the variables' values into zones, each with the rows within it and its first variable. Also returns the
    /// rows that span zones.
    pub fn zones<'a, T>(&self, values: &'a mut [T]) -> (Vec<Zone<'a, T>>, Range<usize>) {
        let (width, mut end) = (self.zone_width.max(1), 0);
        let zones = self.zones.iter().zip(values.chunks_mut(width)).enumerate().map(|(zone, (&count, values))| {
            end += count;
            (end - count..end, zone * width, values)
        });
        (zones.collect(), end..self.rows.len())
    }

    /// One step of coordinate ascent on each multiplier. `z` is the point before it is clipped to `[0, 1]`.
    pub fn sweep(&mut self, z: &mut [f32], meter: &Meter) {
        if self.rows.is_empty() {
            return;
        }
        assert!(z.len() >= self.variable_count);
        let (ticks, count, (zones, _)) = (self.sweep_ticks(), self.rows.len(), self.zones(z));
        let (chunks, mut rest) = (&self.chunks, &mut self.rows[..]);
        let sweep_zone = |(rows, offset, z): (&mut [Row], usize, &mut [f32])| {
            for rows in rows.chunks_mut(STRETCH).take_while(|_| !meter.interrupted()) {
                dispatch!(Level::new(), simd => sweep(simd, rows, chunks, offset, z, meter.tuning()));
                meter.spend(ticks * rows.len() / count);
            }
        };
        let zones =
            zones.into_iter().filter_map(|(rows, first, z)| Some((rest.split_off_mut(..rows.len())?, first, z)));
        parallel::map(zones.collect(), ticks as u64, sweep_zone);
        sweep_zone((rest, 0, z));
    }
}

/// The step is Newton's, but counts as free all terms near enough to become so.
/// `z` begins at variable `offset` and covers the span of every row.
#[inline(always)]
fn sweep<S: Simd>(simd: S, rows: &mut [Row], chunks: &[Chunk], offset: usize, z: &mut [f32], tuning: &Tuning) {
    let zero = f32x4::splat(simd, 0.0);
    for row in rows {
        let chunks = &chunks[row.first as usize..][..row.chunks as usize];
        let (mut activity, mut curvature) = (zero, zero);
        for chunk in chunks {
            // SAFETY: the rows were sorted into zones by span, and `Rows::sweep` checked the length of `z`.
            let values = f32x4::from_fn(simd, |i| unsafe { *z.get_unchecked(chunk.variables[i] as usize - offset) });
            let coefficients: f32x4<S> = i32x4::from_fn(simd, |i| chunk.coefficients[i].into()).to_float();
            activity += coefficients * values.max(zero).min(1.0);
            curvature +=
                (values - 0.5).abs().simd_lt(0.5 + tuning.free_reach).select(coefficients * coefficients, zero);
        }
        let violation = activity.reduce_sum() - row.limit;
        let step = tuning.sweep_relaxation * violation
            / (curvature.reduce_sum() + 1.0 + tuning.sweep_caution * violation.abs());
        let step = if step > -row.multiplier { step } else { -row.multiplier };
        if step != 0.0 {
            row.multiplier += step;
            for chunk in chunks {
                let coefficients: f32x4<S> = i32x4::from_fn(simd, |i| chunk.coefficients[i].into()).to_float();
                for (j, change) in chunk.variables.into_iter().zip((coefficients * step).to_array()) {
                    // SAFETY: as above.
                    unsafe { *z.get_unchecked_mut(j as usize - offset) -= change };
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
