//! Random problems, and the checks that every answer must pass.

use corrclust::{Control, Effort, Limits, Pair, Problem, Rules, Settings, Solution, Status};
use fastrand::Rng;

use crate::{oracle, pick};

/// The relative gap that `optimal` allows when weights are not whole.
const TOLERANCE: f64 = 1e-6;
/// The relative error allowed in a floating-point sum.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub enum Weights {
    Unit,
    Integer,
    Decimal,
    Real,
    /// Over twelve orders of magnitude.
    Wide,
    /// Real, but one in four is far too heavy for the rest to survive rounding.
    Lopsided,
    /// Whole, with a sum just under the limit of 2^60.
    Huge,
}

impl Weights {
    pub fn any(rng: &mut Rng) -> Self {
        pick(rng, [Self::Unit, Self::Integer, Self::Decimal, Self::Real, Self::Wide, Self::Lopsided, Self::Huge])
    }

    fn magnitude(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Unit => 1.0,
            Self::Integer => rng.u32(1..=20).into(),
            Self::Decimal => f64::from(rng.u32(1..=500)) / 100.0,
            Self::Real | Self::Huge => 0.01 + rng.f64(),
            Self::Lopsided => rng.f64() * pick(rng, [1e-9, 1e-9, 1e-9, 1e13]),
            Self::Wide => 10_f64.powf(12.0 * rng.f64() - 6.0),
        }
    }
}

/// A problem as plain data, which the oracle reads without the solver's help.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub n: usize,
    pub pairs: Vec<Pair>,
    pub unlisted: f64,
    pub masses: Vec<f64>,
    pub groups: Vec<u32>,
    pub rules: Rules,
}

impl Case {
    /// Random density, share of negative and fuzzy pairs, and kind of unlisted weight.
    pub fn random(rng: &mut Rng, n: usize, weights: Weights) -> Self {
        let unlisted = if rng.bool() { 0.0 } else { -weights.magnitude(rng) };
        let negative = if unlisted < 0.0 && rng.bool() { 0.0 } else { 0.2 + 0.4 * rng.f64() };
        let (density, fuzzy) = (0.25 + 0.75 * rng.f64(), pick(rng, [0.0, 0.0, 0.1, 0.5]));
        let mut case = Self::draw(n, unlisted, || {
            let sign = if rng.f64() < negative { -1.0 } else { 1.0 };
            (rng.f64() < density).then(|| if rng.f64() < fuzzy { 0.0 } else { sign * weights.magnitude(rng) })
        });
        if let Weights::Huge = weights {
            let total = case.pairs.iter().map(|pair| pair.weight.abs()).sum::<f64>() - unlisted * (n * n) as f64 / 2.0;
            let factor = 0.999 * 2_f64.powi(60) / total.max(-unlisted).max(0.01);
            case = case.map_weights(|weight| (weight * factor).trunc());
        }
        case
    }

    /// Up to 11 vertices, rules half of the time, and masses and groups a quarter of the time each.
    pub fn small(rng: &mut Rng, weights: Weights) -> Self {
        let n = rng.usize(..12).max(rng.usize(..12));
        let mut case = Self::random(rng, n, weights);
        if rng.u8(..4) == 0 && !matches!(weights, Weights::Huge | Weights::Lopsided) {
            let divisor =
                if matches!(weights, Weights::Unit | Weights::Integer) { 1.0 } else { pick(rng, [1.0, 10.0, 7.0]) };
            let least = u32::from(divisor > 1.0);
            case.masses = (0..n).map(|_| f64::from(rng.u32(least..=4 * divisor as u32)) / divisor).collect();
        }
        if rng.u8(..4) == 0 {
            case.groups = (0..n).map(|_| pick(rng, [0, 0, 1, 1, 7, Problem::NO_GROUP])).collect();
        }
        if rng.bool() { case.with_rules(rng) } else { case }
    }

    pub fn any_small(rng: &mut Rng) -> Self {
        let weights = Weights::any(rng);
        Self::small(rng, weights)
    }

    /// Weights of random sign on all pairs. From about 35 vertices, a proof needs branching.
    pub fn dense(rng: &mut Rng, n: usize, weights: Weights) -> Self {
        Self::draw(n, 0.0, || Some(pick(rng, [-1.0, 1.0]) * weights.magnitude(rng)))
    }

    fn draw(n: usize, unlisted: f64, mut weight: impl FnMut() -> Option<f64>) -> Self {
        let pairs = oracle::all_pairs(n).filter_map(|(u, v)| Some(Pair::new(u, v, weight()?))).collect();
        Self { n, pairs, unlisted, ..Self::default() }
    }

    /// Adds some rules of each kind, which a hidden clustering keeps.
    pub fn with_rules(mut self, rng: &mut Rng) -> Self {
        let hidden: Vec<_> = (0..self.n).map(|_| rng.usize(..=self.n / 2)).collect();
        let share = pick(rng, [0.0, 1.0, 3.0]) / self.n as f64;
        (self.rules.must_link, self.rules.cannot_link) = oracle::all_pairs(self.n)
            .filter(|_| rng.f64() < share)
            .partition(|&(u, v)| hidden[u as usize] == hidden[v as usize]);
        if rng.bool() {
            let rank = |v: usize| hidden[..v].iter().filter(|&&label| label == hidden[v]).count() as u32;
            self.rules.sources = (0..self.n).map(|v| rank(v) + hidden[v] as u32 % 3).collect();
            self.rules.sources.iter_mut().filter(|_| rng.u8(..8) == 0).for_each(|source| *source = Rules::NO_SOURCE);
        }
        if self.n > 0 && rng.u8(..3) == 0 {
            let mut group = || {
                let mut members: Vec<_> = (0..rng.usize(2..5)).map(|_| rng.u32(..self.n as u32)).collect();
                members.sort_by_key(|&v| hidden[v as usize]);
                members.dedup_by_key(|v| hidden[*v as usize]);
                members
            };
            // So many that the solver cannot give each a bit.
            self.rules.all_distinct = [vec![group(); 64], vec![group(), group(), group()]].concat();
        }
        self
    }

