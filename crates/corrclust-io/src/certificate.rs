//! Holding a certificate against a problem, by way of the independent checker.

use corrclust::{Problem, Status, Weight};
pub use corrclust_check::Error as CertificateError;

/// The relative gap that counts as closed when weights are not whole.
const TOLERANCE: f64 = 1e-6;

/// What a certificate proves about a problem.
#[derive(Clone, Copy, Debug)]
pub struct Proven<'a> {
    problem: &'a Problem,
    units: Weight,
}

/// Checks the bytes of a certificate against a problem, rules included.
pub fn verify_certificate<'a>(problem: &'a Problem, certificate: &[u8]) -> Result<Proven<'a>, CertificateError> {
    let (instance, rules) = (problem.instance(), problem.rules());
    let mut pairs = Vec::with_capacity(instance.pair_count());
    instance.pairs().for_each(|pair| pairs.push(pair));
    let stated = corrclust_check::Problem {
        vertices: instance.vertex_count(),
        pairs,
        unlisted: instance.unlisted(),
        unit: problem.to_real(1),
        must_link: rules.must_link.clone(),
        cannot_link: rules.cannot_link.clone(),
        sources: rules.sources.clone(),
    };
    Ok(Proven { problem, units: corrclust_check::check(stated, certificate)? })
}

impl Proven<'_> {
    /// No clustering that keeps the rules costs less, on the scale of the input.
    pub fn lower_bound(&self) -> f64 {
        self.problem.to_real(self.units)
    }

    /// Whether this proves a clustering optimal. One that breaks a rule never is.
    pub fn status(&self, labels: &[u32]) -> Status {
        let meets = if self.problem.is_integral() {
            self.problem.instance().cost(labels) <= self.units
        } else {
            let cost = self.problem.cost(labels);
            cost - self.lower_bound() <= TOLERANCE * cost
        };
        if meets && self.problem.rules().broken_by(labels).is_none() { Status::Optimal } else { Status::Feasible }
    }
}
