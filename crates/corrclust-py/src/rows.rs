//! The usual list of pairs as columns, in one pass and with no Python objects in between.

use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, LargeStringBuilder};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString, PyTuple};

use crate::table::Columns;

/// The columns of tuples `(u, v)` or `(u, v, weight)`, if the ids are all `int` of 64 bits or all `str` and the
/// weights are `int` or `float`. The package's `_inputs` module converts or refuses all other rows.
#[pyfunction]
pub fn plain_pairs(rows: &Bound<PyAny>) -> PyResult<Option<Columns>> {
    let (mut sides, mut weights) = ([Ids::default(), Ids::default()], Float64Builder::new());
    let mut add = |row: &Bound<PyAny>| {
        let row = row.cast::<PyTuple>().ok().filter(|row| matches!(row.len(), 2 | 3))?;
        let mut cells = row.iter_borrowed();
        sides.iter_mut().zip(&mut cells).try_for_each(|(ids, id)| ids.push(&id))?;
        cells.try_for_each(|weight| {
            let is_plain = weight.is_instance_of::<PyFloat>() || weight.is_exact_instance_of::<PyInt>();
            is_plain.then(|| weight.extract().ok())?.map(|weight| weights.append_value(weight))
        })
    };
    let mut count = 0;
    for row in rows.try_iter()? {
        let Some(()) = add(&row?) else { return Ok(None) };
        count += 1;
    }
    let [left, right] = &mut sides;
    let ids: [&mut dyn ArrayBuilder; 2] = if left.texts.is_empty() {
        [&mut left.numbers, &mut right.numbers]
    } else {
        [&mut left.texts, &mut right.texts]
    };
    let weights = (!weights.is_empty()).then_some(&mut weights as &mut dyn ArrayBuilder);
    let columns: Vec<_> = ids.into_iter().chain(weights).map(ArrayBuilder::finish).collect();
    // Mixed kinds of ids or of rows leave a column short.
    let is_whole = count > 0 && columns.iter().all(|column| column.len() == count);
    Ok(is_whole.then(|| Columns::of(["id_l", "id_r", "weight"].into_iter().zip(columns)).ok()).flatten())
}

#[derive(Default)]
struct Ids {
    numbers: Int64Builder,
    texts: LargeStringBuilder,
}

impl Ids {
    fn push(&mut self, id: &Bound<PyAny>) -> Option<()> {
        if id.is_exact_instance_of::<PyInt>() {
            self.numbers.append_value(id.extract().ok()?);
        } else {
            self.texts.append_value(id.cast_exact::<PyString>().ok()?.to_str().ok()?);
        }
        Some(())
    }
}
