//! What a run has found, as the list that the package makes its factor of.

use arrow_array::{LargeStringArray, RecordBatch};
use corrclust::Settings;
use corrclust::analysis::Partition;
use corrclust_app::{Clustered, Dataset, Run, answer_summary};
use savvy::{NullSexp, OwnedIntegerSexp, OwnedListSexp, OwnedRawSexp, Sexp};
use serde_json::{Value, json};

use crate::table;

pub struct Answer {
    /// The cluster of each record, from 1.
    labels: Vec<i32>,
    record_names: LargeStringArray,
    cluster_names: LargeStringArray,
    table: RecordBatch,
    figures: Value,
    certificate: Option<Vec<u8>>,
}

impl Answer {
    pub fn new(dataset: &Dataset, settings: &Settings, Run { solution, answer }: Run) -> corrclust_io::Result<Self> {
        let mut figures = json!({
            "status": solution.status.name(),
            "cost": solution.cost,
            "lower_bound": solution.lower_bound,
            "gap": solution.gap(),
            "seconds": solution.seconds,
            "input": dataset.summary(),
            "account": dataset.describe().iter().map(|(label, text)| format!("{label:<9}{text}")).collect::<Vec<_>>(),
        });
        let attained = dataset.attained(solution.cost, solution.lower_bound).map(|attained| attained.summary());
        let decided = answer.zip(settings.budget).map(|(answer, budget)| answer_summary(answer, budget));
        for (name, value) in [attained, decided].iter().flatten().filter_map(Value::as_object).flatten() {
            figures[name] = value.clone();
        }
        let clustered = Clustered::new(dataset, Partition::new(&solution.labels)?)?;
        let (clustering, records) = (&clustered.clustering, 0..dataset.ids.len() as u32);
        let leaders = (0..clustering.sizes().len() as u32).map(|label| clustering.members(label)[0]);
        Ok(Self {
            labels: clustering.labels().iter().map(|&label| label as i32 + 1).collect(),
            record_names: LargeStringArray::from_iter_values(records.map(|v| dataset.ids.name(v))),
            cluster_names: LargeStringArray::from_iter_values(leaders.map(|v| clustered.cluster_name(v))),
            table: clustered.table()?,
            figures,
            certificate: solution.certificate,
        })
    }

    pub fn into_list(self) -> savvy::Result<Sexp> {
        let mut list = OwnedListSexp::new(6, true)?;
        list.set_name_and_value(0, "labels", OwnedIntegerSexp::try_from_slice(self.labels)?)?;
        list.set_name_and_value(1, "record_names", table::to_strings(&self.record_names)?)?;
        list.set_name_and_value(2, "cluster_names", table::to_strings(&self.cluster_names)?)?;
        list.set_name_and_value(3, "table", table::to_list(&self.table)?)?;
        list.set_name_and_value(4, "figures", from_json(&self.figures)?)?;
        if let Some(certificate) = self.certificate {
            list.set_name_and_value(5, "certificate", OwnedRawSexp::try_from_slice(certificate)?)?;
        }
        list.into()
    }
}

fn from_json(value: &Value) -> savvy::Result<Sexp> {
    match value {
        Value::Null => Ok(NullSexp.into()),
        Value::Bool(flag) => (*flag).try_into(),
        Value::Number(number) => number.as_f64().unwrap_or(f64::NAN).try_into(),
        Value::String(text) => text.as_str().try_into(),
        Value::Array(items) => match items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            Some(texts) => texts.try_into(),
            None => list_of(items.iter().map(|item| ("", item))),
        },
        Value::Object(fields) => list_of(fields.iter().map(|(name, value)| (name.as_str(), value))),
    }
}

fn list_of<'a>(items: impl ExactSizeIterator<Item = (&'a str, &'a Value)>) -> savvy::Result<Sexp> {
    let mut list = OwnedListSexp::new(items.len(), true)?;
    for (place, (name, value)) in items.enumerate() {
        list.set_name_and_value(place, name, from_json(value)?)?;
    }
    list.into()
}
