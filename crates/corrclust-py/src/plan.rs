//! What a table means, for the Spark module, which reads the rows itself.

use std::sync::Arc;

use corrclust_app::Options;
use corrclust_io::{Figures, Listing, ReadOptions, Result, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::options::read_options;
use crate::problem::Problem;
use crate::table::side_table;

/// The columns of each record of a row, and that of the weight, verdict or mass.
type Columns = (Vec<Vec<usize>>, Option<usize>);

/// The reading of a table of pairs, by its first rows.
#[pyclass(frozen, module = "corrclust._native")]
pub struct Plan {
    head: Table,
    listing: Listing,
    plan: corrclust_io::Plan,
    options: ReadOptions,
}

#[pymethods]
impl Plan {
    #[classattr]
    const TINY: f64 = Figures::TINY;
    #[classattr]
    const ROUNDING: f64 = Figures::ROUNDING;
    #[classattr]
    const PLACEHOLDERS: [&'static str; 4] = corrclust_io::PLACEHOLDERS;

    #[new]
    fn new(head: &Bound<PyAny>, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let (head, options) = (side_table(head)?, read_options(keywords)?.reading());
        let plan = corrclust_io::Plan::of_pairs(&head, &options).map_err(raise)?;
        Ok(Self { listing: corrclust_io::read(head.input(), &options).map_err(raise)?, head, plan, options })
    }

    fn columns(&self) -> Columns {
        (self.plan.records.clone(), self.plan.value)
    }

    /// The scores that some cells of the weights spell.
    fn scores(&self, cells: Vec<String>) -> PyResult<Vec<f64>> {
        cells.iter().map(|cell| self.plan.score(cell)).collect::<Result<_>>().map_err(raise)
    }

    /// The columns of a table of must-links (`same`), of cannot-links, or (`None`) of records.
    fn side_columns(&self, head: &Bound<PyAny>, same: Option<bool>) -> PyResult<Columns> {
        let (head, ids) = (side_table(head)?, &self.listing.ids);
        let plan = same.map_or_else(
            || corrclust_io::Plan::of_records(&head, ids),
            |same| corrclust_io::Plan::of_rules(&head, ids, same),
        );
        plan.map(|plan| (plan.records, plan.value)).map_err(raise)
    }

    /// The names of the two records in each row of a table of labels, and its answer if it has one.
    fn labels(&self, table: &Bound<PyAny>) -> PyResult<Vec<(String, String, Option<bool>)>> {
        corrclust_app::parts::read_answers(&side_table(table)?, &self.listing.ids).map_err(raise)
    }

    #[staticmethod]
    fn outlier_fence(lower: f64, upper: f64) -> f64 {
        corrclust_app::parts::outlier_fence(lower, upper)
    }

    fn check_overlap(&self, listed: usize, known: usize, vertices: usize) -> PyResult<()> {
        corrclust_io::check_overlap(listed, known, vertices, &self.options).map_err(raise)
    }

    /// Checks the figures of the whole table, and gives the problem of its first rows and its `extremes`: rows with
    /// the least and the greatest score, and the least id. Also says whether the scores 1 and 0 are verdicts.
    fn sample(
        &self,
        extremes: &Bound<PyAny>,
        figures: Aggregates,
        keywords: &Bound<PyDict>,
    ) -> PyResult<(Problem, bool)> {
        let Aggregates { count, least, most, positive, fractions, tiny, self_scored, self_extent, higher, lower } =
            figures;
        let (range, passed) = ([least, most], [higher, lower]);
        let figures = Figures { count, range, positive, fractions, tiny, self_scored, self_extent, passed };
        self.read_sample(&side_table(extremes)?, figures, &read_options(keywords)?).map_err(raise)
    }
}

impl Plan {
    fn read_sample(&self, extremes: &Table, figures: Figures, options: &Options) -> Result<(Problem, bool)> {
        let (id_columns, scale) = (Some(["id_l".into(), "id_r".into()]), self.listing.scale);
        let placeholders = self.options.placeholders;
        let mut more = corrclust_io::read(
            extremes.input(),
            &ReadOptions { id_columns, scale, placeholders, ..Default::default() },
        )?;
        let mut sample = corrclust_io::read(self.head.input(), &self.options)?;
        sample.unite(&mut more)?;
        // A row that is among the first, or extreme in two ways, is no repeated pair.
        for pair in more.pairs {
            if !sample.pairs.contains(&pair) {
                sample.pairs.push(pair);
            }
        }
        let are_verdicts = options.reads_verdicts(&sample, &figures);
        Ok((Problem(Arc::new(corrclust_app::read_sample(sample, figures, options)?)), are_verdicts))
    }
}

/// [`Figures`] as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Aggregates {
    count: usize,
    least: f64,
    most: f64,
    positive: usize,
    fractions: usize,
    tiny: usize,
    self_scored: usize,
    self_extent: f64,
    higher: usize,
    lower: usize,
}
