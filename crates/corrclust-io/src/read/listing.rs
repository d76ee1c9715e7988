//! What every format yields.

use corrclust::{Pair, Repeats, Rules, Vertex};

use super::Records;
use crate::error::{bail, quote};
use crate::ids::{Collector, IdTypes, replace};
use crate::{Format, Ids, Result, Scale};

/// The pairs of an input with their numbers as written, and what the input says about them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listing {
    /// The id of each vertex.
    pub ids: Ids,
    /// One pair for each that the input lists, loops and repeats included.
    pub pairs: Vec<Pair>,
    /// Its format.
    pub format: Format,
    /// What the numbers mean; `None` if the input has none, and every pair has the number 1.
    pub scale: Option<Scale>,
    /// Whether they were written as percentages, of which `98%` is 0.98.
    pub(crate) has_percentages: bool,
    /// Whether their column is named as one of verdicts, in which 1 and 0 stand for yes and no.
    pub has_verdicts: bool,
    /// Whether the format or the names of the columns say that they are the hits of a sequence search.
    pub are_hits: bool,
    /// Whether they are ratings, which have no natural zero.
    pub(crate) has_ratings: bool,
    /// Whether nothing but their places says which of three columns are the ids and which the weight.
    pub(crate) is_read_by_place: bool,
    /// Whether the names of the ids hint that they are of two tables.
    pub(crate) hints_at_two_tables: bool,
    /// The scores of records with themselves that are not among the pairs.
    pub(crate) diagonal: Vec<Pair>,
    /// The first pairs as text, to show in a question.
    pub(crate) first_rows: Vec<Vec<String>>,
    /// The weight of an unlisted pair, if the format states it.
    pub unlisted: Option<f64>,
    /// How repeated pairs combine, if the format states it.
    pub repeats: Option<Repeats>,
    /// Whether the first and second records of the pairs are of the sources `left` and `right`.
    pub bipartite: bool,
    /// Whether the input itself says that it is a directed network.
    pub is_directed: bool,
    /// Whether a column calls its edges directed, as Gephi's does even where that was never meant.
    pub hints_at_directions: bool,
    /// The layer of each pair, if a column names them. They are numbered in the order of their names.
    pub layers: Vec<u32>,
    /// The mass of each vertex, if the input states any.
    pub masses: Vec<f64>,
    /// The hard rules that the input states.
    pub rules: Rules,
    /// The columns of a table that were used, by name or number: ids, then sources, then the weight.
    pub columns: Vec<String>,
    /// Anything else that the user should know, such as lines that were passed over.
    pub notes: Vec<String>,
}

impl Listing {
    pub(crate) fn new(format: Format, mut pairs: Collector, types: IdTypes, scale: Option<Scale>) -> Result<Self> {
        let layers = std::mem::take(&mut pairs.layers).finish();
        let (ids, pairs) = pairs.finish(types)?;
        Ok(Self { layers, ..Self::of_vertices(format, ids, pairs, scale) })
    }

    /// Pairs that name their vertices by rank already.
    pub(crate) fn of_vertices(format: Format, ids: Ids, pairs: Vec<Pair>, scale: Option<Scale>) -> Self {
        let (unlisted, repeats, rules, columns, notes, diagonal, first_rows) = Default::default();
        Self {
            ids,
            pairs,
            format,
            scale,
            has_percentages: false,
            has_verdicts: false,
            are_hits: false,
            has_ratings: false,
            is_read_by_place: false,
            hints_at_two_tables: false,
            diagonal,
            first_rows,
            unlisted,
            repeats,
            bipartite: false,
            is_directed: false,
            hints_at_directions: false,
            layers: Vec::new(),
            masses: Vec::new(),
            rules,
            columns,
            notes,
        }
    }

    /// Gives each vertex a name in place of its id.
    pub(crate) fn rename(&mut self, names: &[&str], types: IdTypes) -> Result<()> {
        let (ids, places) = Ids::numbered(0).joined(names, types)?;
        let mut is_taken = vec![false; ids.len()];
        if let Some(twice) = places.iter().position(|&v| std::mem::replace(&mut is_taken[v as usize], true)) {
            bail!("the name {} is used twice", quote(names[twice]));
        }
        self.renumber(ids, &places);
        Ok(())
    }

