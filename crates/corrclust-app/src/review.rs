//! The table of pairs that a reviewer answers.

use std::path::Path;

use arrow_array::RecordBatch;
use corrclust::Vertex;
use corrclust_io::{Error, Links, Output, Result, TableFormat, check_new_output, write_table};

use crate::clustered::{Column, counts, numbers, texts};
use crate::report::{USUAL_AUDIT, USUAL_QUESTIONS};
use crate::{Clustered, Shown};

/// What a review is to ask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Review {
    /// A random sample that measures the clusters, in place of the questions that improve them.
    pub audit: bool,
    /// The most pairs, if not the usual number.
    pub limit: Option<usize>,
    /// The seed of the random draws.
    pub seed: u64,
}

impl Clustered<'_> {
    /// Pairs for a reviewer, with an empty column `match` for the answers.
    pub fn review(&self, review: Review, shown: &Shown) -> Result<RecordBatch> {
        self.check_limits()?;
        if review.audit {
            // Whether a pair is together is left out, since it would sway the answer.
            let (drawn, mark) = self.draw_audit(review.limit.unwrap_or(USUAL_AUDIT), review.seed)?;
            let remarks = [
                ("chance", numbers(drawn.iter().map(|pair| Some(pair.chance)))),
                (Links::DRAWN, texts(drawn.iter().map(|_| &*mark))),
            ];
            return self.review_table(drawn.iter().map(|pair| pair.records), remarks, shown);
        }
        let asked = self.dataset.ask(&self.clustering, review.limit.unwrap_or(USUAL_QUESTIONS), review.seed)?;
        let now = |(u, v)| if self.clustering.together(u, v) { "together" } else { "apart" };
        let draws: Vec<_> = asked.iter().map(|question| question.draw.cell()).collect();
        let remarks = [
            ("now", texts(asked.iter().map(|question| now(question.records)))),
            ("pairs_at_stake", counts(asked.iter().map(|question| question.pairs_at_stake))),
            (Links::DRAWN, texts(draws.iter().map(String::as_str))),
        ];
        self.review_table(asked.iter().map(|question| question.records), remarks, shown)
    }

    fn review_table<'a>(
        &self,
        pairs: impl Iterator<Item = (Vertex, Vertex)>,
        remarks: impl IntoIterator<Item = Column<'a>>,
        shown: &Shown,
    ) -> Result<RecordBatch> {
        let (ids, (left, right)): (_, (Vec<_>, Vec<_>)) = (&self.dataset.ids, pairs.unzip());
        let mut columns = vec![
            // First, because a byte order mark clings to the first name in some readers.
            ("rank".to_owned(), counts(1..=left.len() as u64)),
            ("id_l".into(), ids.name_array(left.iter().copied())?),
            ("id_r".into(), ids.name_array(right.iter().copied())?),
            ("match".into(), numbers(left.iter().map(|_| None))),
        ];
        columns.extend(remarks.into_iter().map(|(name, cells)| (name.into(), cells)));
        for (column, name) in shown.columns().iter().enumerate() {
            // With the ending `_l`, a column such as `source` would read back as a part of the id.
            for (side, records) in [("left", &left), ("right", &right)] {
                columns.push((format!("{name} ({side})"), texts(records.iter().map(|&v| shown.cell(v, column)))));
            }
        }
        Ok(RecordBatch::try_from_iter(columns)?)
    }
}

/// How a review is written to a path: as CSV for a spreadsheet, unless the path asks for Parquet.
/// A file that exists may hold hours of answers, so it is refused.
pub fn review_format(path: &Path) -> Result<TableFormat> {
    check_new_output(path)?;
    match TableFormat::of_path(path) {
        TableFormat::Parquet => Ok(TableFormat::Parquet),
        TableFormat::Tsv => Err(Error::new("a review is written as CSV or Parquet").in_file(path)),
        _ => Ok(TableFormat::Spreadsheet),
    }
}

/// Writes a table of [`Clustered::review`] to a new file.
pub fn write_review(path: &Path, review: &RecordBatch) -> Result<()> {
    let format = review_format(path)?;
    Output::write(path, |out| write_table(out, format, review))
}
