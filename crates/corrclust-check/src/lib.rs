//! The checker of corrclust's certificates. It shares no code with the solver and computes with integers alone.
//!
//! [`check`] replays a certificate on a [`Problem`] and returns a cost that no clustering can beat.
//! `docs/certificates.md` gives the format and says why each step is sound.

#![forbid(unsafe_code)]

mod buckets;
mod dual;
mod error;
mod forest;
mod gram;
mod graph;
mod limits;
mod parts;
mod problem;
mod reader;
mod rows;
mod stars;
mod tree;
mod vertices;

pub use error::{Error, Fault};
pub use limits::Limits;
pub use problem::Problem;
use reader::Reader;

const MAGIC: &[u8] = b"corrclust certificate\n";

/// How a certificate wants the weights turned into whole units. [`check`] needs the problem in those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Units {
    /// No absolute weight is above this. Bounds on the problem so capped hold for the original too.
    pub cap: Option<f64>,
    /// The units are chosen without regard to the unlisted pairs between components.
    pub by_component: bool,
}

/// The units that a certificate asks for.
pub fn units(certificate: &[u8]) -> Result<Units, Error> {
    Ok(open(certificate)?.1)
}

/// The version of a certificate's format.
pub fn version(certificate: &[u8]) -> Result<u64, Error> {
    Ok(open(certificate)?.0)
}

/// The version, the units, and a reader of what follows them.
fn open(certificate: &[u8]) -> Result<(u64, Units, Reader<'_>), Error> {
    let mut reader = Reader::new(certificate.strip_prefix(MAGIC).ok_or(Error::NotACertificate)?, MAGIC.len());
    let version = reader.number()?;
    let (bits, by_component) = match version {
        1 => (0, false),
        2 => (reader.number()?, false),
        3 | 4 => (reader.number()?, reader.flag()?),
        _ => return Err(Error::Version(version)),
    };
    Ok((version, Units { cap: (bits != 0).then(|| f64::from_bits(bits)), by_component }, reader))
}

/// Checks a certificate and returns the bound it claims: no clustering that keeps the rules costs less.
pub fn check(problem: Problem, certificate: &[u8]) -> Result<i64, Error> {
    let (version, _, mut reader) = open(certificate)?;
    // Before version 4, all-distinct groups entered the fingerprint as cannot-links and sources. The steps hold either way.
    let is_comparable = version >= 4 || problem.all_distinct.is_empty();
    if reader.number()? != problem.fingerprint() && is_comparable {
        return Err(Error::OtherProblem);
    }
    let claimed = reader.number()?;
    let (root, is_too_heavy) = problem.into_graph()?;
    let proved = tree::replay(root, is_too_heavy, version, &mut reader)?;
    reader.finish()?;
    i64::try_from(claimed).ok().filter(|&claimed| claimed <= proved).ok_or(Error::Overclaim { claimed, proved })
}
