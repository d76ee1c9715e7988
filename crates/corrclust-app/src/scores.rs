//! From an input and its options to a [`Dataset`]: read the pairs, read what goes with them, then weigh them.

use std::sync::Arc;

use corrclust::{Pair, Problem, Repeats, parallel};
use corrclust_io::{Figures, Ids, Input, Listing, Result, Survey};

use crate::attributes::{AttributeTables, Attributes};
use crate::lifted::LiftedPairs;
use crate::networks::{self, Edges};
use crate::rules::{Binding, RuleTables};
use crate::{Dataset, Options, Reading, hits, weights};

/// Reads an input, and the tables that the options name.
pub fn read(input: Input, options: &Options) -> Result<Dataset> {
    let path = input.path().filter(|path| path.is_file() || path.is_dir()).map(std::path::PathBuf::from);
    let mut dataset = Scores::with(input, options, |scores| scores.into_dataset(options))?;
    if let Some(path) = path {
        dataset.keep_origin(options, move |options| read(Input::File(&path), options));
    }
    Ok(dataset)
}

/// The same, but a network keeps its edges too, for [`Dataset::at_resolution`].
pub fn read_and_keep(input: Input, options: &Options) -> Result<Dataset> {
    Scores::with(input, options, |scores| {
        let edges = options.objective.map(|_| Arc::new(scores.edges(scores.pairs.clone())));
        Ok(Dataset { edges, ..scores.into_dataset(options)? })
    })
}

/// Makes a dataset of some pairs of a table, as the whole would be read: `figures` are those of all its scores.
///
/// The pairs must include one with the least score and one with the greatest.
pub fn read_sample(sample: Listing, figures: Figures, options: &Options) -> Result<Dataset> {
    options.check()?;
    Scores::new(sample, figures, options)?.into_dataset(options)
}

/// An input with its side tables read and its numbers as written, before any threshold.
pub(crate) struct Scores {
    pub ids: Ids,
    pub pairs: Vec<Pair>,
    /// That of each pair, or none.
    layers: Vec<u32>,
    pub reading: Reading,
    pub binding: Binding,
    pub attributes: Attributes,
    lifted: Option<LiftedPairs>,
    /// The weight of an unlisted pair, if the input states it.
    pub unlisted: Option<f64>,
    pub are_hits: bool,
    survey: Survey,
}

impl Scores {
    /// Reads an input for `work`, whose errors name the file too.
    pub fn with<T>(input: Input, options: &Options, work: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        options.check()?;
        let path = input.path();
        let reading = options.reading();
        let outcome = parallel::with_threads(reading.threads, || {
            let listing = corrclust_io::read(input, &reading)?;
            let figures = Figures::of(&listing);
            work(Self::new(listing, figures, options)?)
        });
        outcome.map_err(|error| if let Some(path) = path { error.in_file(path) } else { error })
    }

