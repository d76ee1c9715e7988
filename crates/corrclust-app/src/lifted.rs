//! Pairs that count in the cost but cannot hold a cluster together.

use corrclust::{Pair, Problem, Repeats, Vertex};
use corrclust_io::{Error, Listing, Named, ReadOptions, Result, Scale};

use crate::later::Frozen;
use crate::{Options, Reading, weights};

/// The lifted pairs, with their numbers as written.
pub(crate) struct LiftedPairs {
    pub listing: Listing,
    repeats: Repeats,
    /// The must-links of frozen clusters, which connect them in place of their own pairs.
    ties: Vec<(Vertex, Vertex)>,
}

impl LiftedPairs {
    /// Reads them as the main pairs were read, and makes vertices of their records. No vertex may be added later.
    pub fn read(main: &mut Listing, options: &Options) -> Result<Option<Self>> {
        let Some(table) = &options.lifted else { return Ok(None) };
        let mut listing = corrclust_io::read(table.input(), &ReadOptions { format: None, ..options.reading() })?;
        check(&listing, main, options).and_then(|()| main.unite(&mut listing)).map_err(|error| table.fault(error))?;
        main.notes.extend(listing.notes.iter().map(|note| format!("in the lifted pairs, {note}")));
        let repeats = options.repeats.or(crate::hits::repeats(&listing, options)).unwrap_or_default();
        Ok(Some(Self { listing, repeats, ties: Vec::new() }))
    }

    /// Passes over the pairs of two frozen records, and lets each frozen cluster count as connected.
    pub fn freeze(&mut self, frozen: &Frozen) -> Option<String> {
        frozen.hold_together(&mut self.ties);
        frozen.pass_over(&mut self.listing.pairs, "lifted pairs")
    }

    /// Weighs them, and adds them to the problem of the main pairs.
    pub fn add_to(&self, problem: Problem, reading: &mut Reading, options: &Options) -> Result<Problem> {
        let mut pairs = self.listing.pairs.clone();
        if let Some(scale) = self.listing.scale {
            weights::apply(&mut pairs, scale, weights::threshold(Some(scale), options)?);
        }
        let has_evidence = problem.instance().pair_count() + pairs.len() > 0;
        let problem = self.tied(problem, reading)?.with_lifted(pairs, self.repeats)?;
        if has_evidence {
            let note = weights::check_evidence(&problem, reading, options)?;
            reading.notes.extend(note);
        }
        Ok(problem)
    }

    /// The problem with the ties as main pairs. Each weighs what it did while it was not listed.
    fn tied(&self, problem: Problem, reading: &mut Reading) -> Result<Problem> {
        if self.ties.is_empty() {
            return Ok(problem);
        }
        let (count, repeats, loops) = (self.ties.len(), problem.combined_repeats(), problem.dropped_loops());
        reading.notes.push(format!(
            "{count} main pairs were added to connect the frozen clusters, after {repeats} repeats were combined and \
             {loops} loops dropped"
        ));
        let ties = self.ties.iter().map(|&(u, v)| Pair::new(u, v, problem.unlisted_weight(u, v)));
        let builder = Problem::builder(problem.vertex_count(), problem.pairs().chain(ties).collect());
        Ok(builder
            .unlisted(problem.unlisted())
            .masses(problem.masses().into())
            .groups(problem.groups().into())
            .build()?)
    }
}

/// Refuses lifted pairs that cannot be weighed beside the main ones.
fn check(lifted: &Listing, main: &Listing, options: &Options) -> Result<()> {
    if !lifted.rules.is_empty() || !lifted.masses.is_empty() {
        return Err(Error::new("lifted pairs cannot state rules or masses"));
    }
    if lifted.scale == main.scale || lifted.pairs.is_empty() {
        return Ok(());
    }
    let [own, of_main] = [lifted, main].map(|listing| listing.scale.map_or("unweighted", Scale::name));
    if options.threshold.or(options.threshold_probability).is_some() {
        return Err(Error::new(format_args!(
            "one threshold cannot serve these pairs, which are {own}, and the main ones, which are {of_main}"
        )));
    }
    // Only one of the two may have a column whose name says that these are probabilities.
    let may_share = |(named, other): (&Listing, &Listing)| {
        matches!(named.scale, Some(Scale::Probability | Scale::Boundary))
            && other.scale == Some(Scale::Linear)
            && other.pairs.iter().all(|pair| (0.0..=1.0).contains(&pair.weight))
    };
    if may_share((main, lifted)) || may_share((lifted, main)) {
        let cause =
            format_args!("the lifted pairs read as {own} and the main ones as {of_main}, but all lie between 0 and 1");
        return Err(Error::ambiguous(cause).advise("to put both on one scale", "scale"));
    }
    Ok(())
}