    /// Drops the other vertices, and their pairs.
    pub(crate) fn retain(&mut self, is_kept: &[bool]) -> Result<()> {
        let names: Vec<_> =
            (0..).zip(is_kept).filter(|(_, is_kept)| **is_kept).map(|(v, _)| self.ids.name(v)).collect();
        let (ids, kept) =
            Ids::numbered(0).joined(&names.iter().map(|name| &**name).collect::<Vec<_>>(), self.ids.types.clone())?;
        let mut kept = kept.into_iter();
        let places: Vec<_> =
            is_kept.iter().map(|is_kept| is_kept.then(|| kept.next()).flatten().unwrap_or(0)).collect();
        drop(names);
        let (stays, mut owners) =
            (|pair: &Pair| is_kept[pair.u as usize] && is_kept[pair.v as usize], self.pairs.iter());
        self.layers.retain(|_| owners.next().is_some_and(stays));
        self.pairs.retain(stays);
        self.renumber(ids, &places);
        Ok(())
    }

    /// Makes rules of the weights that stand for them.
    pub(crate) fn take_rules(&mut self) {
        for pair in self.pairs.extract_if(.., |pair| pair.weight.is_infinite()).filter(|pair| pair.u != pair.v) {
            if pair.weight > 0.0 { &mut self.rules.must_link } else { &mut self.rules.cannot_link }
                .push((pair.u, pair.v));
        }
    }

    /// Makes a vertex of each record that is none yet. The vertices are renumbered, to stay in natural order.
    pub fn add_records(&mut self, records: &Records) -> Result<()> {
        records.check_types(&self.ids)?;
        self.add_names(records.iter().map(|(name, _)| name))
    }

    /// The same for any [names](Ids::name).
    pub fn add_names<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let new: Vec<_> = names.into_iter().filter(|name| self.ids.find(name).is_none()).collect();
        if !new.is_empty() {
            let (ids, places) = self.ids.joined(&new, self.ids.types.clone())?;
            self.renumber(ids, &places);
        }
        Ok(())
    }

    /// Drops the vertices of these names, with their pairs and rules.
    pub fn remove<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut is_kept = vec![true; self.ids.len()];
        names.into_iter().filter_map(|name| self.ids.find(name)).for_each(|v| is_kept[v as usize] = false);
        if !is_kept.contains(&false) {
            return Ok(());
        }
        let both = |&(u, v): &(Vertex, Vertex)| is_kept[u as usize] && is_kept[v as usize];
        self.rules.must_link.retain(both);
        self.rules.cannot_link.retain(both);
        let mut masses = std::mem::take(&mut self.masses).into_iter();
        let masses = is_kept.iter().filter_map(|&is_kept| masses.next().filter(|_| is_kept)).collect();
        self.retain(&is_kept)?;
        self.masses = masses;
        Ok(())
    }

    /// Gives two listings the same vertices: those of either.
    pub fn unite(&mut self, other: &mut Self) -> Result<()> {
        let names: Vec<_> = (0..other.ids.len() as Vertex).map(|v| other.ids.name(v)).collect();
        self.add_names(names.iter().map(|name| &**name))?;
        let places: Vec<_> = names.iter().filter_map(|name| self.ids.find(name)).collect();
        drop(names);
        other.renumber(self.ids.clone(), &places);
        Ok(())
    }

    fn renumber(&mut self, ids: Ids, places: &[Vertex]) {
        if !self.masses.is_empty() {
            let stated = std::mem::replace(&mut self.masses, vec![1.0; ids.len()]);
            places.iter().zip(stated).for_each(|(&v, mass)| self.masses[v as usize] = mass);
        }
        self.ids = ids;
        replace(&mut self.pairs, |v| places[v as usize]);
        replace(&mut self.diagonal, |v| places[v as usize]);
        for (u, v) in self.rules.must_link.iter_mut().chain(&mut self.rules.cannot_link) {
            (*u, *v) = (places[*u as usize], places[*v as usize]);
        }
    }
}
