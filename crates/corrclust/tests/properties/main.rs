//! What the solver promises, held against brute force and the certificate checker on seeded random problems.
//!
//! A failure names its seed. `CORRCLUST_TEST_ROUNDS=100` runs a hundred times as many seeds.

mod answers;
mod case;
mod certificates;
mod invariance;
mod oracle;

use std::panic::{AssertUnwindSafe, catch_unwind};

use corrclust::{Effort, Settings};
use fastrand::Rng;

fn for_seeds(count: u64, test: impl Fn(&mut Rng)) {
    let rounds = std::env::var("CORRCLUST_TEST_ROUNDS").map_or(1, |text| text.parse().expect("a number of rounds"));
    for seed in 0..count * rounds {
        assert!(catch_unwind(AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)))).is_ok(), "failed for seed {seed}");
    }
}

/// One thread and a random seed, with or without a certificate.
fn settings(effort: Effort, rng: &mut Rng) -> Settings {
    Settings { effort, threads: 1, seed: rng.u64(..), certificate: rng.bool(), ..Settings::default() }
}

fn any_settings(rng: &mut Rng) -> Settings {
    settings(pick(rng, [Effort::Fast, Effort::Standard, Effort::Exact]), rng)
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}
