//! The file of an audit: a random sample of pairs, and what its answers say of the clusters that it was drawn from.

use corrclust::Pair;
use corrclust::analysis::{Audit, Drawn, Strata};
use corrclust_io::{Error, Links, Result, Table, read_links};
use hashbrown::HashMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Clustered;
use crate::labels::label;

/// How each cell of the column `drawn` begins. The number is the version of the strata and of their fingerprint.
const MARK: &str = "audit-1-";

/// What an audit has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audited {
    /// Its recall is among the pairs that are listed or together.
    pub estimates: Audit,
    /// No listed pair scores below the threshold, so that recall says nothing of the matches that the scores missed.
    pub is_cut: bool,
}

impl Audited {
    /// As a JSON object.
    pub fn json(&self) -> Value {
        let Audit { precision, recall, f1, joined_pairs, parted_pairs, answers } = self.estimates;
        let mut object = json!({ "answers": answers, "joined_pairs": joined_pairs, "parted_pairs": parted_pairs });
        for (name, estimate) in [("precision", precision), ("recall", recall), ("f1", f1)] {
            for (ending, value) in [("", estimate.value), ("_low", estimate.low), ("_high", estimate.high)] {
                object[format!("pairwise_{name}{ending}")] = json!(value);
            }
        }
        object["cut_at_threshold"] = self.is_cut.into();
        object
    }
}

impl Clustered<'_> {
    fn is_cut(&self) -> bool {
        let (problem, is_match) = (&self.dataset.problem, |pair: Pair| pair.weight >= 0.0);
        match &self.dataset.reading.context {
            Some(context) => context.plain_pairs(problem).all(is_match),
            None => problem.pairs().all(is_match),
        }
    }

    /// The order of the scores makes the strata, so they do not depend on the threshold or the weighting.
    fn strata(&self) -> Strata<'_> {
        let (problem, labels) = (&self.dataset.problem, self.clustering.labels());
        match &self.dataset.reading.context {
            Some(context) => Strata::new(labels, context.plain_pairs(problem)),
            None => Strata::new(labels, problem.pairs()),
        }
    }

    /// What the rows of an audit of these clusters have in the column `drawn`.
    fn mark(&self, strata: &Strata) -> String {
        let mut hash = Sha256::new();
        let words = self.clustering.labels().iter().copied().chain(strata.parted().flat_map(<[_; 2]>::from));
        words.for_each(|word| hash.update(word.to_le_bytes()));
        hash.finalize()[..4].iter().fold(MARK.to_owned(), |mark, byte| format!("{mark}{byte:02x}"))
    }

    /// The pairs of an audit, and their mark.
    pub(crate) fn draw_audit(&self, limit: usize, seed: u64) -> Result<(Vec<Drawn>, String)> {
        let strata = self.strata();
        let least = strata.sizes().iter().filter(|&&size| size > 0).count();
        if limit < least {
            let cause = format_args!("must be at least {least} for an audit of these pairs, one for each stratum");
            return Err(Error::in_option("limit", cause));
        }
        Ok((strata.draw(limit, seed), self.mark(&strata)))
    }

    /// Precision and recall by the answers in a file of `review --audit`, which must be of these clusters.
    pub fn audit(&self, table: &Table) -> Result<Audited> {
        let (ids, strata) = (&self.dataset.ids, self.strata());
        let (links, mark) = (read_links(table, ids)?, self.mark(&strata));
        let mut answers = HashMap::new();
        for (row, names) in links.iter().enumerate() {
            let fault = |cause: &str| links.fault(row, Error::new(cause));
            if !links.drawn(row).starts_with(MARK) {
                return Err(fault(&format!(
                    "the column {:?} does not mark this pair as one of an audit. Other pairs, such as the suspects of \
                     an ordinary review, are no fair sample of the clusters; have `review` draw an audit",
                    Links::DRAWN
                )));
            }
            if links.drawn(row) != mark {
                return Err(fault(
                    "this audit was drawn from other clusters or other scores; give those, or draw anew",
                ));
            }
            let Some(is_match) = links.verdicts().and_then(|verdicts| verdicts[row]) else { continue };
            let answer = label(names, is_match, ids).ok_or_else(|| fault("one of these ids is not in the input"))?;
            if answers.insert(answer.records, is_match) == Some(!is_match) {
                return Err(fault("an earlier row gives this pair the other answer"));
            }
        }
        check_blanks(&links)?;
        strata.estimate(&answers).map(|estimates| Audited { estimates, is_cut: self.is_cut() }).ok_or_else(|| {
            let (answered, rows) = (answers.len(), links.iter().count());
            table.fault(Error::new(format_args!(
                "{answered} of {rows} pairs are answered, which leaves a range of scores with no answer; enter 1 or 0 \
                 under \"match\" in more rows, from the top"
            )))
        })
    }
}

/// People often mark only the matches, or only the errors. To pass over the other rows would give a precision of 1, or 0.
fn check_blanks(links: &Links) -> Result<()> {
    let verdicts = links.verdicts().unwrap_or_default();
    let Some(last) = verdicts.iter().rposition(Option::is_some) else { return Ok(()) };
    let Some(skipped) = verdicts[..last].iter().position(Option::is_none) else { return Ok(()) };
    if verdicts.contains(&Some(true)) && verdicts.contains(&Some(false)) {
        return Ok(());
    }
    let cause = "this pair was skipped and all answers are alike, so a blank may stand for the other answer; enter 1 or \
                 0 under \"match\" in every row down to the last that was looked at";
    Err(links.fault(skipped, Error::new(cause)))
}
