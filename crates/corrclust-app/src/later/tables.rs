//! The tables of a later run: the earlier clusters, and the records that were deleted or updated since.

use std::path::Path;

use corrclust_io::{
    Error, Ids, Listing, Records, Result, Table, column_names, column_types, quote, read_groups, read_list,
};

use super::names::holds_an_id;
use super::previous::Column;
use super::{Frozen, NONE, Previous};
use crate::{Dataset, Options};

/// The columns of a table of clusters.
const COLUMNS: [&str; 3] = ["source", "id", "cluster_id"];

/// The tables, read before the vertices are final.
pub(crate) struct EarlierTables {
    previous: Option<Records>,
    deleted: Records,
    updated: Records,
}

impl EarlierTables {
    /// Reads the tables. If the earlier clusters are frozen, their records become vertices.
    pub fn read(listing: &mut Listing, options: &Options) -> Result<Self> {
        let previous = options.previous.as_ref().map(|table| read_groups(table, &listing.ids)).transpose()?;
        previous.iter().filter(|_| options.freeze).try_for_each(|records| listing.add_records(records))?;
        let list =
            |table: &Option<Table>| table.as_ref().map_or(Ok(Records::default()), |it| read_list(it, &listing.ids));
        let tables = Self { previous, deleted: list(&options.deleted)?, updated: list(&options.updated)? };
        let mut unknown = tables.deleted().filter(|name| listing.ids.find(name).is_none());
        let note = unknown.next().map(|first| {
            format!("deleted ids that are not known: {}, the first of them {}", 1 + unknown.count(), quote(first))
        });
        listing.notes.extend(note);
        Ok(tables)
    }

    /// The names of the deleted records.
    pub fn deleted(&self) -> impl Iterator<Item = &str> + Clone {
        self.deleted.iter().map(|(name, _)| name)
    }

    /// The earlier clusters, and what is frozen of them before any label.
    pub fn bind(self, ids: &Ids, options: &Options) -> Result<(Option<Previous>, Option<Frozen>)> {
        if let Some((records, table)) = self.previous.as_ref().zip(options.previous.as_ref())
            && records.iter().next().is_none()
            && !ids.is_empty()
        {
            return Err(table.fault(Error::new("there are no earlier clusters here, so every name would be lost")));
        }
        self.bind_any(ids, options)
    }

    /// The same for a part of a job, whose records may all be new. The updated ones come as a table of groups.
    pub fn bind_part(ids: &Ids, options: &Options) -> Result<(Option<Previous>, Option<Frozen>)> {
        let read = |table: &Option<Table>| table.as_ref().map(|table| read_groups(table, ids)).transpose();
        let (previous, updated) = (read(&options.previous)?, read(&options.updated)?.unwrap_or_default());
        Self { previous, deleted: Records::default(), updated }.bind_any(ids, options)
    }

    fn bind_any(self, ids: &Ids, options: &Options) -> Result<(Option<Previous>, Option<Frozen>)> {
        let Some((records, table)) = self.previous.zip(options.previous.as_ref()) else { return Ok((None, None)) };
        let mut previous = Previous::new(&records, ids)?;
        previous.is_renamed = options.opaque_names && records.iter().any(|(id, name)| holds_an_id(name, id, ids));
        let fields = column_types(table)?.into_iter().filter(|field| COLUMNS.contains(&field.name().as_str()));
        previous.columns = fields.map(|field| Column::new(&field)).collect();
        if !options.freeze {
            return Ok((Some(previous), None));
        }
        let mut frozen = Frozen { clusters: previous.clusters.clone(), updated: 0, revised: 0 };
        for (row, (name, _)) in self.updated.iter().enumerate() {
            let Some(v) = ids.find(name) else {
                let error = match self.deleted.iter().any(|(gone, _)| gone == name) {
                    true => {
                        Error::new(format_args!("{} is both deleted and updated; keep it in one list", quote(name)))
                    }
                    false => {
                        Error::new(format_args!("{} is neither in the earlier clusters nor in the input", quote(name)))
                            .advise("if it is a new record in no pair", "vertices")
                    }
                };
                return Err(self.updated.fault(row, error));
            };
            frozen.updated += usize::from(std::mem::replace(&mut frozen.clusters[v as usize], NONE) != NONE);
        }
        Ok((Some(previous), Some(frozen)))
    }
}

impl Dataset {
    /// Refuses to let the clusters replace the file of the earlier ones, if that would lose what it holds.
    pub fn check_replacing(&self, earlier: &Path) -> Result<()> {
        let refuse = |cause: String| Err(Error::new(cause).in_file(earlier).advise("for another file", "output"));
        let names = column_names(&Table::File(earlier.into()), &self.ids)?;
        if names.len() > 2 + usize::from(self.ids.has_sources()) {
            let names: Vec<_> = names.iter().map(quote).collect();
            return refuse(format!("replacing this file would lose some of its columns: {}", names.join(", ")));
        }
        let Some(previous) = self.binding.previous.as_ref().filter(|_| self.binding.frozen().is_none()) else {
            return Ok(());
        };
        let (gone, all) = (previous.gone, previous.sizes.iter().sum::<u32>() as usize);
        if 2 * gone > all {
            let cause =
                format!("replacing this file would lose {gone} of its {all} records, which are not in the input");
            return refuse(cause).map_err(|error| error.advise("to keep them", "freeze"));
        }
        Ok(())
    }
}
