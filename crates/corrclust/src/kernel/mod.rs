//! Kernels: rules that shrink a problem and keep its answer, with a way back.
//!
//! The degeneracy and closure kernels are from *Clustering with Locally Bounded Ignorance* (Garvardt and Komusiewicz,
//! 2026); the editing kernel is the classic one for cluster editing. `docs/kernels.md` states the rules and bounds.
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
mod conflicts;
mod decide;
mod fault;
mod flatten;
mod outcome;
#[cfg(test)]
mod tests;
mod trace;

pub use budgeted::Kernel;
pub use decide::{Answer, Decision, decide};
pub use fault::KernelFault;
pub use outcome::{Kernelization, Refutation, Verdict};
pub(crate) use trace::checked_labels;
pub use trace::{RestoredClustering, Trace};

pub use crate::presolve::rules::KernelRule;
use crate::work::{Context, Meter};
use crate::{Control, Error, Problem};

/// The most unlisted pairs that a kernel writes out, after Rule 1 has taken what it can.
pub const MAX_UNLISTED_FUZZY_PAIRS: u64 = 50_000_000;

/// The largest budget of a kernel: 2⁵³, up to which an `f64` holds every whole number.
pub const MAX_BUDGET: f64 = (1_u64 << 53) as f64;

/// Shrinks a problem.
///
/// With a budget, this runs `kernel` (by default [`Kernel::Degeneracy`]): the result has a clustering within what
/// is left of the budget exactly if the input has one within all of it. With neither, it takes any weights, and the
/// optimum of the input is that of the result plus [`Kernelization::spent`].
pub fn kernelize(problem: &Problem, kernel: Option<Kernel>, budget: Option<f64>) -> Result<Kernelization, Error> {
    kernelize_with(problem, kernel, budget, Control::default())
}

/// As [`kernelize`], with a way to stop the run. It then ends with [`Error::Stopped`].
pub fn kernelize_with(
    problem: &Problem,
    kernel: Option<Kernel>,
    budget: Option<f64>,
    control: Control,
) -> Result<Kernelization, Error> {
    problem.check_unlayered("a kernel")?;
    let context = Context::new(None, control.stop);
    let meter = Meter::new(u64::MAX, &context);
    let Some(budget) = budget else {
        return match (kernel, outside_every_kernel(problem)) {
            (Some(kernel), _) => Err(KernelFault::NoBudget(kernel).into()),
            (None, Some(objection)) => Err(KernelFault::OutsideEveryKernel(objection).into()),
            (None, None) => budget_free::run(problem, control, &meter),
        };
    };
    let kernel = kernel.unwrap_or_default();
    if let Some(objection) = kernel.objection(problem) {
        return Err(KernelFault::Outside { kernel, objection }.into());
    }
    if !(0.0..=MAX_BUDGET).contains(&budget) || budget.fract() != 0.0 {
        return Err(KernelFault::Budget(budget).into());
    }
    kernel.run(problem, budget as _, meter)
}

/// What the problem has that no kernel keeps, if anything.
fn outside_every_kernel(problem: &Problem) -> Option<&'static str> {
    let objections = [
        (!problem.rules().is_empty(), "takes no hard rules"),
        (problem.lifted_pairs().is_some(), "takes no lifted pairs"),
    ];
    objections.into_iter().find(|&(applies, _)| applies).map(|(_, objection)| objection)
}

fn check_written_out(pairs: u64) -> Result<(), Error> {
    if pairs > MAX_UNLISTED_FUZZY_PAIRS {
        return Err(KernelFault::TooManyUnlisted(pairs).into());
    }
    Ok(())
}