    pub fn map_weights(&self, change: impl Fn(f64) -> f64) -> Self {
        let pairs = self.pairs.iter().map(|&pair| Pair { weight: change(pair.weight), ..pair }).collect();
        Self { pairs, unlisted: change(self.unlisted), ..self.clone() }
    }

    pub fn problem(&self) -> Problem {
        let builder = Problem::builder(self.n, self.pairs.clone()).unlisted(self.unlisted);
        let problem = builder.masses(self.masses.clone()).groups(self.groups.clone()).build().unwrap();
        problem.with_rules(self.rules.clone()).unwrap()
    }

    /// Solves, and checks all that can be checked without knowing the optimum.
    pub fn solve(&self, settings: &Settings) -> Solution {
        self.solve_with(settings, Control::default())
    }

    pub fn solve_with(&self, settings: &Settings, control: Control) -> Solution {
        let problem = self.problem();
        let solution = corrclust::solve_with(&problem, settings, control).unwrap();
        let Solution { cost, lower_bound, status, ref labels, .. } = solution;
        let true_cost = oracle::cost(self, labels).expect("the clustering keeps the rules");
        assert!(at_most(cost, true_cost) && at_most(true_cost, cost), "cost {cost} is really {true_cost}");
        assert!((0.0..=cost).contains(&lower_bound), "bound {lower_bound} for cost {cost}");
        let in_order = labels.iter().try_fold(0, |next, &label| (label <= next).then(|| next.max(label + 1)));
        assert_eq!(in_order, Some(solution.clusters as u32), "clusters are numbered by smallest member");

        let to_the_end = settings.budget.is_none() && settings.time_limit.is_none() && control.stop.is_none();
        if status == Status::Optimal {
            assert!(cost - lower_bound <= self.tolerance() * cost, "optimal with bound {lower_bound} for cost {cost}");
        } else {
            assert!(settings.effort != Effort::Exact || !to_the_end, "exact ended at {lower_bound} for cost {cost}");
        }
        assert_eq!(solution.certificate.is_some(), settings.certificate);
        if let Some(certificate) = &solution.certificate {
            let corrclust_check::Units { cap, by_component, .. } = corrclust_check::units(certificate).unwrap();
            let units = corrclust::model::Units { cap, by_component };
            let problem = if units == problem.units() { problem.clone() } else { problem.in_units(units).unwrap() };
            let proved = corrclust_check::check(for_checker(&problem), certificate).unwrap();
            assert_eq!(problem.to_real(proved).min(cost), lower_bound, "the certificate proves the reported bound");
        }
        solution
    }

    /// Holds an answer against the optimum, which may itself be known only within `slack`, relatively.
    pub fn compare(&self, solution: &Solution, optimum: f64, slack: f64) {
        let Solution { cost, lower_bound, .. } = *solution;
        let bounds = solution.history.iter().map(|progress| progress.lower_bound).chain([lower_bound]);
        bounds.for_each(|bound| assert!(at_most(bound, optimum), "bound {bound} above the optimum {optimum}"));
        assert!(at_most(optimum * (1.0 - slack), cost), "cost {cost} below the optimum {optimum}");
        if solution.status == Status::Optimal {
            assert!(at_most(cost * (1.0 - self.tolerance()), optimum), "{cost} is called optimal, but {optimum} is");
        }
    }

    /// The relative gap that `optimal` allows.
    pub fn tolerance(&self) -> f64 {
        let mut weights = self.pairs.iter().map(|pair| pair.weight).chain([self.unlisted]).chain(self.masses.clone());
        if weights.all(|weight| weight.fract() == 0.0) { 0.0 } else { TOLERANCE }
    }
}

/// `a <= b`, but for rounding.
pub fn at_most(a: f64, b: f64) -> bool {
    a <= b + ROUNDING * b.abs()
}

pub fn for_checker(problem: &Problem) -> corrclust_check::Problem {
    let (instance, Rules { must_link, cannot_link, sources, all_distinct, limits }) =
        (problem.instance(), problem.rules().clone());
    let plain = corrclust_check::Problem::new(problem.vertex_count(), instance.pairs().collect(), instance.unlisted());
    let Limits { max_size, min_size, max_clusters } = limits;
    let limits = corrclust_check::Limits { max_size, min_size, max_clusters };
    let masses = instance.vertices().map(|v| instance.mass(v)).collect();
    let group = |v| instance.shares(v).first().map_or(Problem::NO_GROUP, |share| share.group);
    let groups = instance.vertices().map(group).collect();
    corrclust_check::Problem {
        masses,
        groups,
        unit: problem.to_real(1),
        must_link,
        cannot_link,
        sources,
        all_distinct,
        limits,
        ..plain
    }
}
