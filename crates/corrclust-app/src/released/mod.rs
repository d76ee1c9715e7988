//! The weights that the certificates of earlier releases speak of.

mod rules;

use corrclust::Problem;
use corrclust_io::{Result, Scale};

use crate::context::{Circumstances, Evidence, Rule, Strictness};
use crate::{CertificateError, Dataset, Options, maths, verify_certificate};

/// The version that release 0.3 wrote. Those before it speak of plain weights.
const VERSION_OF_0_3: u64 = 3;
/// Labels of both kinds could add up to this many tenths of a bit to all pairs in that release, or take them off.
const MOST_TENTHS: i32 = 30;

/// A way to read the input of a dataset again.
pub(crate) struct Origin(Box<dyn Fn() -> Result<Dataset> + Send + Sync>);

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Origin")
    }
}

impl Dataset {
    /// Keeps `read`, which gave this dataset, if earlier releases may have made another problem of the input.
    pub fn keep_origin(&mut self, options: &Options, read: impl Fn(&Options) -> Result<Self> + Send + Sync + 'static) {
        let is_rounded = self.reading.scale.is_some_and(|scale| scale != Scale::Linear || options.threshold.is_some());
        if is_rounded || !options.labels.is_empty() || options.freeze && options.lifted.is_some() {
            let options = Options { threads: 1, ..options.clone() };
            self.origin = Some(Origin(Box::new(move || read(&options))));
        }
    }

    /// The problem that a certificate speaks of, and a note that says so, if an earlier release made it of this
    /// input with other weights than today's. The fingerprint of the certificate tells which.
    pub fn problem_of_older(&self, certificate: &[u8]) -> Result<Option<(Problem, &'static str)>> {
        let found = self.problem_by_older_rule(certificate)?;
        let is_released = corrclust_check::version(certificate).is_ok_and(|version| version <= VERSION_OF_0_3);
        let Some(Origin(read)) = self.origin.as_ref().filter(|_| is_released) else { return Ok(found) };
        let is_unchanged = |again: Self| {
            again.problem.pairs().eq(self.problem.pairs())
                && again.problem.rules() == self.problem.rules()
                && again.ids.len() == self.ids.len()
        };
        if self.is_of(found.as_ref().map_or(&self.problem, |(problem, _)| problem), certificate)
            || !read().is_ok_and(is_unchanged)
        {
            return Ok(found);
        }
        // Those releases took the platform's logarithms, and scores in single precision as they were. Beside lifted
        // pairs, they kept the pairs of frozen records, and refused a frozen cluster that those did not connect. A
        // missing hit of a search weighed nothing, and a label of 0.5 was a match.
        maths::as_released(|| {
            let Ok(again) = read() else { return Ok(found) };
            let older = again.problem_by_older_rule(certificate)?;
            let note = match again.binding.frozen().and(again.problem.lifted_pairs()) {
                Some(_) => "this certificate speaks of the pairs of frozen records too, as release 0.3 did",
                None => "this certificate speaks of the weights as an earlier release made them",
            };
            let mut older = older.unwrap_or((again.problem, note));
            if again.binding.labels.answers != self.binding.labels.answers {
                older.1 = "this certificate speaks of the problem of release 0.3, in which a label of 0.5 is a match";
            }
            Ok(self.is_of(&older.0, certificate).then_some(older).or(found))
        })
    }

    fn problem_by_older_rule(&self, certificate: &[u8]) -> Result<Option<(Problem, &'static str)>> {
        let (Some(context), Ok(version)) = (&self.reading.context, corrclust_check::version(certificate)) else {
            return Ok(None);
        };
        let pairs = || context.plain_pairs(&self.problem).collect();
        if version < VERSION_OF_0_3 {
            let plain = Problem::builder(self.ids.len(), pairs()).unlisted(context.plain_unlisted).build()?;
            let note = "a certificate of release 0.2 or earlier speaks of the plain weights";
            return Ok(Some((self.binding.impose(plain, &self.ids)?, note)));
        }
        let is_of = |problem: &Problem| self.is_of(problem, certificate);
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

    /// Whether a certificate of an earlier release has the fingerprint of this problem.
    fn is_of(&self, problem: &Problem, certificate: &[u8]) -> bool {
        let fits = |problem: &Problem| {
            !matches!(verify_certificate(problem, certificate), Err(CertificateError::OtherProblem))
        };
        if problem.rules().all_distinct.is_empty() {
            return fits(problem);
        }
        // With such groups, the checker would let any fingerprint pass.
        let restated = rules::restated(problem, self.binding.frozen());
        restated.and_then(|rules| problem.clone().with_rules(rules).ok()).is_some_and(|problem| fits(&problem))
    }
}
