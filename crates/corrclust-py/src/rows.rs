//! The usual lists and graphs of pairs as columns, in one pass and with no Python objects in between.
//!
//! That is where the ids are all `int` of 64 bits or all `str`, and the weights are `int` or `float`. The package's
//! `_inputs` module converts or refuses all else.

use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, LargeStringBuilder};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyString, PyTuple};

use crate::table::Columns;

/// The columns of tuples `(u, v)` or `(u, v, weight)`.
#[pyfunction]
pub fn plain_pairs(rows: &Bound<PyAny>) -> PyResult<Option<Columns>> {
    let mut pairs = Pairs::default();
    let mut add = |row: &Bound<PyAny>| {
        let row = row.cast::<PyTuple>().ok().filter(|row| matches!(row.len(), 2 | 3))?;
        let mut cells = row.iter_borrowed();
        let (u, v) = (cells.next()?, cells.next()?);
        pairs.push([Id::of(&u)?, Id::of(&v)?], cells.next().as_deref())
    };
    for row in rows.try_iter()? {
        let Some(()) = add(&row?) else { return Ok(None) };
    }
    Ok(pairs.finish())
}

/// The columns of NetworkX's `adjacency()`, if no edge has an attribute, or each has just a `weight`.
#[pyfunction]
pub fn plain_edges(adjacency: &Bound<PyAny>, is_directed: bool) -> PyResult<Option<Columns>> {
    let (mut pairs, name) = (Pairs::default(), intern!(adjacency.py(), "weight"));
    let mut add = |node: &Bound<PyAny>, neighbours: &Bound<PyAny>| {
        let u = Id::of(node)?;
        neighbours.cast_exact::<PyDict>().ok()?.iter().try_for_each(|(neighbour, attributes)| {
            let v = Id::of(&neighbour)?;
            // Both ends list an undirected edge.
            if !is_directed && v < u {
                return Some(());
            }
            let attributes = attributes.cast_exact::<PyDict>().ok()?;
            let weight = attributes.get_item(name).ok()?;
            (attributes.len() == weight.iter().len()).then(|| pairs.push([u, v], weight.as_ref()))?
        })
    };
    for row in adjacency.try_iter()? {
        let (node, neighbours) = row?.extract()?;
        let Some(()) = add(&node, &neighbours) else { return Ok(None) };
    }
    Ok(pairs.finish())
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Id<'a> {
    Number(i64),
    Text(&'a str),
}

impl<'a> Id<'a> {
    fn of(id: &'a Bound<PyAny>) -> Option<Self> {
        match id.is_exact_instance_of::<PyInt>() {
            true => id.extract().ok().map(Self::Number),
            false => id.cast_exact::<PyString>().ok()?.to_str().ok().map(Self::Text),
        }
    }
}

#[derive(Default)]
struct Pairs {
    numbers: [Int64Builder; 2],
    texts: [LargeStringBuilder; 2],
    weights: Float64Builder,
    count: usize,
}

impl Pairs {
    fn push(&mut self, ids: [Id; 2], weight: Option<&Bound<PyAny>>) -> Option<()> {
        for (side, id) in ids.into_iter().enumerate() {
            match id {
                Id::Number(number) => self.numbers[side].append_value(number),
                Id::Text(text) => self.texts[side].append_value(text),
            }
        }
        if let Some(weight) = weight {
            let is_plain = weight.is_instance_of::<PyFloat>() || weight.is_exact_instance_of::<PyInt>();
            self.weights.append_value(is_plain.then(|| weight.extract().ok())??);
        }
        self.count += 1;
        Some(())
    }

    fn finish(mut self) -> Option<Columns> {
        let ids = match self.texts[0].is_empty() {
            true => self.numbers.each_mut().map(|side| side as &mut dyn ArrayBuilder),
            false => self.texts.each_mut().map(|side| side as &mut dyn ArrayBuilder),
        };
        let weights = (!self.weights.is_empty()).then_some(&mut self.weights as &mut dyn ArrayBuilder);
        let columns: Vec<_> = ids.into_iter().chain(weights).map(ArrayBuilder::finish).collect();
        // Mixed kinds of ids or of rows leave a column short.
        let is_whole = self.count > 0 && columns.iter().all(|column| column.len() == self.count);
        is_whole.then(|| Columns::of(["id_l", "id_r", "weight"].into_iter().zip(columns)).ok()).flatten()
    }
}
