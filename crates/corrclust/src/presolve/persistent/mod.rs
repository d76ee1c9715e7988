//! One pass over the vertices, which joins the pairs that some optimal clustering joins.
//!
//! A pass goes in the synchronous steps of [`Instance::steps`]. The blocks of a step test their vertices side by side,
//! each blind to what the others join. Their proposals are then taken in order, but for the few that clash.

mod criteria;

use std::ops::Range;
use std::sync::OnceLock;

use criteria::{Role, Test, Tests, Totals, may_be_twins, partner, totals};
use hashbrown::HashMap;

use crate::model::{ClusterMasses, Instance, SharedUnionFind, Vertex, VertexMap};
use crate::techniques::Profile;
use crate::work::{Meter, parallel};

/// The yield of a large instance is first estimated from this many vertices.
const SAMPLE: usize = 2048;

/// The pairs that one pass joins, and how many by each test.
pub struct PersistentPairs {
    pub map: VertexMap,
    pub dominant: usize,
    pub cuts: usize,
    pub twins: usize,
}

/// What the steps so far have joined.
#[derive(Default)]
struct Pass {
    roles: Vec<Role>,
    /// The pairs of each block.
    joined: Vec<Vec<(Vertex, Vertex)>>,
    twin_searches: usize,
    dominant: usize,
    cuts: usize,
    twins: usize,
}

/// The pairs that one block would join.
#[derive(Default)]
struct Proposals {
    pairs: Vec<(Vertex, Vertex, Test)>,
    twin_searches: usize,
}

/// One pass of the tests, if it removes more than the share `least_yield` of the vertices that have a positive pair.
pub fn find(instance: &Instance, least_yield: f64, meter: &Meter) -> Option<PersistentPairs> {
    let tests = Tests::of(&Profile::of(instance, meter))?;
    let everyone = ClusterMasses::of_everyone(instance.masses());
    let totals_of = |v| totals(instance, v, &everyone);
    if instance.vertex_count() >= meter.tuning().presolve_sampled_vertices
        && !is_promising(instance, totals_of, tests, least_yield, meter)
    {
        return None;
    }
    meter.spend(6 * instance.pair_count());
    let totals = instance.map_vertices(totals_of);
    let mut pass = Pass { roles: vec![Role::Untouched; totals.len()], ..Pass::default() };
    for blocks in instance.steps(meter.tuning()) {
        let proposals = parallel::map_tasks(blocks, |block| pass.propose(instance, &totals, tests, block, meter));
        proposals.into_iter().for_each(|proposals| pass.take(proposals));
    }
    let Pass { joined, dominant, cuts, twins, .. } = pass;
    let active_in = |range: Range<usize>| totals[range].iter().filter(|totals| totals.positive > 0).count();
    let active: usize = parallel::map_ranges(totals.len(), parallel::GRAIN, active_in).into_iter().sum();
    if (dominant + cuts + twins) as f64 <= least_yield * active as f64 || meter.interrupted() {
        return None;
    }
    let sets = SharedUnionFind::new(totals.len());
    parallel::map_tasks(joined, |pairs| sets.union_all(&pairs));
    Some(PersistentPairs { map: VertexMap::onto(sets.into_labels()), dominant, cuts, twins })
}

impl Pass {
    fn propose(
        &self,
        instance: &Instance,
        totals: &[Totals],
        tests: Tests,
        block: Range<Vertex>,
        meter: &Meter,
    ) -> Proposals {
        let (first, rarity) = (block.start, meter.tuning().twin_rarity);
        let place = |v: Vertex| v.wrapping_sub(first) as usize;
        let mut own_roles = self.roles[first as usize..block.end as usize].to_vec();
        let (mut found, mut twins) = (Proposals::default(), self.twins);
        for u in block.take_while(|_| !meter.interrupted()) {
            if totals[u as usize].positive == 0 || own_roles[place(u)] != Role::Untouched {
                continue;
            }
            let seek_twin =
                (self.twin_searches + found.twin_searches) / rarity <= twins + 8 || (u as usize).is_multiple_of(rarity);
            let role = |v: Vertex| *own_roles.get(place(v)).unwrap_or(&self.roles[v as usize]);
            let partner = partner(instance, u, |v| totals[v as usize], role, tests.seeking_twins_if(seek_twin), meter);
            found.twin_searches += usize::from(seek_twin && !matches!(partner, Some((_, Test::Dominant | Test::Cut))));
            let Some((v, test)) = partner else { continue };
            own_roles[place(u)] = test.role();
            if let Some(role) = own_roles.get_mut(place(v)) {
                *role = test.role();
            }
            twins += usize::from(matches!(test, Test::NearTwin | Test::ExactTwin));
            found.pairs.push((u, v, test));
        }
        found
    }

    fn take(&mut self, Proposals { pairs, twin_searches }: Proposals) {
        let mut joined = Vec::with_capacity(pairs.len());
        for (u, v, test) in pairs {
            if test.holds(self.roles[u as usize], self.roles[v as usize]) {
                (self.roles[u as usize], self.roles[v as usize]) = (test.role(), test.role());
                joined.push((u, v));
                match test {
                    Test::Dominant => self.dominant += 1,
                    Test::Cut => self.cuts += 1,
                    Test::NearTwin | Test::ExactTwin => self.twins += 1,
                }
            }
        }
        self.joined.push(joined);
        self.twin_searches += twin_searches;
    }
}

/// Whether enough of a sample of the vertices pass a test. That overstates the yield, as they do not hinder each other.
fn is_promising(
    instance: &Instance,
    totals: impl Fn(Vertex) -> Totals + Copy + Sync,
    tests: Tests,
    least_yield: f64,
    meter: &Meter,
) -> bool {
    // Many of the sample may lean on one hub, whose row is read only once.
    let is_hub = |&v: &Vertex| instance.listed(v).len() * SAMPLE > instance.pair_count();
    let hubs = instance.map_blocks(|block| block.filter(is_hub).map(|v| (v, OnceLock::new())).collect::<Vec<_>>());
    let hubs: HashMap<_, _> = hubs.into_iter().flatten().collect();
    let totals = |v: Vertex| hubs.get(&v).map_or_else(|| totals(v), |known| *known.get_or_init(|| totals(v)));
    // Reading the rows of all possible twins could take longer than the pass itself.
    let is_cheap = |v: Vertex| {
        let rows =
            instance.listed(v).iter().filter(|&&u| may_be_twins(instance, v, u)).map(|&u| instance.listed(u).len());
        rows.sum::<usize>() * SAMPLE <= instance.pair_count()
    };
    let sample: Vec<Vertex> = instance.vertices().step_by(instance.vertex_count() / SAMPLE + 1).collect();
    let passes = |&v: &Vertex| {
        partner(instance, v, totals, |_| Role::Untouched, tests.seeking_twins_if(is_cheap(v)), meter).is_some()
    };
    let outcomes = parallel::concat(parallel::map_tasks(sample.chunks(SAMPLE / 64), |some| {
        some.iter().filter(|&&v| totals(v).positive > 0).map(passes).collect()
    }));
    outcomes.iter().filter(|&&passed| passed).count() as f64 >= least_yield * outcomes.len() as f64
}
