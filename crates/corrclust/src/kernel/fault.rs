//! Why a kernel, a trace or a decision is refused.

use super::{Kernel, MAX_UNLISTED_FUZZY_PAIRS};

/// Why a kernel, a trace or a decision is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum KernelFault {
    #[error("the {} kernel needs a budget", .0.name())]
    NoBudget(Kernel),
    #[error("a kernel's budget is a whole number from 0 to 2^53, not {0}")]
    Budget(f64),
    #[error("a kernel {0}")]
    OutsideEveryKernel(&'static str),
    #[error("the {} kernel {objection}", .kernel.name())]
    Outside { kernel: Kernel, objection: &'static str },
    #[error(
        "the kernel would have to write out {0} unlisted pairs, and the limit is {MAX_UNLISTED_FUZZY_PAIRS}; solving needs no kernel, and has no such limit"
    )]
    TooManyUnlisted(u64),

    #[error("the trace names more clusters or kernel vertices than it has vertices")]
    TraceNames,
    #[error("the trace's budget and spent cost must be zero or more")]
    TraceAmounts,
    #[error(
        "these clusters cost {cost} in the kernel, more than its budget of {budget}: they are no solution, or belong to another kernel"
    )]
    OverBudget { cost: f64, budget: f64 },

    #[error("a decision needs a budget that is a finite number")]
    DecisionBudget,
    #[error("a decision needs the lower bound: only that can prove a no")]
    DecisionBound,
}
