//! Why a certificate is refused.

use crate::dual::MAX_SHIFT;
use crate::forest::MAX_STATES;
use crate::gram::MAX_BLOCK_VERTICES;
use crate::rows::MAX_PARTITION_VERTICES;

/// Why a certificate is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes do not begin as a certificate does.
    #[error("this is not a corrclust certificate")]
    NotACertificate,
    /// The format is one that this checker does not know.
    #[error("the certificate has format version {0}, and this checker reads versions 1 to 4")]
    Version(u64),
    /// The fingerprint is not that of the problem.
    #[error("the certificate is for another problem: its vertices, weights or rules differ")]
    OtherProblem,
    /// The [`crate::Problem`] breaks the condition named.
    #[error("the problem is not valid: {0}")]
    BadProblem(&'static str),
    /// A step is malformed or does not follow.
    #[error("the certificate fails at byte {offset}: {fault}")]
    Step {
        /// How many bytes had been read.
        offset: usize,
        /// What is wrong there.
        fault: Fault,
    },
    /// Every step holds, but they prove less than is claimed.
    #[error("the certificate claims a bound of {claimed} units, but its steps prove only {proved}")]
    Overclaim {
        /// The bound in the header.
        claimed: u64,
        /// The bound that the steps give.
        proved: i64,
    },
}

/// What is wrong with a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Fault {
    #[error("it ends before the proof does")]
    Truncated,
    #[error("bytes follow the end of the proof")]
    TrailingBytes,
    #[error("a number is too large")]
    TooLarge,
    #[error("{0} is no kind of step")]
    UnknownStep(u64),
    #[error("vertex {0} does not exist at this step")]
    NoSuchVertex(u64),
    #[error("a pair names vertex {0} twice")]
    Loop(u32),
    #[error("the shift {0} is above {MAX_SHIFT}")]
    Shift(u64),
    #[error("an inequality has no vertices, or more centres than vertices")]
    Shape,
    #[error("a 2-partition or a narrow star has more than {MAX_PARTITION_VERTICES} vertices")]
    LongRow,
    #[error("a row does not follow from the limits on the size and the number of clusters that were given")]
    Limit,
    #[error("the wide stars take more from vertex {0} than its mass allows")]
    Overdrawn(u32),
    #[error("a block has more than {MAX_BLOCK_VERTICES} vertices")]
    LargeBlock,
    #[error("the vector of vertex {0} is too long")]
    LongVector(u32),
    #[error("vertex {0} cannot hang from vertex {1}: one of them hangs already, or their pair is forbidden")]
    NotAForest(u32, u32),
    #[error("a vertex of the forest needs more than {MAX_STATES} states")]
    TooManyStates,
    #[error("forests and wide stars prove nothing where there are groups or layers")]
    Groups,
    #[error("the weights are too large for any step before a split into components")]
    TooHeavy,
    #[error("pairs are fixed with no multipliers before them")]
    FixWithoutBound,
    #[error("the reduced cost of pair {0}, {1} does not justify fixing it")]
    UnjustifiedFix(u32, u32),
    #[error("it branches on pair {0}, {1}, which is forbidden")]
    ForbiddenBranch(u32, u32),
    #[error("its open branches need more memory than a certificate may")]
    TooDeep,
}
