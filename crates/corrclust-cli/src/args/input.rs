//! The input, and the options that say what problem it states.

use std::path::{Path, PathBuf};

use corrclust::analysis::Partition;
use corrclust_app::memory::Bytes;
use corrclust_app::{Clustered, Dataset, Options, read_clustering};
use corrclust_io::{Error, Input, Result, Table};

#[derive(clap::Args)]
pub struct InputArgs {
    /// The pairs: a table, graph or matrix, compressed or not; `-` is standard input
    pub file: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl InputArgs {
    /// Reads the input on up to this many threads; 0 means one for each core.
    pub fn read(&self, threads: usize) -> Result<Dataset> {
        self.read_within(threads, None)
    }

    /// The same, but refuses an input that cannot be solved in so many bytes.
    pub fn read_within(&self, threads: usize, memory_limit: Option<Bytes>) -> Result<Dataset> {
        if self.paths().iter().filter(|&&path| path == Path::new("-")).count() > 1 {
            return Err(Error::new("only one input can be standard input"));
        }
        corrclust_app::read(Input::File(&self.file), &Options { memory_limit, ..self.options(threads) })
    }

    /// Every file that [`Self::read`] opens.
    pub fn paths(&self) -> Vec<&Path> {
        self.options.tables().into_iter().filter_map(Table::path).chain([&*self.file]).collect()
    }

    /// The file of the earlier clusters.
    pub fn previous(&self) -> Option<&Path> {
        self.options.previous.as_ref()?.path()
    }

    pub fn options(&self, threads: usize) -> Options {
        Options { threads, ..self.options.clone() }
    }
}

/// An input, and a clustering of it.
#[derive(clap::Args)]
pub struct ClusteredArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The clustering: an id and its cluster on each row
    pub clusters: Table,
}

impl ClusteredArgs {
    /// Reads the clusters, which must list exactly the vertices of the input.
    pub fn read<'a>(&self, dataset: &'a Dataset) -> Result<Clustered<'a>> {
        Clustered::new(dataset, Partition::new(&read_clustering(&self.clusters, &dataset.ids)?)?)
    }

    /// The files of both.
    pub fn paths(&self) -> Vec<&Path> {
        self.input.paths().into_iter().chain(self.clusters.path()).collect()
    }
}
