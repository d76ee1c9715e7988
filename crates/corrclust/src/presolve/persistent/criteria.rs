//! Three tests that a pair `uv` of positive weight `w` is joined in some optimal clustering. Each shows that a
//! clustering which separates the two can be changed to join them at no loss.
//!
//! - *Dominant edge*: `w` is at least all other absolute weight at `u`. Move `u` to `v`.
//! - *Cut*: `w` is at least all other positive weight at `u` and `v`. Make them a cluster of their own.
//! - *Twins*: per unit of mass, the rows of `u` and `v` differ by no more than `w` counts for both. Then moving `u`
//!   to `v` or `v` to `u` loses nothing, because a weighted sum of the two gains is not negative.
//!
//! Contracting other pairs only cancels weight, so a test that held still holds while its vertices are untouched.
//! The first two are the heavy edge rules of Böcker, Briesemeister and Klau, *Exact algorithms for cluster editing:
//! evaluation and experiments* (2011); the third extends their similar neighbourhood rule to masses.

use crate::model::{ClusterMasses, FORBIDDEN, Instance, Vertex, Weight};
use crate::techniques::{Profile, Technique};
use crate::work::Meter;

/// A vertex seeks no twin with more than this many times its pairs.
const HUB_FACTOR: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Dominant,
    Cut,
    NearTwin,
    ExactTwin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Untouched,
    /// Joined only with vertices whose rows are proportional to its own.
    ExactTwin,
    Joined,
}

impl Test {
    /// Whether the test still holds for a pair whose ends have come to these roles. The first is the one tested.
    pub fn holds(self, of_u: Role, of_v: Role) -> bool {
        of_u == Role::Untouched
            && match self {
                Self::Dominant => true,
                Self::Cut | Self::NearTwin => of_v == Role::Untouched,
                Self::ExactTwin => of_v != Role::Joined,
            }
    }

    /// The role that joining gives to both ends.
    pub fn role(self) -> Role {
        if self == Self::ExactTwin { Role::ExactTwin } else { Role::Joined }
    }
}

/// Which tests are in use.
#[derive(Clone, Copy)]
pub struct Tests {
    dominant: bool,
    cut: bool,
    twin: bool,
}

impl Tests {
    /// Those that apply to an instance, if any do.
    pub fn of(profile: &Profile) -> Option<Self> {
        let [dominant, cut, twin] =
            [Technique::DominantPairs, Technique::Cuts, Technique::Twins].map(|t| profile.uses(t));
        (dominant || cut || twin).then_some(Self { dominant, cut, twin })
    }

    pub fn seeking_twins_if(self, is_worthwhile: bool) -> Self {
        Self { twin: self.twin && is_worthwhile, ..self }
    }
}

/// The weight at a vertex.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub positive: Weight,
    /// `Weight::MAX` if a rule involves the vertex.
    absolute: Weight,
    heaviest: (Weight, Vertex),
}

/// A neighbour that `u` can be joined with, and the test that shows it.
#[inline]
pub fn partner(
    instance: &Instance,
    u: Vertex,
    totals: impl Fn(Vertex) -> Totals,
    role: impl Fn(Vertex) -> Role,
    tests: Tests,
    meter: &Meter,
) -> Option<(Vertex, Test)> {
    let Totals { positive, absolute, heaviest: (w, v) } = totals(u);
    if tests.dominant && 2 * w >= absolute {
        Some((v, Test::Dominant))
    } else if tests.cut && 2 * w >= positive && role(v) == Role::Untouched && 3 * w >= positive + totals(v).positive {
        Some((v, Test::Cut))
    } else {
        tests.twin.then(|| twin(instance, u, totals, role, meter))?
    }
}

