//! The weights that the certificates of earlier releases speak of.

use corrclust::Problem;
use corrclust_io::Result;

use crate::context::{Circumstances, Evidence, Rule, Strictness};
use crate::{CertificateError, Dataset, verify_certificate};

/// The version that release 0.3 wrote. Those before it speak of plain weights.
const VERSION_OF_0_3: u64 = 3;
/// Labels of both kinds could add up to this many tenths of a bit to all pairs in that release, or take them off.
const MOST_TENTHS: i32 = 30;

impl Dataset {
    /// The problem that a certificate speaks of, and a note that says so, if an earlier release made it of this
    /// input with other weights than today's. The fingerprint of the certificate tells which.
    pub fn problem_of_older(&self, certificate: &[u8]) -> Result<Option<(Problem, &'static str)>> {
        let (Some(context), Ok(version)) = (&self.reading.context, corrclust_check::version(certificate)) else {
            return Ok(None);
        };
        let pairs = || context.plain_pairs(&self.problem).collect();
        if version < VERSION_OF_0_3 {
            let plain = Problem::builder(self.ids.len(), pairs()).unlisted(context.plain_unlisted).build()?;
            let note = "a certificate of release 0.2 or earlier speaks of the plain weights";
            return Ok(Some((self.binding.impose(plain, &self.ids)?, note)));
        }
        let is_of = |problem: &Problem| is_of(problem, certificate);
        if version > VERSION_OF_0_3 || context.strictness != Strictness::USUAL || is_of(&self.problem) {
            return Ok(None);
        }
        let today = context.circumstances(&self.problem, &self.binding);
        let has_both = [true, false].iter().all(|&kind| today.labels.iter().any(|label| label.is_match == kind));
        let shifts = (1..=MOST_TENTHS).filter(|_| has_both).flat_map(|tenths| [tenths, -tenths]);
        for tenths in [0].into_iter().chain(shifts) {
            let rule = Rule::Release03 { shift: f64::from(tenths) / 10.0 };
            let evidence = Evidence::new(pairs(), Circumstances { bits: context.released_bits, rule, ..today });
            let problem = self.binding.impose(evidence.into_problem(Strictness::USUAL)?, &self.ids)?;
            if is_of(&problem) {
                return Ok(Some((problem, "this certificate speaks of the weights of release 0.3")));
            }
        }
        Ok(None)
    }
}

fn is_of(problem: &Problem, certificate: &[u8]) -> bool {
    !matches!(verify_certificate(problem, certificate), Err(CertificateError::OtherProblem))
}
