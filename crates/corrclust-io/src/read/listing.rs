//! What every format yields, and how that becomes a dataset.

use corrclust::{Pair, Problem, Rules, Vertex};
use hashbrown::HashMap;

use super::{side, weights};
use crate::error::{bail, quote};
use crate::ids::{Collector, IdTypes};
use crate::{Dataset, Error, Format, Ids, ReadOptions, Reading, Result, Scale};

/// The pairs of an input, with their ids as keys and their weights as written.
pub struct Listing {
    pub format: Format,
    pub collector: Collector,
    pub types: IdTypes,
    /// `None` if the input has no weights.
    pub scale: Option<Scale>,
    /// The weight of an unlisted pair, if the input states it.
    pub unlisted: Option<f64>,
    pub columns: Vec<String>,
    pub notes: Vec<String>,
}

impl Listing {
    pub fn new(format: Format, collector: Collector, types: IdTypes, scale: Option<Scale>) -> Self {
        Self { format, collector, types, scale, unlisted: None, columns: Vec::new(), notes: Vec::new() }
    }

    /// Adds the vertices and rules that the options name, and numbers the ids.
    pub fn number(self, options: &ReadOptions) -> Result<Scores> {
        let Self { format, mut collector, types, scale, unlisted, columns, mut notes } = self;
        if let Some(table) = &options.vertices {
            collector.absorb_vertices(side::vertices(table, &types, columns.first().map(String::as_str))?)?;
        }
        let (ids, mut pairs) = collector.finish(types);
        let mut rules = read_rules(&ids, options)?;
        if format == Format::Jena {
            for pair in pairs.extract_if(.., |pair| pair.weight.is_infinite()) {
                if pair.weight > 0.0 { &mut rules.must_link } else { &mut rules.cannot_link }.push((pair.u, pair.v));
            }
        }
        notes.extend(note_on_floats(&ids));
        notes.extend(ids.is_empty().then(|| "the input is empty".into()));
        let unlisted = options.unlisted.or(unlisted).unwrap_or(weights::default_unlisted(format, scale));
        let reading = Reading { format, columns, scale, threshold: 0.0, repeats: options.repeats, notes };
        Ok(Scores { ids, pairs, rules, unlisted, reading })
    }
}

/// An input with its ids numbered and its numbers as written, before any threshold.
pub(crate) struct Scores {
    pub ids: Ids,
    pub pairs: Vec<Pair>,
    rules: Rules,
    unlisted: f64,
    pub reading: Reading,
}

impl Scores {
    /// The dataset at the threshold of the options.
    pub fn into_dataset(mut self, options: &ReadOptions) -> Result<Dataset> {
        let pairs = std::mem::take(&mut self.pairs);
        let (problem, reading) = self.weigh(pairs, options)?;
        Ok(Dataset { problem, ids: self.ids, reading })
    }

    /// The problem that `pairs`, which are these or a copy, make at the threshold of the options.
    pub fn weigh(&self, mut pairs: Vec<Pair>, options: &ReadOptions) -> Result<(Problem, Reading)> {
        let mut reading = self.reading.clone();
        reading.threshold = weights::threshold(reading.scale, options)?;
        if let Some(scale) = reading.scale {
            weights::apply(&mut pairs, scale, reading.threshold);
        }
        let mut problem = Problem::new(self.ids.len(), pairs, self.unlisted, options.repeats)?;
        if !self.rules.is_empty() {
            problem = problem.with_rules(self.rules.clone()).map_err(|error| with_names(error, &self.ids))?;
        }
        reading.notes.extend(weights::check_evidence(&problem, reading.format, options)?);
        Ok((problem, reading))
    }
}

/// pandas and R write the id 7 as `7.0` in a column that has a gap, and as `7` in the other.
fn note_on_floats(ids: &Ids) -> Option<String> {
    let whole = ids.texts().filter_map(|name| name.strip_suffix(".0")).find(|whole| ids.find(whole).is_some())?;
    Some(format!(
        "{} and {} are different ids; was a column saved as floats?",
        quote(whole),
        quote(format!("{whole}.0"))
    ))
}

fn read_rules(ids: &Ids, options: &ReadOptions) -> Result<Rules> {
    let links = |table: &Option<_>| table.as_ref().map_or(Ok(Vec::new()), |table| side::links(table, ids));
    let mut rules =
        Rules { must_link: links(&options.must_link)?, cannot_link: links(&options.cannot_link)?, sources: Vec::new() };
    if options.one_per_source {
        if !ids.has_sources() {
            bail!("--one-per-source needs each record's source: name the two columns with --source-columns");
        }
        let mut numbers = HashMap::new();
        for v in 0..ids.len() as Vertex {
            let next = numbers.len() as u32;
            rules.sources.push(*numbers.entry(ids.source(v)).or_insert(next));
        }
    }
    Ok(rules)
}

/// Shows a contradiction with the user's ids.
fn with_names(error: corrclust::Error, ids: &Ids) -> Error {
    let corrclust::Error::Contradiction { chain, same_source } = &error else { return error.into() };
    let names: Vec<_> = chain.iter().map(|&v| quote(&*ids.name(v))).collect();
    let (first, last) = (&names[0], &names[names.len() - 1]);
    if names.len() == 1 {
        return Error::new(format_args!("the rules contradict each other: {first} cannot link to itself"));
    }
    let clash = if *same_source { "come from one source" } else { "are a cannot-link pair" };
    let chain = names.join(" = ");
    Error::new(format_args!("the rules contradict each other: must-links join {chain}, but {first} and {last} {clash}"))
}