#[inline]
pub fn totals(instance: &Instance, v: Vertex, everyone: &ClusterMasses) -> Totals {
    let (mut totals, mut unlisted_products) = (Totals::default(), everyone.product_at_home(v, 0));
    for (u, w) in instance.neighbours(v) {
        totals.positive += w.max(0);
        totals.absolute = totals.absolute.saturating_add(w.saturating_abs());
        totals.heaviest = if w > totals.heaviest.0 { (w, u) } else { totals.heaviest };
        unlisted_products -= if instance.unlisted() == 0 { 0 } else { instance.masses().product(u, v) };
    }
    let unlisted = -instance.unlisted() * unlisted_products;
    totals.absolute =
        if instance.loads().sets().hold(v) { Weight::MAX } else { totals.absolute.saturating_add(unlisted) };
    totals
}

/// A hub is no twin of its leaves, and reading its row for each of them would take quadratic time.
#[inline]
pub fn may_be_twins(instance: &Instance, u: Vertex, v: Vertex) -> bool {
    instance.listed(v).len() <= HUB_FACTOR * instance.listed(u).len()
}

fn twin(
    instance: &Instance,
    u: Vertex,
    totals: impl Fn(Vertex) -> Totals,
    role: impl Fn(Vertex) -> Role,
    meter: &Meter,
) -> Option<(Vertex, Test)> {
    let at_u = totals(u);
    if at_u.absolute == Weight::MAX {
        return None;
    }
    let candidates = instance.neighbours(u).filter_map(|(v, w)| {
        if w <= 0 || role(v) == Role::Joined || !may_be_twins(instance, u, v) {
            return None;
        }
        let (at_v, (of_u, of_v)) = (totals(v), proportions(instance, u, v)?);
        let allowance = if role(v) == Role::Untouched { i128::from(w) * (of_u + of_v) } else { 0 };
        // The rows differ at least as much as their sums do.
        let is_near = |a: Weight, b: Weight| (i128::from(a - w) * of_v - i128::from(b - w) * of_u).abs() <= allowance;
        let may_be = at_v.absolute < Weight::MAX
            && is_near(at_u.positive, at_v.positive)
            && is_near(at_u.absolute, at_v.absolute);
        may_be.then_some((v, (of_u, of_v), allowance))
    });
    candidates.take(meter.tuning().twin_tries).find_map(|(v, proportions, allowance)| {
        meter.spend(instance.listed(u).len() + instance.listed(v).len());
        let distance = row_distance(instance, (u, v), proportions, allowance)?;
        Some((v, if distance == 0 { Test::ExactTwin } else { Test::NearTwin }))
    })
}

/// Two positive numbers in whose ratio the unlisted weights of `u` and `v` stand to every third vertex, if there are.
fn proportions(instance: &Instance, u: Vertex, v: Vertex) -> Option<(i128, i128)> {
    match (instance.mass(u), instance.mass(v)) {
        (0, 0) => Some((1, 1)),
        (0, _) | (_, 0) => None,
        (a, b) => instance.masses().are_proportional(u, v).then_some((a.into(), b.into())),
    }
}

/// The sum of `|of_v * w(u,t) - of_u * w(v,t)|` over third vertices, if it is at most `limit`.
/// The unlisted part of every weight cancels, which leaves the excesses.
fn row_distance(
    instance: &Instance,
    (u, v): (Vertex, Vertex),
    (of_u, of_v): (i128, i128),
    limit: i128,
) -> Option<i128> {
    let ((targets_u, excesses_u), (targets_v, excesses_v)) = (instance.row(u), instance.row(v));
    debug_assert!(!excesses_u.contains(&FORBIDDEN) && !excesses_v.contains(&FORBIDDEN));
    let (mut i, mut j, mut distance) = (0, 0, 0);
    while distance <= limit {
        let (a, b) =
            (targets_u.get(i).copied().unwrap_or(Vertex::MAX), targets_v.get(j).copied().unwrap_or(Vertex::MAX));
        let third = a.min(b);
        if third == Vertex::MAX {
            return Some(distance);
        }
        let from_u = if a == third { i128::from(excesses_u[i]) * of_v } else { 0 };
        let from_v = if b == third { i128::from(excesses_v[j]) * of_u } else { 0 };
        distance += if third == u || third == v { 0 } else { (from_u - from_v).abs() };
        (i, j) = (i + usize::from(a == third), j + usize::from(b == third));
    }
    None
}
