//! Holding a certificate against a problem, by way of the independent checker.

use corrclust::model::Units;
use corrclust::{Limits, Problem, Quality, Status, Weight};
pub use corrclust_check::Error as CertificateError;

use crate::Attained;

/// What a certificate proves about a problem.
#[derive(Clone, Copy, Debug)]
pub struct Proven<'a> {
    problem: &'a Problem,
    units: Weight,
    lower_bound: f64,
}

/// Checks the bytes of a certificate against a problem, rules included.
pub fn verify_certificate<'a>(problem: &'a Problem, certificate: &[u8]) -> Result<Proven<'a>, CertificateError> {
    let corrclust_check::Units { cap, by_component, .. } = corrclust_check::units(certificate)?;
    let finer = (cap.is_some() || by_component).then(|| problem.in_units(Units { cap, by_component })).flatten();
    let proved = finer.as_ref().unwrap_or(problem);
    let (instance, rules) = (proved.instance(), proved.rules());
    let mut pairs = Vec::with_capacity(instance.pair_count());
    instance.pairs().for_each(|pair| pairs.push(pair));
    let group = |v| instance.shares(v).first().map_or(corrclust_check::Problem::NONE, |share| share.group);
    let Limits { max_size, min_size, max_clusters } = rules.limits;
    let is_layered = !proved.layers().is_empty();
    let stated = corrclust_check::Problem {
        vertices: instance.vertex_count(),
        pairs,
        unlisted: instance.unlisted(),
        masses: instance.vertices().filter(|_| !instance.is_plain() && !is_layered).map(|v| instance.mass(v)).collect(),
        groups: instance.vertices().filter(|_| instance.has_groups() && !is_layered).map(group).collect(),
        layers: instance.vertices().filter(|_| is_layered).map(|v| instance.layers_of(v)).collect(),
        unit: proved.to_real(1),
        must_link: rules.must_link.clone(),
        cannot_link: rules.cannot_link.clone(),
        sources: rules.sources.clone(),
        all_distinct: rules.all_distinct.clone(),
        limits: corrclust_check::Limits { max_size, min_size, max_clusters },
    };
    let units = corrclust_check::check(stated, certificate)?;
    Ok(Proven { problem, units, lower_bound: proved.to_real(units) })
}

impl Proven<'_> {
    /// No clustering that keeps the rules costs less, on the scale of the input.
    pub fn lower_bound(&self) -> f64 {
        self.lower_bound
    }

    /// Whether this proves a clustering optimal. One that breaks a rule, or is not connected as it must be, never is.
    /// A network has a `quality`.
    pub fn status(&self, labels: &[u32], quality: Option<Quality>) -> Status {
        let Self { problem, units, lower_bound } = *self;
        if !problem.allows(labels) {
            return Status::Feasible;
        }
        let cost = problem.cost(labels);
        let status = Status::of(problem, (cost, lower_bound), || problem.instance().cost(labels) <= units);
        quality.map_or(status, |quality| Attained::new(quality, cost, lower_bound).status(problem, status))
    }
}
