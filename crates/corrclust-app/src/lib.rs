//! What the `corrclust` command and the packages for Python and R share.
//!
//! [`read`] turns an input and its [`Options`] into a [`Dataset`]: a problem for the solver, the id of each vertex,
//! and an account of how the input was understood. [`run`] solves it.
//!
//! ```
//! use corrclust_app::Options;
//! use corrclust_io::{Input, TableFormat};
//!
//! let table = b"left,right,weight\nann,anne,3\nanne,bob,-2\n";
//! let dataset = corrclust_app::read(Input::Bytes(table), &Options::default())?;
//! let solution = corrclust_app::run(&dataset, &Default::default(), Default::default())?.solution;
//! let mut csv = Vec::new();
//! corrclust_io::write_clusters(&mut csv, TableFormat::Csv, &dataset.ids, &solution.labels)?;
//! assert_eq!(csv, b"id,cluster_id\nann,ann\nanne,ann\nbob,bob\n");
//! # Ok::<(), corrclust_io::Error>(())
//! ```

mod allocator;
mod assess;
mod attributes;
mod audit;
mod certificate;
mod choice;
mod clustered;
mod context;
mod dataset;
mod edits;
mod graphs;
mod hits;
mod keywords;
mod labels;
mod later;
mod lifted;
mod limits;
mod linkage;
mod maths;
pub mod memory;
mod networks;
mod options;
pub mod parts;
mod questions;
mod released;
pub mod report;
mod resolutions;
mod review;
mod rules;
mod run;
mod scores;
mod settings;
mod shown;
mod statistics;
mod stored;
mod summaries;
mod sweep;
mod weights;

pub use allocator::HugePages;
pub use assess::{SampleKind, TruthTable, evaluate, evaluation_json, read_clustering, read_overlapping};
pub use audit::Audited;
pub use certificate::{CertificateError, Proven, verify_certificate};
pub use clustered::Clustered;
pub use dataset::{Dataset, Reading};
pub use edits::apply_edits;
pub use keywords::Given;
pub use linkage::Derivation;
pub use networks::{Attained, NetworkKind};
pub use options::{Options, choice};
pub use resolutions::{ResolutionTrial, Resolutions, sweep_resolutions};
pub use review::{Review, review_format, write_review};
pub use run::{Run, run};
pub use scores::{read, read_and_keep, read_sample};
pub use settings::SolverOptions;
pub use shown::Shown;
pub use statistics::{statistics_json, statistics_lines};
pub use summaries::{answer_summary, json_number, kernel_summary, stats_summary};
pub use sweep::{Sweep, Thresholds, sweep};
pub use weights::Weighting;
