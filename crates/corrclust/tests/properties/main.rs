//! What the solver promises, held against brute force and the certificate checker on seeded random problems.
//!
//! A failure names its seed. `CORRCLUST_TEST_ROUNDS=100` runs a hundred times as many seeds.

mod answers;
mod case;
mod certificates;
mod invariance;
mod limits;
mod oracle;

use std::panic::{AssertUnwindSafe, catch_unwind};

use corrclust::{Effort, Settings, Tuning, TuningValue};
use fastrand::Rng;

fn for_seeds(count: u64, test: impl Fn(&mut Rng)) {
    let rounds = std::env::var("CORRCLUST_TEST_ROUNDS").map_or(1, |text| text.parse().expect("a number of rounds"));
    for seed in 0..count * rounds {
        assert!(catch_unwind(AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)))).is_ok(), "failed for seed {seed}");
    }
}

/// One thread and a random seed, with or without a certificate, and half of the time with a random tuning.
fn settings(effort: Effort, rng: &mut Rng) -> Settings {
    let tuning = if rng.bool() { random_tuning(rng) } else { Tuning::default() };
    let settings = Settings::default().with_effort(effort).with_threads(1).with_seed(rng.u64(..));
    settings.with_certificate(rng.bool()).with_tuning(tuning)
}

/// Moves about half of the values, mostly down: that leads small instances along the paths of huge ones.
/// Also switches a few techniques off.
fn random_tuning(rng: &mut Rng) -> Tuning {
    let mut tuning = Tuning::default();
    for &TuningValue { name, default, least, most, .. } in Tuning::VALUES {
        let value = match rng.u8(..8) {
            0 | 1 => least,
            2 => least + (default - least) * rng.f64().powi(4),
            3 => default + (most.min(2.0 * default) - default) * rng.f64(),
            _ => continue,
        };
        tuning.set(name, value).unwrap();
    }
    (0..3).for_each(|_| tuning.set(rng.choice(Tuning::SWITCHES).unwrap(), 0.0).unwrap());
    // Without triangles and stars, a tree on twenty vertices tries clusterings for hours.
    tuning.set("stars", 1.0).unwrap();
    tuning
}

fn any_settings(rng: &mut Rng) -> Settings {
    settings(pick(rng, [Effort::Fast, Effort::Standard, Effort::Exact]), rng)
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}
