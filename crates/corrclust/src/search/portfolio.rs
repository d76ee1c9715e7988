//! The ways to improve a clustering, and how effort is shared among them: by what each has lately achieved.

use fastrand::Rng;

use super::anneal::anneal;
use super::clustering::Clustering;
use super::focus::firm_cores;
use super::multilevel::{Origin, cycle, lift, project};
use super::{Answer, chains, polish, recombine};
use crate::model::Instance;
use crate::work::Meter;

/// The ticks of an attempt, for each unit of the instance's size.
const SHORTEST: f64 = 100.0;
const LONGEST: f64 = 100_000.0;
/// With fewer left, there is time only to polish.
const TOO_SHORT: f64 = 25.0;
/// Starting afresh takes the best of up to this many starts.
const MAX_STARTS: usize = 4;
/// A method gets at most 2 to the power of this times its usual share.
const MAX_FAVOUR: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
enum Method {
    /// Anneal the vertices, from a temperature that unsettles about this share of them.
    Anneal(f32),
    /// Anneal parts of clusters.
    AnnealGroups,
    Chains,
    /// Start afresh, to escape a wrong choice of large clusters.
    Rebuild,
    /// Contract the firm cores of the clusters, and use the other methods on what is left.
    Focus,
}

const METHODS: [Method; 7] = [
    Method::Anneal(0.05),
    Method::Chains,
    Method::Rebuild,
    Method::Anneal(0.22),
    Method::AnnealGroups,
    Method::Anneal(0.5),
    Method::Focus,
];

#[derive(Clone, Default)]
pub struct Portfolio {
    /// For each method, its work so far, discounted by the favour it had at the time.
    charged: [f64; METHODS.len()],
    /// For each method, the logarithm of how much more than its usual share it gets.
    favour: [f64; METHODS.len()],
    /// The recent gain per tick.
    usual_rate: f64,
    spent: [u64; METHODS.len()],
    /// Whether this is the portfolio inside [`Method::Focus`], the last method, which it then leaves out.
    focused: bool,
}

impl Portfolio {
    /// Makes one attempt with the method that is most due, and keeps what got better.
    pub fn attempt(&mut self, instance: &Instance, answer: &mut Answer, rng: &mut Rng, meter: &Meter) {
        let (began, before) = (meter.spent(), answer.cost);
        let (shortest, longest) = (SHORTEST * size(instance), LONGEST * size(instance));
        let weight = |method: usize| METHODS[method].share(instance) * self.favour[method].exp2();
        let due = |method: usize| self.charged[method] + shortest / weight(method);
        let methods = 0..METHODS.len() - usize::from(self.focused);
        let pick = methods.min_by(|&a, &b| due(a).total_cmp(&due(b))).unwrap_or(0);
        // A method's attempts grow with its work, since slower cooling finds what quick cooling has missed.
        let growth = if METHODS[pick].leads(instance) { 2.0 } else { 0.3_f64.powf(rng.f64()) };
        let ticks = (self.spent[pick] as f64 * growth).clamp(shortest, longest);
        let labels = match ticks.min(meter.left() as f64) {
            few if few < TOO_SHORT * size(instance) => polish(instance, answer.labels.clone(), rng, meter),
            ticks => METHODS[pick].run(instance, &answer.labels, ticks as u64, rng, meter),
        };
        answer.absorb(instance, &labels, meter);

        let ticks = meter.spent() - began;
        let rate = (before - answer.cost) as f64 / ticks as f64;
        let change = if rate > self.usual_rate / 2.0 { 1.0 } else { -0.5 };
        self.favour[pick] = (self.favour[pick] + change).clamp(0.0, MAX_FAVOUR);
        self.usual_rate = (self.usual_rate + rate) / 2.0;
        self.charged[pick] += ticks as f64 / (METHODS[pick].share(instance) * self.favour[pick].exp2());
        self.spent[pick] += ticks;
    }
}

fn size(instance: &Instance) -> f64 {
    (instance.pair_count() + 8 * instance.vertex_count()) as f64
}

fn is_dense(instance: &Instance) -> bool {
    3 * instance.pair_count() > instance.vertex_count().pow(2)
}

impl Method {
    /// Where nearly all pairs have weight, long coolings of the vertices do best by far.
    fn leads(self, instance: &Instance) -> bool {
        matches!(self, Self::Anneal(0.1..0.3)) && is_dense(instance)
    }

    /// Its usual share of the work.
    fn share(self, instance: &Instance) -> f64 {
        match self {
            _ if self.leads(instance) => 60.0,
            // Unlisted weight keeps clusters small and their borders in flux, so less heat is needed.
            Self::Anneal(unrest) if unrest < 0.3 => 2.0 + f64::from((unrest < 0.1) == (instance.unlisted() != 0)),
            Self::Rebuild if !is_dense(instance) => 2.0,
            _ => 1.0,
        }
    }

    fn run(self, instance: &Instance, labels: &[u32], ticks: u64, rng: &mut Rng, meter: &Meter) -> Vec<u32> {
        let (start, labels, spread) = (labels, Origin::Given(labels.to_vec()), 1.4_f32.powf(rng.f32() - 0.5));
        let heat = |unrest: f32| {
            move |top: &mut Clustering, rng: &mut Rng| {
                anneal(top, unrest * spread, (ticks as f64 * size(top.instance) / size(instance)) as u64, rng, meter);
            }
        };
        match self {
            Self::Anneal(unrest) => polish(instance, cycle(instance, labels, 0, heat(unrest), rng, meter), rng, meter),
            Self::AnnealGroups => cycle(instance, labels, rng.usize(1..=4), heat(0.2), rng, meter),
            Self::Chains => cycle(instance, labels, 0, |top, rng| chains::run(top, ticks, rng, meter), rng, meter),
            Self::Focus => {
                let (cores, count) = firm_cores(instance, start, 0.1 * 5_f64.powf(rng.f64()), meter);
                let (coarse, turn) = (instance.contract(&cores, count), meter.fresh(ticks));
                let (mut answer, mut portfolio) = (
                    Answer::new(&coarse, project(start, &cores, count)),
                    Portfolio { focused: true, ..Portfolio::default() },
                );
                while !turn.exhausted() {
                    portfolio.attempt(&coarse, &mut answer, rng, &turn);
                }
                meter.spend(turn.spent() as usize + 12 * instance.pair_count());
                cycle(instance, Origin::Given(lift(&answer.labels, &cores)), 0, |_, _| {}, rng, meter)
            }
            Self::Rebuild => {
                let (began, mut starts) = (meter.spent(), 1);
                let start = |rng: &mut Rng| {
                    cycle(instance, Origin::Gathered, [0, 1, usize::MAX][rng.usize(..3)], |_, _| {}, rng, meter)
                };
                let mut fresh = start(rng);
                while starts < MAX_STARTS && (starts < 2 || meter.spent() - began < ticks) && !meter.interrupted() {
                    (fresh, starts) = (recombine(instance, &fresh, &start(rng), meter), starts + 1);
                }
                let fresh = polish(instance, fresh, rng, meter);
                polish(instance, cycle(instance, Origin::Given(fresh), 0, heat(0.1), rng, meter), rng, meter)
            }
        }
    }
}
