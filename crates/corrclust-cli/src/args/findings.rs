//! What `solve` writes on request beside the clusters: the report, the confidence and the change log.

use std::path::{Path, PathBuf};

use corrclust::Settings;
use corrclust_app::report::Allowance;
use corrclust_app::{Clustered, Dataset, Shown};
use corrclust_io::{Error, Output, Result, Table, TableFormat, write_table};

use super::table_format;

#[derive(clap::Args)]
pub struct ShownArgs {
    /// A table of the records, of which reviewers see the columns of --show and no others
    #[arg(long, value_name = "FILE", requires = "show", help_heading = "Output")]
    records: Option<Table>,
    /// Those columns
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', requires = "records", help_heading = "Output")]
    show: Vec<String>,
}

impl ShownArgs {
    pub fn path(&self) -> Option<&Path> {
        self.records.as_ref()?.path()
    }

    pub fn read(&self, dataset: &Dataset) -> Result<Shown> {
        Shown::read(self.records.as_ref(), &self.show, &dataset.ids)
    }
}

#[derive(clap::Args)]
pub struct FindingsArgs {
    /// Write one self-contained web page: doubtful decisions to mark and records to look up, or a network's communities
    #[arg(long, value_name = "HTML", help_heading = "Output")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub shown: ShownArgs,
    /// Show in the report what the answers to `review --audit` say of these clusters
    #[arg(long, value_name = "FILE", requires = "report", conflicts_with = "objective", help_heading = "Output")]
    pub audit: Option<Table>,
    /// Write each record's margin to its best other place
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    confidence: Option<PathBuf>,
    /// Write each cluster's central member and weakest link
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    cohesion: Option<PathBuf>,
    /// Write which clusters are new, grown, merged, split, shrunk or gone since --previous
    #[arg(long, value_name = "FILE", requires = "previous", help_heading = "Output")]
    changes: Option<PathBuf>,
}

impl FindingsArgs {
    /// Every file that these options name as an output.
    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        [&self.report, &self.confidence, &self.cohesion, &self.changes].into_iter().flatten().map(PathBuf::as_path)
    }

    /// Every file that they name as an input.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.shown.path().into_iter().chain(self.audit.as_ref().and_then(Table::path))
    }

    /// Those of the outputs that are tables.
    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        [&self.confidence, &self.cohesion, &self.changes].into_iter().flatten().map(PathBuf::as_path)
    }

    /// Refuses, before any work is done, what could not be written afterwards.
    pub fn check(&self) -> Result<()> {
        if self.shown.records.is_some() && self.report.is_none() {
            return Err(Error::in_option("records", "are shown only in the report").advise("to write it", "report"));
        }
        self.tables().try_for_each(|path| table_format(path, None).map(drop))
    }

    /// The settings, less the time and memory that the report needs.
    pub fn leave_room(&self, settings: Settings, dataset: &Dataset, shown: &Shown) -> Result<Settings> {
        if self.report.is_some() { Allowance::leave_room(settings, &dataset.problem, shown) } else { Ok(settings) }
    }

    pub fn stage_tables(&self, clustered: &Clustered, is_for_spreadsheet: bool) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        let tables = [
            (&self.confidence, Clustered::confidence as fn(_) -> _),
            (&self.cohesion, Clustered::cohesion),
            (&self.changes, Clustered::changes),
        ];
        for (path, make) in tables {
            if let Some(path) = path {
                let guarded = (is_for_spreadsheet && TableFormat::of_path(path).is_bare_text())
                    .then_some(TableFormat::Spreadsheet);
                let (format, table) = (table_format(path, guarded)?, make(clustered)?);
                outputs.push(Output::stage(path, |out| write_table(out, format, &table))?);
            }
        }
        Ok(outputs)
    }
}