    fn new(mut listing: Listing, figures: Figures, options: &Options) -> Result<Self> {
        if options.reads_verdicts(&listing, &figures) {
            // As a weight, 0 would say "unknown".
            listing.pairs.iter_mut().for_each(|pair| pair.weight = 2.0 * pair.weight - 1.0);
        }
        let survey = Survey::new(&listing, figures);
        // New vertices renumber the others, so every table that brings some comes before those that name vertices.
        let is_bipartite = options.bipartite || listing.bipartite;
        let attributes = AttributeTables::read(&mut listing, options)?;
        let rule_tables = RuleTables::read(&mut listing, options)?;
        let mut lifted = LiftedPairs::read(&mut listing, options)?;
        for listing in [&mut listing].into_iter().chain(lifted.as_mut().map(|lifted| &mut lifted.listing)) {
            listing.remove(rule_tables.earlier.deleted())?;
        }
        let (is_directed, layers) = (networks::is_directed(&listing, options)?, std::mem::take(&mut listing.layers));
        let (are_hits, repeats) = (hits::are_hits(&listing, options), hits::repeats(&listing, options));
        let Listing { ids, mut pairs, format, scale, unlisted, masses, rules, columns, mut notes, .. } = listing;
        let mut binding = rule_tables.bind(rules, &ids, options)?;
        // A sweep may have no threshold yet.
        let plain = |mut pairs: Vec<Pair>| match weights::threshold(scale, options) {
            Ok(threshold) => {
                scale.inspect(|&scale| weights::apply(&mut pairs, scale, threshold));
                pairs
            }
            Err(_) => Vec::new(),
        };
        notes.extend(binding.settle(&ids, &pairs, plain)?);
        // All edges of a network make its objective. Other results are the same whether such pairs are given or not.
        let keeps_all = options.objective.is_some() || lifted.is_some() && crate::maths::is_as_released();
        if let Some(frozen) = binding.frozen().filter(|_| !keeps_all) {
            notes.extend(frozen.pass_over(&mut pairs, "pairs"));
            notes.extend(lifted.as_mut().and_then(|lifted| lifted.freeze(frozen)));
        }
        let attributes = attributes.attributes(&ids, is_bipartite, masses)?;
        notes.extend(ids.is_empty().then(|| "the input has no records".into()));
        let repeats = options.repeats.or(repeats).or(options.objective.map(|_| Repeats::Sum)).unwrap_or_default();
        let mut reading = Reading { columns, repeats, notes, ..Reading::plain(format, scale) };
        reading.network.is_directed = is_directed;
        Ok(Self { ids, pairs, layers, reading, binding, attributes, lifted, unlisted, are_hits, survey })
    }

    fn into_dataset(mut self, options: &Options) -> Result<Dataset> {
        let pairs = std::mem::take(&mut self.pairs);
        let (problem, reading) = crate::choice::weigh(&self, pairs, options)?;
        Ok(Dataset { problem, ids: self.ids, reading, binding: Arc::new(self.binding), edges: None, origin: None })
    }

    /// These pairs or a copy, as the edges of a network.
    fn edges(&self, pairs: Vec<Pair>) -> Edges {
        Edges::new(self.ids.len(), pairs, self.layers.clone(), &self.attributes)
    }

    /// The problem that `pairs`, which are these or a copy, make at the threshold of the options.
    pub fn weigh(&self, mut pairs: Vec<Pair>, options: &Options) -> Result<(Problem, Reading)> {
        self.survey.check(options.threshold)?;
        if let Some(threshold) = options.threshold.or(options.threshold_probability) {
            restore_threshold(&mut pairs, threshold);
        }
        let mut reading = self.reading.clone();
        let problem = match options.objective {
            Some(objective) => {
                let edges = self.edges(pairs);
                edges.describe(&mut reading)?;
                reading.network.has_default_resolution = options.resolution.is_none();
                edges.weigh(objective, options.resolution.unwrap_or(1.0), &mut reading)?
            }
            None => {
                let problem =
                    weights::weigh(self, pairs, &mut reading, options).map_err(|error| self.survey.narrow(error))?;
                let problem = self.attributes.apply(problem, &mut reading.notes)?;
                self.lifted.iter().try_fold(problem, |problem, lifted| lifted.add_to(problem, &mut reading, options))?
            }
        };
        Ok((self.binding.impose(problem, &self.ids)?, reading))
    }
}

/// A score of 0.9 that was once held in single precision is a little below 0.9, but is meant to be at that threshold.
fn restore_threshold(pairs: &mut [Pair], threshold: f64) {
    let single = threshold as f32;
    if f64::from(single) != threshold && single.to_string().parse() == Ok(threshold) && !crate::maths::is_as_released()
    {
        parallel::map_chunks(pairs, parallel::GRAIN, |_, pairs| {
            pairs.iter_mut().filter(|pair| pair.weight == f64::from(single)).for_each(|pair| pair.weight = threshold);
        });
    }
}

impl Options {
    /// Whether the scores 1 and 0 stand for yes and no.
    pub fn reads_verdicts(&self, listing: &Listing, figures: &Figures) -> bool {
        let is_open = self.threshold.is_none() && self.scale.is_none() && self.objective.is_none();
        listing.has_verdicts && is_open && figures.are_flags()
    }
}
