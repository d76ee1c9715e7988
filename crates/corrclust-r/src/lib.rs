//! The native part of the R package in `r`.
//!
//! The package lays out what users hold as paths, data frames and matrices, with all text in UTF-8. They are copied
//! here, since only R's own thread may touch R's values, and are then read and solved as the command would.

mod answer;
mod keywords;
mod source;
mod table;
mod watch;

use corrclust::{Control, parallel};
use corrclust_app::{memory, read_overlapping};
use corrclust_io::Spelling;
use savvy::{ListSexp, Sexp, savvy};

use crate::answer::Answer;
use crate::keywords::Keywords;
use crate::source::Source;

#[global_allocator]
static ALLOCATOR: corrclust_app::HugePages = corrclust_app::HugePages;

/// Reads the pairs and clusters them.
#[savvy]
fn solve(source: Sexp, keywords: ListSexp) -> savvy::Result<Sexp> {
    let (source, keywords) = (Source::new(source)?, Keywords::new(&keywords)?);
    let threads = memory::threads(keywords.solver.threads);
    let work = move |control: Control| parallel::with_threads(threads, || read_and_solve(source, &keywords, control));
    watch::run(work)?.map_err(raise)?.into_list()
}

fn read_and_solve(source: Source, keywords: &Keywords, control: Control) -> corrclust_io::Result<Answer> {
    let settings = keywords.solver.settings()?;
    let dataset = source.read(&keywords.reading)?;
    let start = keywords.start.as_ref().map(|table| read_overlapping(table, &dataset.ids)).transpose()?;
    let settings = settings.with_start(start.map(|clusters| clusters.labels));
    Answer::new(&dataset, &settings, corrclust_app::run(&dataset, &settings, control)?)
}

/// The place from 1 of the attribute that weighs the edges of a network, or 0. `is_numeric` is named by attribute.
#[savvy]
fn weight_attribute(is_numeric: savvy::LogicalSexp, keywords: ListSexp) -> savvy::Result<Sexp> {
    let names = is_numeric.get_names().unwrap_or_default();
    let attributes: Vec<_> = names.iter().map(|&name| name.to_owned()).zip(is_numeric.iter()).collect();
    let chosen = Keywords::new(&keywords)?.reading.weight_attribute(&attributes).map_err(raise)?;
    names.iter().position(|&name| Some(name) == chosen).map_or(0, |place| place as i32 + 1).try_into()
}

/// An error for R, which spells options as its users type them.
fn raise(error: impl Into<corrclust_io::Error>) -> savvy::Error {
    savvy::Error::new(error.into().message(Spelling::Arguments))
}
