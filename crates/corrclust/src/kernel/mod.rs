//! Kernels: rules that shrink a problem and keep its answer, with a way back.
//!
//! The degeneracy and closure kernels are from *Clustering with Locally Bounded Ignorance*; the editing kernel is
//! the classic one for cluster editing. `docs/kernels.md` states the rules and bounds.
//!
//! ```
//! use corrclust::kernel::{Kernel, Verdict, kernelize};
//! use corrclust::{Pair, Problem, Repeats};
//!
//! // A clique of five that lacks the pair (0, 1).
//! let pairs = (0..5).flat_map(|v| (0..v).map(move |u| Pair::new(u, v, 1.0))).skip(1);
//! let problem = Problem::new(5, pairs.collect(), -1.0, Repeats::Mean)?;
//! let outcome = kernelize(&problem, Some(Kernel::Degeneracy), Some(1.0))?;
//! assert_eq!(outcome.verdict, Verdict::Yes);
//! let lifted = outcome.trace.unwrap().lift(&[])?;
//! assert_eq!((lifted.labels, lifted.cost), (vec![0; 5], 1.0));
//! # Ok::<(), corrclust::Error>(())
//! ```

#[cfg(test)]
pub(crate) mod bounded_search;
mod budget_free;
mod budgeted;
mod decide;
mod exhaust;
mod flatten;
mod graph;
mod outcome;
mod rules;
mod scan;
mod shrink;
#[cfg(test)]
mod tests;
mod trace;

pub use budgeted::{Kernel, MAX_UNLISTED_FUZZY_PAIRS};
pub use decide::{Answer, Decision, decide};
pub use outcome::{Kernelization, Refutation, Verdict};
use rules::Firings;
pub use rules::Rule;
pub(crate) use shrink::{Shrunk, shrink};
pub(crate) use trace::checked_labels;
pub use trace::{Lifted, Trace};

use crate::{Error, Problem};

/// The largest budget of a kernel: 2⁵³, up to which an `f64` holds every whole number.
pub const MAX_BUDGET: f64 = (1_u64 << 53) as f64;

/// Shrinks a problem.
///
/// With a budget, this runs `kernel` (by default [`Kernel::Degeneracy`]): the result has a clustering within what
/// is left of the budget exactly if the input has one within all of it. With neither, it takes any weights, and the
/// optimum of the input is that of the result plus [`Kernelization::spent`].
pub fn kernelize(problem: &Problem, kernel: Option<Kernel>, budget: Option<f64>) -> Result<Kernelization, Error> {
    let Some(budget) = budget else {
        return match kernel {
            Some(kernel) => Err(Error::Invalid(format!("the {} kernel needs a budget", kernel.name()))),
            None => budget_free::run(problem),
        };
    };
    let kernel = kernel.unwrap_or_default();
    if let Some(objection) = kernel.objection(problem) {
        return Err(Error::Invalid(format!("the {} kernel {objection}", kernel.name())));
    }
    if !(0.0..=MAX_BUDGET).contains(&budget) || budget.fract() != 0.0 {
        return Err(Error::Invalid(format!("a kernel's budget is a whole number from 0 to 2^53, not {budget}")));
    }
    kernel.run(problem, budget as _)
}
