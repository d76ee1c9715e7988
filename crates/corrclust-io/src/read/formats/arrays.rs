//! Pairs that are already numbers in memory.

use corrclust::Pair;
use corrclust::parallel::GRAIN;

use super::sparse::{Entries, ids_of};
use crate::error::bail;
use crate::ids::{Batch, Collector, IdTypes, PENDING_PAIRS, PLAIN_NUMBERS, TWO_TABLES};
use crate::read::Listing;
use crate::{Error, Format, ReadOptions, Result, Scale};

/// Two columns of integer ids and perhaps one of weights, each of which may be spread through a wider array.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub left: &'a [i64],
    pub right: &'a [i64],
    /// How far apart the ids of consecutive pairs are.
    pub stride: usize,
    pub weights: Option<(&'a [f64], Scale)>,
}

impl Arrays<'_> {
    /// With a count, the ids are exactly `0..vertices`.
    pub fn pairs(self, vertices: Option<usize>, options: &ReadOptions) -> Result<Listing> {
        let scale = self.weights.map(|(_, scale)| scale);
        if let Some(count) = vertices.filter(|_| !options.two_tables) {
            let ids = ids_of([count; 2], 0, false)?;
            return Ok(Listing::of_vertices(
                Format::Arrays,
                ids,
                self.collect(Some([count; 2]), false, options)?.pairs,
                scale,
            ));
        }
        let types = if options.two_tables { IdTypes::integer().of_two_tables() } else { IdTypes::integer() };
        Listing::new(Format::Arrays, self.collect(None, options.two_tables, options)?, types, scale)
    }

    /// The same as the entries of a sparse matrix.
    pub fn entries(self, shape: [usize; 2], options: &ReadOptions) -> Result<Listing> {
        ids_of(shape, 0, shape[0] != shape[1])?;
        let (pairs, scale) = (self.collect(Some(shape), false, options)?.pairs, self.weights.map(|(_, scale)| scale));
        Entries { pairs, shape, scale }.listing(Format::Matrix, 0, options)
    }

    fn collect(self, counts: Option<[usize; 2]>, two_tables: bool, options: &ReadOptions) -> Result<Collector> {
        let rows = self.left.len().div_ceil(self.stride);
        if self.right.len().div_ceil(self.stride) != rows
            || self.weights.is_some_and(|(weights, _)| weights.len() != rows)
        {
            bail!("the arrays of ids and weights differ in length");
        }
        let mut collector = Collector::new(Some(rows), options);
        let parts = (0..rows).step_by(GRAIN).map(|first| first..rows.min(first + GRAIN));
        collector.extend(parts.map(|part| (part.len(), part)).collect(), |part, batch| {
            for first in part.clone().step_by(PENDING_PAIRS) {
                let run = first..part.end.min(first + PENDING_PAIRS);
                let ends = counts.map_or([PLAIN_NUMBERS; 2], |counts| counts.map(|count| count as u32));
                if !two_tables && self.push_plain(run.clone(), ends, batch)? {
                    continue;
                }
                for row in run {
                    self.push_row(row, counts, two_tables, batch)
                        .map_err(|error: Error| error.at_row(row as u64 + 1))?;
                }
            }
            Ok(())
        })?;
        Ok(collector)
    }

    /// Takes some rows at once if each id is its own key, below the end of its side, and each weight is usual.
    pub fn push_plain(self, rows: std::ops::Range<usize>, ends: [u32; 2], batch: &mut Batch) -> Result<bool> {
        let [left, right] = [self.left, self.right].map(|ids| rows.clone().map(move |row| ids[row * self.stride]));
        let weights = self.weights.map(|(weights, scale)| (&weights[rows.clone()], scale.usual_values()));
        let are_usual = weights
            .as_ref()
            .is_none_or(|(weights, usual)| weights.iter().fold(true, |all, weight| all & usual.contains(weight)));
        let most =
            left.clone().zip(right.clone()).fold([0; 2], |most, (u, v)| [most[0].max(u as u64), most[1].max(v as u64)]);
        if !are_usual || most[0] >= ends[0].into() || most[1] >= ends[1].into() {
            return Ok(false);
        }
        let ids = left.zip(right);
        match weights {
            Some((weights, _)) => {
                batch.push_all(ids.zip(weights).map(|((u, v), &weight)| Pair::new(u as u32, v as u32, weight)))?
            }
            None => batch.push_all(ids.map(|(u, v)| Pair::new(u as u32, v as u32, 1.0)))?,
        }
        Ok(true)
    }

    fn push_row(self, row: usize, counts: Option<[usize; 2]>, two_tables: bool, batch: &mut Batch) -> Result<()> {
        let mut key =
            |side: usize| match ([self.left, self.right][side][row * self.stride], counts.map(|counts| counts[side])) {
                (-1, Some(_)) => Err(Error::ambiguous("vertex -1 is out of range")
                    .advise("if it stands for \"no neighbour\"", "placeholders=none")),
                (id, Some(count)) if id as u64 >= count as u64 => {
                    bail!("vertex {id} is out of range: there are {count}")
                }
                (id, _) => batch.integer_key(two_tables.then(|| TWO_TABLES[side].as_bytes()), id),
            };
        let (u, v) = (key(0)?, key(1)?);
        batch.push(u, v, self.weights.map_or(Ok(1.0), |(weights, scale)| scale.check(weights[row]))?)
    }
}
