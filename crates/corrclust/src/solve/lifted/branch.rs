//! Branch and bound on connectivity, with the plain solver at each node.
//!
//! Say the plain optimum joins `u` and `v`, but the piece of their cluster that holds `u` does not reach `v`. A
//! connected clustering either parts the two, or joins `u` with `v` and with a vertex on the border of that piece.
//! Each of those cases is the plain problem with more hard rules, and none of them allows the optimum in hand.
//!
//! No cluster spans two components of the main pairs, so each is searched alone, unless they share a limit on the
//! number of clusters.

use super::{LiftedRun, Memory, is_solved, solve_plain};
use crate::model::{Label, MainPairs, MemberLists, Parts, Rules, Vertex, VertexMap, compact, embed};
use crate::solve::{Effort, Settings, Status};
use crate::{Error, Infeasible, Problem};

/// A case that is still to be searched.
struct Case {
    rules: Rules,
    lower_bound: f64,
}

/// The best connected clustering of one component, and what is proved of it.
struct Best {
    labels: Vec<Label>,
    cost: f64,
    lower_bound: f64,
    is_proved: bool,
}

impl LiftedRun<'_> {
    pub(super) fn branch(&mut self) -> Result<(), Error> {
        if !self.is_open(self.cost) {
            return Ok(());
        }
        // A component is held three times over: as it is, without its main pairs, and with the rules of a case.
        if Memory::new(self.problem, self.settings, self.held + 3 * self.problem.bytes()).is_err() {
            return Ok(());
        }
        let components = match self.problem.rules().limits.max_clusters < u32::MAX {
            true => VertexMap::joining(vec![0; self.problem.vertex_count()]),
            false => self.main.pieces(|_, _| true),
        };
        let parts = Parts::new(self.problem, MemberLists::new(components.images(), components.count()));
        let between = self.problem.pairs().filter(|pair| components[pair.u] != components[pair.v]);
        let mut lower_bound: f64 = between.map(|pair| pair.weight.max(0.0)).sum();
        let (mut labels, mut is_proved) = (self.labels.clone(), true);
        for part in 0..parts.count() {
            let members = parts.members(part);
            let mut own = compact(members.iter().map(|&v| self.labels[v as usize]));
            if members.len() < self.problem.rules().limits.min_size as usize {
                return Err(Infeasible::Proved.into());
            } else if members.len() > 1 && !self.context.is_over() {
                let best = self.branch_within(&parts.problem(part)?, own)?;
                (own, lower_bound) = (best.labels, lower_bound + best.lower_bound);
                is_proved &= best.is_proved;
            } else {
                is_proved &= members.len() == 1;
            }
            embed(members, &own, &mut labels);
        }
        self.offer(labels);
        // A certificate holds the plain bound alone.
        if !self.settings.certificate {
            // Sums of decimals can be a last digit off, where the costs themselves are exact.
            let is_met = is_proved && lower_bound >= self.cost * (1.0 - 1e-12);
            (self.lower_bound, self.is_proved) =
                (if is_met { self.cost } else { self.lower_bound.max(lower_bound) }, is_proved);
        }
        Ok(())
    }

    /// Searches one component depth first, beginning from a connected clustering of it, which may break a limit.
    fn branch_within(&mut self, problem: &Problem, labels: Vec<Label>) -> Result<Best, Error> {
        let (main, plain) = (problem.main_pairs().expect("a part keeps its main pairs"), problem.without_main_pairs());
        let cost = if problem.allows(&labels) { problem.cost(&labels) } else { f64::INFINITY };
        let mut best = Best { labels, cost, lower_bound: cost, is_proved: true };
        let is_bounded = !self.settings.is_open_ended();
        let most_cases = self.settings.tuning.lifted_branch_work / problem.instance().size().saturating_pow(2);
        let (mut open, mut searched) = (vec![Case { rules: problem.rules().clone(), lower_bound: 0.0 }], 0);
        while !self.context.is_over()
            && (!is_bounded || searched < most_cases)
            && let Some(case) = open.pop()
        {
            // Rules that contradict each other leave nothing to search.
            let Ok(ruled) = plain.clone().with_rules(case.rules) else { continue };
            let held = self.held + self.problem.bytes() + problem.bytes() + plain.bytes();
            searched += 1;
            let found = match solve_plain(&ruled, &self.case_settings(), held, self.stop) {
                Err(Error::Infeasible(Infeasible::NoneFound)) => {
                    (best.lower_bound, best.is_proved) = (best.lower_bound.min(case.lower_bound), false);
                    continue;
                }
                Err(Error::Infeasible(_)) => continue,
                found => found?,
            };
            self.statistics.include(&found.statistics);
            let (pieces, lower_bound) = (main.split(&found.labels), found.lower_bound.max(case.lower_bound));
            // Whole weights are compared as such, since floating point cannot tell huge ones apart.
            let rank = |labels: &[Label]| (problem.cost(labels), problem.instance().cost(labels));
            let beats = |labels: &[Label], best: &Best| best.cost.is_infinite() || rank(labels) < rank(&best.labels);
            if problem.allows(&pieces) && beats(&pieces, &best) {
                (best.cost, best.labels) = (problem.cost(&pieces), pieces);
            }
            if is_solved(&found) && beats(&found.labels, &best) {
                open.extend(cases(&ruled, main, &found.labels).into_iter().map(|rules| Case { rules, lower_bound }));
            } else {
                best.lower_bound = best.lower_bound.min(lower_bound);
                best.is_proved &= found.status == Status::Optimal;
            }
        }
        let lower_bound = open.iter().map(|case| case.lower_bound).fold(best.lower_bound.min(best.cost), f64::min);
        Ok(Best { lower_bound, is_proved: best.is_proved && open.is_empty(), ..best })
    }

    fn case_settings(&self) -> Settings {
        let effort = if self.settings.is_open_ended() { Effort::Exact } else { Effort::Standard };
        // An exact run repeats only on one thread.
        let threads = if effort == Effort::Exact && self.settings.is_repeatable() { 1 } else { self.settings.threads };
        let memory_limit = Some(self.settings.memory_limit_for(self.problem));
        let (time_limit, start, budget, tuning) = (self.time_left(), None, None, self.settings.tuning.clone());
        Settings {
            effort,
            time_limit,
            memory_limit,
            threads,
            start,
            budget,
            certificate: false,
            tuning,
            ..*self.settings
        }
    }
}

