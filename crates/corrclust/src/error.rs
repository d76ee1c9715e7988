//! Why a problem or a setting is refused.

use crate::model::{MAX_PAIRS, MAX_SOURCES, MAX_VERTICES, NetworkFault, Vertex};

/// Why a problem or a setting is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// More vertices than [`MAX_VERTICES`].
    #[error("{0} vertices are more than the limit of {MAX_VERTICES}")]
    TooManyVertices(usize),
    /// More pairs than [`MAX_PAIRS`].
    #[error("{0} pairs are more than the limit of {MAX_PAIRS}")]
    TooManyPairs(usize),
    /// More sources than [`MAX_SOURCES`].
    #[error("one record per source works with at most {MAX_SOURCES} sources")]
    TooManySources,
    /// A pair or a rule names a vertex that does not exist.
    #[error("vertex {vertex} is out of range: there are {count} vertices")]
    VertexOutOfRange {
        /// The vertex named.
        vertex: Vertex,
        /// How many there are.
        count: usize,
    },
    /// The pair at this index has a weight that is NaN or infinite.
    #[error("the weight of pair {0} is not a finite number")]
    NotFinite(usize),
    /// The weights cannot be summed safely.
    #[error("the weights are too large: their absolute values must sum to less than 2^60")]
    Overflow,
    /// The problem cannot be solved within the memory limit.
    #[error("this problem needs about {} MB of memory, and the limit is {} MB", .needed.div_ceil(1_000_000), .limit / 1_000_000)]
    OutOfMemory {
        /// The least bytes that would do.
        needed: usize,
        /// The bytes allowed.
        limit: usize,
    },
    /// Must-links join two vertices that another rule keeps apart.
    #[error("must-links join {chain:?}, but its two ends {}", if *.same_source { "share a source" } else { "must stay apart" })]
    Contradiction {
        /// A shortest path of must-links between the two.
        chain: Vec<Vertex>,
        /// Whether the ends share a source, as opposed to an all-distinct group or a cannot-link.
        same_source: bool,
    },
    /// Must-links join two vertices of a problem with lifted pairs, but main pairs do not connect them that way.
    #[error(
        "must-links join {0} and {1}, but no path of main pairs among the vertices that they join connects the two"
    )]
    Disconnected(Vertex, Vertex),
    /// No clustering keeps the limits and the other rules, or none was found.
    #[error(transparent)]
    Infeasible(#[from] Infeasible),
    /// The objective is not defined for the network.
    #[error(transparent)]
    Network(#[from] NetworkFault),
    /// The [`crate::model::Layers`] of a problem are not as they must be.
    #[error("each vertex needs distinct ascending layers with masses from zero up, and no fuzzy group beside them")]
    MalformedLayers,
    /// What is named is for problems with no layers.
    #[error("{0} cannot take the modularity of a directed or layered network")]
    Layered(&'static str),
    /// The caller stopped a run that has no answer to give before its end.
    #[error("the run was stopped")]
    Stopped,
    /// A list that needs one item for each vertex has another length.
    #[error("{given} {what} were given for {vertices} vertices")]
    Length {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The number of vertices.
        vertices: usize,
    },
    /// The weight of the unlisted pairs is positive, or not finite.
    #[error("the unlisted weight must be zero or negative, not {0}")]
    UnlistedWeight(f64),
    /// A mass is negative, or not finite.
    #[error("the mass of vertex {vertex} must be a number from zero up, not {mass}")]
    Mass {
        /// The vertex.
        vertex: Vertex,
        /// Its mass.
        mass: f64,
    },
    /// A label is not below this number of vertices.
    #[error("the labels of {0} vertices must be below {0}")]
    LabelOutOfRange(usize),
    /// A name is none of the choices.
    #[error("unknown {what} '{name}': choose {choices}")]
    UnknownName {
        /// What it should name.
        what: &'static str,
        /// The name.
        name: String,
        /// The names that there are.
        choices: &'static str,
    },
    /// The rules were changed after [`crate::Problem::in_units`] had relied on them.
    #[error("rules must be set before the units are chosen by component")]
    RulesAfterUnits,
    /// An explanation of two records was asked for one.
    #[error("the two records to explain are the same")]
    SameRecord,
    /// The settings have no meaning.
    #[error(transparent)]
    Settings(#[from] SettingsFault),
    /// A kernel, a trace or a decision is refused.
    #[error(transparent)]
    Kernel(#[from] crate::kernel::KernelFault),
    /// A construction, or a solution that it should map, is refused.
    #[error(transparent)]
    Reduction(#[from] crate::hardness::ReductionFault),
    /// An instance cannot be generated.
    #[error(transparent)]
    Generator(#[from] crate::generate::GeneratorFault),
}

/// Why there is no clustering within the [`crate::Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Infeasible {
    #[error("no cluster can have at least {min_size} records and at most {max_size}")]
    SizesCross { min_size: u32, max_size: u32 },
    #[error("a cluster must have at least {min_size} records, but there are only {records}")]
    TooFewRecords { records: u32, min_size: u32 },
    #[error("{records} records do not fit into {max_clusters} cluster{} of at most {max_size}", if *max_clusters == 1 { "" } else { "s" })]
    TooManyRecords { records: u32, max_size: u32, max_clusters: u32 },
    #[error("{records} records cannot be divided into clusters of {min_size} to {max_size}")]
    Indivisible { records: u32, min_size: u32, max_size: u32 },
    #[error("rules join {size} records, but a cluster may have at most {max_size}")]
    Linked { vertex: Vertex, size: u32, max_size: u32 },
    #[error("rules keep {count} records apart from each other, but the limits allow at most {most} clusters")]
    TooManyApart { vertex: Vertex, count: u32, most: u32 },
    #[error("no clustering keeps both the limits and the other rules; the search has ruled out every one")]
    Proved,
    #[error("no clustering was found that keeps both the limits and the other rules, though there may be one")]
    NoneFound,
}

/// Why the settings of a run are refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum SettingsFault {
    #[error("an exact run, a budget and a certificate all need the lower bound")]
    NeedsBound,
    #[error("the budget is not a number")]
    BudgetIsNan,
    #[error("with lifted pairs, a certificate cannot always prove the answer to a budget")]
    LiftedBudgetCertificate,
    #[error("there is no tuning value named {0}")]
    UnknownTuning(String),
    #[error("{name} lies between {least} and {most}, which {value} does not")]
    TuningRange { name: String, least: f64, most: f64, value: f64 },
}
