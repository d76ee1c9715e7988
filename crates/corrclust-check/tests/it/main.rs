//! Certificates written out by hand, true and forged. The solver's tests check those that it writes.

mod fixture;
mod forged;
mod large;
mod layers;
mod limits;
mod version_3;

use corrclust_check::{Error, Fault, Problem, check};

const END: u64 = 0;
const BOUND: u64 = 1;
const FIX: u64 = 2;
const BRANCH: u64 = 3;
const SPLIT: u64 = 4;
const FOREST: u64 = 5;
const CYCLE: u64 = 0;
const STAR: u64 = 1;

fn encode(problem: &Problem, claim: u64, steps: &[u64]) -> Vec<u8> {
    encode_in(1, problem, claim, steps)
}

fn encode_in(version: u64, problem: &Problem, claim: u64, steps: &[u64]) -> Vec<u8> {
    // Versions 2 and 3 each have one more number for its units.
    let header = [&[version, 0, 0][..version.min(3) as usize], &[problem.fingerprint(), claim]].concat();
    let mut bytes = b"corrclust certificate\n".to_vec();
    for mut number in header.into_iter().chain(steps.iter().copied()) {
        while number > 127 {
            bytes.push((number % 128 + 128) as u8);
            number /= 128;
        }
        bytes.push(number as u8);
    }
    bytes
}

/// The most that these steps prove, or what is wrong with them.
fn proves(problem: &Problem, steps: &[&[u64]]) -> Result<i64, Fault> {
    proves_in(1, problem, steps)
}

fn proves_in(version: u64, problem: &Problem, steps: &[&[u64]]) -> Result<i64, Fault> {
    match check(problem.clone(), &encode_in(version, problem, u64::MAX, &steps.concat())) {
        Err(Error::Overclaim { proved, .. }) => Ok(proved),
        Err(Error::Step { fault, .. }) => Err(fault),
        other => panic!("{other:?}"),
    }
}

/// A Bound step from rows of `[multiplier, shape, vertices..]`.
fn bound(shift: u64, rows: &[&[u64]]) -> Vec<u64> {
    let rows = rows.iter().flat_map(|row| [&row[..2], &[row.len() as u64 - 2], &row[2..]].concat());
    [BOUND, shift].into_iter().chain(rows).chain([0]).collect()
}

fn fix(cutoff: u64, together: &[[u64; 2]], apart: &[[u64; 2]]) -> Vec<u64> {
    [&[FIX, cutoff, together.len() as u64], together.as_flattened(), &[apart.len() as u64], apart.as_flattened()]
        .concat()
}

/// The optimum is 2: cut 0-2.
fn triangle() -> Problem {
    Problem::new(3, vec![(0, 1, 5), (0, 2, 2), (1, 2, -4)], 0)
}
