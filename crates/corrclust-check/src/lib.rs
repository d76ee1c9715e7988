//! The checker of corrclust's certificates. It shares no code with the solver and computes with integers alone.
//!
//! [`check`] replays a certificate on a [`Problem`] and returns a cost that no clustering can beat.
//! `docs/certificates.md` gives the format and says why each step is sound.

#![forbid(unsafe_code)]

mod buckets;
mod dual;
mod error;
mod graph;
mod parts;
mod problem;
mod reader;
mod rows;
mod tree;

pub use error::{Error, Fault};
pub use problem::Problem;
use reader::Reader;

const MAGIC: &[u8] = b"corrclust certificate\n";

/// The cap that a certificate asks for. If there is one, [`check`] needs the problem with no absolute weight above it,
/// whose bounds hold for the original too.
pub fn cap(certificate: &[u8]) -> Result<Option<f64>, Error> {
    Ok(open(certificate)?.0)
}

/// The cap, and a reader of what follows it.
fn open(certificate: &[u8]) -> Result<(Option<f64>, Reader<'_>), Error> {
    let mut reader = Reader::new(certificate.strip_prefix(MAGIC).ok_or(Error::NotACertificate)?, MAGIC.len());
    let bits = match reader.number()? {
        1 => 0,
        2 => reader.number()?,
        version => return Err(Error::Version(version)),
    };
    Ok(((bits != 0).then(|| f64::from_bits(bits)), reader))
}

/// Checks a certificate and returns the bound it claims: no clustering that keeps the rules costs less.
pub fn check(problem: Problem, certificate: &[u8]) -> Result<i64, Error> {
    let (_, mut reader) = open(certificate)?;
    if reader.number()? != problem.fingerprint() {
        return Err(Error::OtherProblem);
    }
    let claimed = reader.number()?;
    let proved = tree::replay(problem.into_graph()?, &mut reader)?;
    reader.finish()?;
    i64::try_from(claimed).ok().filter(|&claimed| claimed <= proved).ok_or(Error::Overclaim { claimed, proved })
}
