//! What a task needs that sees only a part of a job, as those of Spark do.

use std::sync::Arc;

use corrclust_io::{Error, Ids, Input, Result, Scale, Table, read_links, unguarded_cell};

pub use crate::context::outlier_fence;
use crate::context::undiscounted;
pub use crate::later::Digest;
use crate::later::EarlierTables;
use crate::linkage::BITS_OF_A_MEAN_WEIGHT;
use crate::{Dataset, Options};

/// The names of the two records in each row of a table of labels, and its answer if it has one.
pub fn read_answers(table: &Table, ids: &Ids) -> Result<Vec<(String, String, Option<bool>)>> {
    let links = read_links(table, ids)?;
    if links.verdicts().is_none() && links.iter().next().is_some() {
        return Err(Error::ambiguous("the labels need a column \"match\", with 1, 0 or nothing for each pair"));
    }
    let row = |([left, right], &verdict): ([&str; 2], _)| {
        (unguarded_cell(left).into(), unguarded_cell(right).into(), verdict)
    };
    Ok(links.iter().zip(links.verdicts().unwrap_or_default()).map(row).collect())
}

/// Reads some records of a later run with the earlier clusters that they were in, for their names and changes alone.
/// `updated` is a table of groups here. `whole` is the digest of all parts, once that is known.
pub fn read_for_names(input: Input, options: &Options, whole: Option<Digest>) -> Result<Dataset> {
    let mut dataset = crate::read(input, &Options { previous: None, updated: None, freeze: false, ..options.clone() })?;
    let (mut previous, frozen) = EarlierTables::bind_part(&dataset.ids, options)?;
    if let Some((previous, whole)) = previous.as_mut().zip(whole) {
        previous.is_renamed = whole.is_renamed();
    }
    let binding = Arc::get_mut(&mut dataset.binding).expect("the dataset has just been made");
    (binding.previous, binding.frozen, binding.whole) = (previous, frozen, whole);
    Ok(dataset)
}

impl Dataset {
    /// What new names depend on, as far as it lies in these records.
    pub fn digest(&self) -> Digest {
        Digest::of(self.binding.previous.as_ref(), &self.ids)
    }

    /// The bits that a review takes a weight of 1 for, and one of -1, if the weights have this mean size.
    pub fn bits_of_weights(&self, mean: f64) -> [f64; 2] {
        [1.0, -1.0].map(|weight| match self.reading.scale {
            _ if self.reading.context.is_some() => undiscounted(weight),
            Some(Scale::Probability | Scale::LogOdds | Scale::Boundary) => weight,
            _ => BITS_OF_A_MEAN_WEIGHT * weight / mean,
        })
    }
}
