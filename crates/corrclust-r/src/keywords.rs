//! Named arguments as the options that the command and Python use, which hold all defaults and checks.

use corrclust_app::{Given, Options, SolverOptions};
use corrclust_io::{Table, quote};
use savvy::{ListSexp, NotAvailableValue, Sexp, TypedSexp, savvy_err};

use crate::{raise, table};

#[derive(Default)]
pub struct Keywords {
    pub reading: Options,
    pub solver: SolverOptions,
    /// Clusters to begin from.
    pub start: Option<Table>,
}

impl Keywords {
    pub fn new(arguments: &ListSexp) -> savvy::Result<Self> {
        let mut keywords = Self::default();
        for (name, value) in arguments.iter() {
            if name != "start" && !Options::KEYWORDS.contains(&name) && !SolverOptions::KEYWORDS.contains(&name) {
                return Err(savvy_err!("there is no option {}; see ?corrclust_options", quote(name)));
            }
            keywords.set(name, value).map_err(|error| match error {
                savvy::Error::GeneralError(cause) => savvy_err!("{name}: {cause}"),
                other => other,
            })?;
        }
        (keywords.reading.threads, keywords.reading.memory_limit) =
            (keywords.solver.threads, keywords.solver.memory_limit);
        Ok(keywords)
    }

    fn set(&mut self, name: &str, value: Sexp) -> savvy::Result<()> {
        match (name, given(name, value)?) {
            ("start", value) => value.into_table().map(|table| self.start = Some(table)),
            (_, value) if SolverOptions::KEYWORDS.contains(&name) => self.solver.set(name, value),
            (_, value) => self.reading.set(name, value),
        }
        .map_err(raise)
    }
}

/// R has no scalars, so a vector of one is its element.
fn given(name: &str, value: Sexp) -> savvy::Result<Given> {
    let is_table = table::inherits(&value, "data.frame");
    let items: Vec<Option<Given>> = match value.into_typed() {
        TypedSexp::List(frame) if is_table => {
            return Ok(Given::Table(Table::Arrow(vec![table::from_frame(&frame, Some(name))?])));
        }
        TypedSexp::List(items) => {
            return items.values_iter().map(|item| given(name, item)).collect::<Result<_, _>>().map(Given::List);
        }
        TypedSexp::Logical(flags) => {
            table::integers(flags.as_slice_raw()).map(|it| Some(Given::Flag(it? != 0))).collect()
        }
        TypedSexp::Integer(numbers) => table::integers(numbers.as_slice()).map(|it| number(it?.into())).collect(),
        TypedSexp::Real(numbers) => numbers.iter().copied().map(number).collect(),
        TypedSexp::String(texts) => {
            texts.iter().map(|text| (!text.is_na()).then(|| Given::Text(text.into()))).collect()
        }
        _ => return Err(savvy_err!("expected a number, a text, TRUE or FALSE, or a data frame")),
    };
    let items: Option<Vec<_>> = items.into_iter().collect();
    let mut items = items.ok_or_else(|| savvy_err!("expected a value, not NA; give NULL for the default"))?;
    Ok(if items.len() == 1 { items.remove(0) } else { Given::List(items) })
}

/// R's users write `3` where they mean the integer.
fn number(value: f64) -> Option<Given> {
    let is_whole = value as i128 as f64 == value;
    (!value.is_nan()).then_some(if is_whole { Given::Integer(value as i128) } else { Given::Number(value) })
}
