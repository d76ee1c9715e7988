//! Lower bounds. Each is a sum of valid inequalities times multipliers, or a dynamic programme, and is evaluated in
//! integers. Floating point only chooses the multipliers.
//!
//! - [`forest`] solves trees, and bounds what is nearly a tree.
//! - [`packing`] chooses multipliers greedily, for a first bound in about linear time.
//! - [`relaxation`] improves them for as long as it is given. [`separate`] finds its linear rows, and
//!   [`semidefinite`] adds the rows that those cannot replace.

mod dual;
mod forest;
mod inequality;
mod packing;
mod relaxation;
mod rows;
mod semidefinite;
mod separate;
mod step_size;
#[cfg(test)]
mod tests;
mod variables;
mod warm_start;

pub use dual::Lattice;
pub use forest::Forest;
pub use inequality::Shape;
pub use packing::{Packing, StarPacker};
pub use relaxation::Relaxation;
pub use semidefinite::Plan;
pub use warm_start::WarmStart;
