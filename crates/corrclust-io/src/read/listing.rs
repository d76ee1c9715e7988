//! What every format yields, and how that becomes a dataset.

use corrclust::{Problem, Rules, Vertex};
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

    pub fn finish(self, options: &ReadOptions) -> Result<Dataset> {
        let Self { format, mut collector, types, scale, unlisted, columns, mut notes } = self;
        let threshold = weights::threshold(scale, options)?;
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
        if let Some(scale) = scale {
            weights::apply(&mut pairs, scale, threshold);
        }
        let unlisted = options.unlisted.or(unlisted).unwrap_or(weights::default_unlisted(format, scale));
        let mut problem = Problem::new(ids.len(), pairs, unlisted, options.repeats)?;
        if !rules.is_empty() {
            problem = problem.with_rules(rules).map_err(|error| with_names(error, &ids))?;
        }
        notes.extend(weights::check_evidence(&problem, format, options)?);
        notes.extend(note_on_floats(&ids));
        notes.extend(ids.is_empty().then(|| "the input is empty".into()));
        let reading = Reading { format, columns, scale, threshold, repeats: options.repeats, notes };
        Ok(Dataset { problem, ids, reading })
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
