//! Three tests that a pair `uv` of positive weight `w` is joined in some optimal clustering. Each shows that a
//! clustering which separates the two can be changed to join them at no loss.
//!
//! - *Dominant edge*: `w` is at least all other absolute weight at `u`. Move `u` to `v`.
//! - *Cut*: `w` is at least all other positive weight at `u` and `v`. Make them a cluster of their own.
//! - *Twins*: per unit of size, the rows of `u` and `v` differ by no more than `w` counts for both. Then moving `u`
//!   to `v` or `v` to `u` loses nothing, because a weighted sum of the two gains is not negative.
//!
//! Contracting other pairs only cancels weight, so a test that held still holds while its vertices are untouched.

use crate::model::{FORBIDDEN, Instance, UnionFind, Vertex, Weight};
use crate::work::Meter;

/// Twins are sought among this many neighbours of a vertex.
const TWIN_TRIES: usize = 8;
/// While fewer than one search in this many finds a twin, only one vertex in this many is searched.
const TWIN_RARITY: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Untouched,
    /// Joined only with vertices whose rows are proportional to its own.
    ExactTwin,
    Joined,
}

/// The weight at a vertex.
#[derive(Clone, Copy, Default)]
struct Totals {
    positive: Weight,
    /// `Weight::MAX` if a rule involves the vertex.
    absolute: Weight,
    heaviest: (Weight, Vertex),
}

/// Labels that join persistent pairs, their number, and how many vertices have a positive pair at all.
pub fn groups(instance: &Instance, meter: &Meter) -> (Vec<u32>, usize, usize) {
    meter.spend(6 * instance.pair_count());
    let everyone: Weight = instance.vertices().map(|v| Weight::from(instance.size(v))).sum();
    let totals: Vec<Totals> = instance.vertices().map(|v| totals(instance, v, everyone)).collect();
    let mut sets = UnionFind::new(totals.len());
    let mut roles = vec![Role::Untouched; totals.len()];
    let (mut searches, mut twins) = (0, 0);
    for u in instance.vertices().take_while(|_| !meter.interrupted()) {
        let Totals { positive, absolute, heaviest: (w, v) } = totals[u as usize];
        if w == 0 || roles[u as usize] != Role::Untouched {
            continue;
        }
        let dominant = 2 * w >= absolute;
        let cut = roles[v as usize] == Role::Untouched && 3 * w >= positive + totals[v as usize].positive;
        let mut partner = (dominant || cut).then_some((v, Role::Joined));
        if partner.is_none() && (searches / TWIN_RARITY <= twins + 8 || u % TWIN_RARITY == 0) {
            partner = twin(instance, u, &totals, &roles, meter);
            (searches, twins) = (searches + 1, twins + u32::from(partner.is_some()));
        }
        if let Some((v, role)) = partner {
            sets.union(u, v);
            (roles[u as usize], roles[v as usize]) = (role, role);
        }
    }
    let (labels, count) = sets.into_labels();
    (labels, count, totals.iter().filter(|totals| totals.positive > 0).count())
}

fn totals(instance: &Instance, v: Vertex, everyone: Weight) -> Totals {
    let (mut totals, mut strangers) = (Totals::default(), everyone - Weight::from(instance.size(v)));
    for (u, w) in instance.neighbours(v) {
        totals.positive += w.max(0);
        totals.absolute = totals.absolute.saturating_add(w.saturating_abs());
        totals.heaviest = if w > totals.heaviest.0 { (w, u) } else { totals.heaviest };
        strangers -= Weight::from(instance.size(u));
    }
    let unlisted = -instance.unlisted() * Weight::from(instance.size(v)) * strangers;
    totals.absolute = if instance.has_sources() { Weight::MAX } else { totals.absolute.saturating_add(unlisted) };
    totals
}

fn twin(instance: &Instance, u: Vertex, totals: &[Totals], roles: &[Role], meter: &Meter) -> Option<(Vertex, Role)> {
    if totals[u as usize].absolute == Weight::MAX {
        return None;
    }
    let size = |v: Vertex| i128::from(instance.size(v));
    let candidates = instance.neighbours(u).filter_map(|(v, w)| {
        if w <= 0 || roles[v as usize] == Role::Joined || totals[v as usize].absolute == Weight::MAX {
            return None;
        }
        let allowance = if roles[v as usize] == Role::Untouched { i128::from(w) * (size(u) + size(v)) } else { 0 };
        // The rows differ at least as much as their sums do.
        let apart = |of: fn(&Totals) -> Weight| {
            (i128::from(of(&totals[u as usize]) - w) * size(v) - i128::from(of(&totals[v as usize]) - w) * size(u))
                .abs()
        };
        (apart(|t| t.positive) <= allowance && apart(|t| t.absolute) <= allowance).then_some((v, allowance))
    });
    candidates.take(TWIN_TRIES).find_map(|(v, allowance)| {
        meter.spend(instance.listed(u).len());
        row_distance(instance, u, v, allowance)
            .map(|distance| (v, if distance == 0 { Role::ExactTwin } else { Role::Joined }))
    })
}

/// The sum of `|size(v) w(u,t) - size(u) w(v,t)|` over third vertices, if it is at most `limit`.
/// The unlisted part of every weight cancels, which leaves the excesses.
fn row_distance(instance: &Instance, u: Vertex, v: Vertex, limit: i128) -> Option<i128> {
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
        let from_u = if a == third { i128::from(excesses_u[i]) * i128::from(instance.size(v)) } else { 0 };
        let from_v = if b == third { i128::from(excesses_v[j]) * i128::from(instance.size(u)) } else { 0 };
        distance += if third == u || third == v { 0 } else { (from_u - from_v).abs() };
        (i, j) = (i + usize::from(a == third), j + usize::from(b == third));
    }
    None
}