/// Rules that together allow every connected clustering that the problem's own do, but not `labels`, which are not
/// connected. The case that parts the two vertices comes last, to be searched first.
fn cases(problem: &Problem, main: &MainPairs, labels: &[Label]) -> Vec<Rules> {
    let pieces = main.split(labels);
    let is_stranded =
        |u: Vertex, v: Vertex| labels[u as usize] == labels[v as usize] && pieces[u as usize] != pieces[v as usize];
    let heaviest =
        problem.pairs().filter(|pair| is_stranded(pair.u, pair.v)).max_by(|a, b| a.weight.total_cmp(&b.weight));
    let (u, v) = heaviest
        .map(|pair| (pair.u, pair.v))
        .or_else(|| main.disconnected(labels))
        .expect("a cluster is not connected");
    let border_of = |end: Vertex| {
        let is_inside = |w: &Vertex| pieces[*w as usize] == pieces[end as usize];
        let around = problem.instance().vertices().filter(is_inside).flat_map(|w| main.at(w));
        let mut border: Vec<_> = around.copied().filter(|w| !is_inside(w)).collect();
        border.sort_unstable();
        border.dedup();
        border
    };
    let border = std::cmp::min_by_key(border_of(u), border_of(v), Vec::len);
    let with = |joined: &[Vertex], parted: &[Vertex]| {
        let mut rules = problem.rules().clone();
        rules.must_link.extend(joined.iter().map(|&w| (u, w)));
        rules.cannot_link.extend(parted.iter().map(|&w| (u, w)));
        rules
    };
    (0..border.len()).map(|first| with(&[v, border[first]], &border[..first])).chain([with(&[], &[v])]).collect()
}
