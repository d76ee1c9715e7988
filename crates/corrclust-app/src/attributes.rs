//! What the options say of single vertices: their masses and fuzzy groups.

use corrclust::{Problem, Vertex};
use corrclust_io::{Error, Ids, Listing, Records, Result, Vertices, quote, read_groups, read_masses, read_vertices};
use hashbrown::HashMap;

use crate::Options;

/// The tables of masses and groups, read before the vertices are final.
pub(crate) struct AttributeTables {
    /// Those that came with the vertices, and those of their own option. Where both have a record, they must agree.
    masses: Vec<Records>,
    groups: Option<Records>,
}

/// A mass and a group for each vertex. Either list may be empty.
pub(crate) struct Attributes {
    pub masses: Vec<f64>,
    pub groups: Vec<u32>,
}

impl AttributeTables {
    /// Reads the tables of vertices, masses and groups, and makes vertices of their records.
    pub fn read(listing: &mut Listing, options: &Options) -> Result<Self> {
        let mut masses = Vec::new();
        if let Some(table) = &options.vertices {
            match read_vertices(table, listing)? {
                Vertices::BesideMasses(_) if options.masses.is_none() => {
                    let cause = "the column \"mass\" may only describe the records; if it does, rename it";
                    let error = Error::ambiguous(cause).advise("if it weighs their unlisted pairs", "masses");
                    return Err(table.fault(error));
                }
                Vertices::Plain(records) | Vertices::BesideMasses(records) => listing.add_records(&records)?,
                Vertices::WithMasses(records) => masses.push(records),
            }
        }
        masses.extend(options.masses.as_ref().map(|table| read_masses(table, &listing.ids)).transpose()?);
        masses.iter().try_for_each(|records| listing.add_records(records))?;
        let groups = options.groups.as_ref().map(|table| read_groups(table, &listing.ids)).transpose()?;
        groups.iter().try_for_each(|records| listing.add_records(records))?;
        Ok(Self { masses, groups })
    }

    /// The values by vertex. If `is_bipartite`, the two sources are the groups. The input may have masses of its own.
    pub fn attributes(&self, ids: &Ids, is_bipartite: bool, own_masses: Vec<f64>) -> Result<Attributes> {
        let mut numbers = HashMap::new();
        let mut number = |name: &str| {
            let next = numbers.len() as u32;
            *numbers.entry_ref(name).or_insert(next)
        };
        let groups = match &self.groups {
            Some(records) => {
                let group = |name: &str| Ok(if name.is_empty() { Problem::NO_GROUP } else { number(name) });
                let groups = by_vertex([records], ids, "groups", group)?;
                groups.into_iter().map(|group| group.unwrap_or(Problem::NO_GROUP)).collect()
            }
            None if is_bipartite => {
                (0..ids.len() as Vertex).map(|v| number(&ids.source(v).unwrap_or_default())).collect()
            }
            None => Vec::new(),
        };
        if is_bipartite && self.groups.is_none() && !ids.is_empty() && !(ids.has_sources() && numbers.len() <= 2) {
            let error = Error::in_option("bipartite", "needs two sides, and this input does not tell them apart");
            return Err(error.advise("to list the side of each record", "groups"));
        }
        if !self.masses.is_empty() && !own_masses.is_empty() {
            return Err(Error::new("the input has masses of its own, and takes no others"));
        }
        let masses = if self.masses.is_empty() { own_masses } else { every_mass(&self.masses, ids)? };
        Ok(Attributes { masses, groups })
    }
}

impl Attributes {
    /// Gives them to a problem whose pairs are weighed already.
    pub fn apply(&self, problem: Problem, notes: &mut Vec<String>) -> Result<Problem> {
        if self.masses.is_empty() && self.groups.is_empty() {
            return Ok(problem);
        }
        if problem.unlisted() == 0.0 {
            if !self.masses.is_empty() {
                let error = Error::new("masses multiply the weight of unlisted pairs, and that is 0");
                return Err(error.advise("to give them one", "unlisted=-1"));
            }
            notes.push("the groups change nothing, since every unlisted pair is fuzzy already".into());
            return Ok(problem);
        }
        let masses = if self.masses.is_empty() { problem.masses() } else { &self.masses }.to_vec();
        Ok(problem.with_masses_and_groups(masses, self.groups.clone())?)
    }
}

fn every_mass(tables: &[Records], ids: &Ids) -> Result<Vec<f64>> {
    let masses = by_vertex(tables, ids, "masses", |text| text.parse().map_err(Error::new))?;
    let missing = |v| Error::new(format_args!("the masses have none for {}", quote(&*ids.name(v))));
    (0..).zip(masses).map(|(v, mass)| mass.ok_or_else(|| missing(v))).collect()
}

/// The value of each vertex that the tables list. One that is listed again must have the same.
fn by_vertex<'a, T: Copy + PartialEq>(
    tables: impl IntoIterator<Item = &'a Records>,
    ids: &Ids,
    what: &str,
    mut parse: impl FnMut(&str) -> Result<T>,
) -> Result<Vec<Option<T>>> {
    let mut values = vec![None; ids.len()];
    for records in tables {
        for (row, (name, text)) in records.iter().enumerate() {
            let value = parse(text).map_err(|error| records.fault(row, error))?;
            // The records were made vertices, but this one may be deleted.
            let Some(v) = ids.find(name) else { continue };
            if values[v as usize].replace(value).is_some_and(|earlier| earlier != value) {
                return Err(records.fault(row, Error::new(format_args!("{} has two {what}", quote(name)))));
            }
        }
    }
    Ok(values)
}
