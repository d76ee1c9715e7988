//! A dataset with its clusters, and the tables that are made of the two.

use std::cell::OnceCell;
use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch, make_array};
use arrow_schema::Schema;
use corrclust::Vertex;
use corrclust::analysis::{Clustering, Margin, Partition};
use corrclust_io::{
    Error, Result, TableFormat, check_for_formulas, cluster_batch, retyped, write_clusters, write_named_clusters,
    write_table,
};
use serde_json::{Map, Value, json};

use crate::Dataset;
use crate::later::{Change, ChangeKind, Names};

/// A dataset with its clusters.
pub struct Clustered<'a> {
    /// The input.
    pub dataset: &'a Dataset,
    /// Its clusters.
    pub clustering: Clustering<'a>,
    names: OnceCell<Option<Names>>,
    margins: OnceCell<Vec<Margin>>,
    changes: OnceCell<Option<Vec<Change>>>,
}

pub(crate) type Column<'a> = (&'a str, ArrayRef);

impl Dataset {
    /// Refuses ids, and names of earlier clusters, that a spreadsheet would run if they were written as they are.
    pub fn check_for_formulas(&self) -> Result<()> {
        check_for_formulas(
            &self.ids,
            self.binding.previous.iter().flat_map(|previous| &previous.names).map(String::as_str),
        )
    }
}

impl<'a> Clustered<'a> {
    /// Takes a partition of the dataset's vertices.
    pub fn new(dataset: &'a Dataset, partition: Partition) -> Result<Self> {
        let clustering = Clustering::of(&dataset.problem, partition)?;
        Ok(Self { dataset, clustering, names: OnceCell::new(), margins: OnceCell::new(), changes: OnceCell::new() })
    }

    /// The name of each cluster by its label, unless that is its smallest member.
    fn names(&self) -> Option<&Names> {
        self.names.get_or_init(|| Names::of(self.dataset, &self.clustering)).as_ref()
    }

    /// The name of the cluster of a record.
    pub fn cluster_name(&self, v: Vertex) -> String {
        let label = self.clustering.label(v);
        match self.names() {
            None => self.dataset.ids.name(self.clustering.members(label)[0]).into(),
            Some(names) => names.texts[label as usize].clone(),
        }
    }

    fn cluster_names(&self, labels: impl Iterator<Item = u32>) -> Result<ArrayRef> {
        match self.names() {
            None => self.dataset.ids.name_array(labels.map(|label| self.clustering.members(label)[0])),
            Some(names) => names.column(labels),
        }
    }

    /// In the types of the earlier clusters, where the values fit those.
    fn record_columns(&self) -> Result<Vec<Column<'static>>> {
        let (ids, labels) = (&self.dataset.ids, self.clustering.labels());
        let as_before = |(name, array): Column<'static>| {
            let earlier = self.dataset.binding.previous.as_ref().and_then(|previous| previous.type_of(name));
            (name, earlier.and_then(|data_type| retyped(&array, &data_type)).unwrap_or(array))
        };
        let sources = ids.source_array(0..labels.len() as Vertex)?.map(|array| ("source", array));
        let records = sources.into_iter().chain([("id", ids.id_array(0..labels.len() as Vertex)?)]).map(as_before);
        Ok(records.chain([("cluster_id", self.cluster_names(labels.iter().copied())?)]).collect())
    }

    /// `id` and `cluster_id` for each record, after `source` in a link job.
    pub fn table(&self) -> Result<RecordBatch> {
        let (ids, previous) = (&self.dataset.ids, self.dataset.binding.previous.as_ref());
        if self.names().is_none() {
            return cluster_batch(ids, self.clustering.labels(), None);
        }
        let field = |(name, array): Column| {
            let earlier = previous.and_then(|previous| previous.field_of(name, array.data_type()));
            (earlier.unwrap_or_else(|| ids.field(name, &array)), array)
        };
        let (fields, arrays): (Vec<_>, _) = self.record_columns()?.into_iter().map(field).unzip();
        Ok(RecordBatch::try_new(Schema::new(fields).into(), arrays)?)
    }

    /// Writes [`Self::table`].
    pub fn write(&self, out: &mut (dyn Write + Send), format: TableFormat) -> Result<()> {
        let (ids, labels) = (&self.dataset.ids, self.clustering.labels());
        match self.names() {
            None => write_clusters(out, format, ids, labels),
            Some(_) if format == TableFormat::Parquet => write_table(out, format, &self.table()?),
            Some(names) => write_named_clusters(out, format, ids, labels, &names.texts),
        }
    }

    fn margins(&self) -> &[Margin] {
        self.margins.get_or_init(|| self.clustering.margins())
    }

    /// [`Self::table`] with each record's `margin`, whether that is `tied`, and the cluster that is `next_best`.
    pub fn confidence(&self) -> Result<RecordBatch> {
        let (margins, mut columns) = (self.margins(), self.record_columns()?);
        let next_best = margins.iter().map(|margin| margin.to.map(|v| self.clustering.label(v)));
        columns.push(("margin", numbers(margins.iter().map(|margin| Some(margin.extra_cost)))));
        columns.push((
            "tied",
            Arc::new(margins.iter().map(|margin| Some(margin.extra_cost == 0.0)).collect::<BooleanArray>()),
        ));
        columns.push(("next_best", with_gaps(next_best, |labels| self.cluster_names(labels))?));
        table(columns)
    }

    /// For each cluster its `size`, `central` member, weakest link, and the least margin of a member.
    pub fn cohesion(&self) -> Result<RecordBatch> {
        let (ids, clustering) = (&self.dataset.ids, &self.clustering);
        let (cohesion, labels) = (clustering.cohesion(), 0..clustering.sizes().len() as u32);
        let links = cohesion.iter().map(|cluster| cluster.weakest_link);
        let margin = |&v: &Vertex| self.margins()[v as usize].extra_cost;
        table([
            ("cluster_id", self.cluster_names(labels.clone())?),
            ("size", counts(clustering.sizes().map(|size| size as u64))),
            ("central", ids.name_array(cohesion.iter().map(|cluster| cluster.centre))?),
            ("weakest_l", with_gaps(links.clone().map(|link| Some(link?.u)), |ends| ids.name_array(ends))?),
            ("weakest_r", with_gaps(links.clone().map(|link| Some(link?.v)), |ends| ids.name_array(ends))?),
            ("weakest_weight", numbers(links.map(|link| Some(link?.weight + 0.0)))),
            (
                "least_margin",
                numbers(labels.map(|label| clustering.members(label).iter().map(margin).reduce(f64::min))),
            ),
        ])
    }

    fn change_list(&self) -> Option<&[Change]> {
        self.changes.get_or_init(|| Some(self.dataset.binding.previous.as_ref()?.changes(&self.clustering))).as_deref()
    }

    /// The change log: each cluster that is not as it was, with each earlier cluster that it shares records with.
    pub fn changes(&self) -> Result<RecordBatch> {
        let lacking = || Error::new("a change log needs the earlier clusters").advise("to name them", "previous");
        let changes = self.change_list().ok_or_else(lacking)?.iter();
        let size = |change: &Change| change.cluster.map_or(0, |label| self.clustering.members(label).len() as u64);
        let (previous, names) = self.dataset.binding.previous.as_ref().zip(self.names()).ok_or_else(lacking)?;
        let earlier = Names::new(previous.names.clone(), names.data_type.clone());
        table([
            ("change", texts(changes.clone().map(|change| change.kind.name()))),
            (
                "cluster_id",
                with_gaps(changes.clone().map(|change| change.cluster), |labels| self.cluster_names(labels))?,
            ),
            (
                "previous_id",
                with_gaps(changes.clone().map(|change| change.earlier), |numbers| earlier.column(numbers))?,
            ),
            ("shared", counts(changes.clone().map(|change| change.shared.into()))),
            ("size", counts(changes.map(size))),
        ])
    }

    /// How many clusters have changed in each way, in words and as JSON, if earlier ones were given.
    pub fn change_summary(&self) -> Option<(String, Value)> {
        let changes = self.change_list()?;
        let count = |kind: ChangeKind| {
            // A split is of one earlier cluster, and a merge makes one of today.
            let subject = |change: &'_ Change| match kind {
                ChangeKind::New | ChangeKind::Grown | ChangeKind::Merged => (change.cluster, None),
                _ => (None, change.earlier),
            };
            changes.iter().filter(|change| change.kind == kind).map(subject).collect::<hashbrown::HashSet<_>>().len()
        };
        let counts = ChangeKind::ALL.map(|kind| (kind.name(), count(kind)));
        let told = counts.iter().filter(|&&(name, count)| count > 0 || name != ChangeKind::Renamed.name());
        let text = told.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ");
        Some((text, Map::from_iter(counts.map(|(name, count)| (name.into(), json!(count)))).into()))
    }
}

fn table<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> Result<RecordBatch> {
    Ok(RecordBatch::try_from_iter(columns)?)
}

pub(crate) fn numbers(values: impl Iterator<Item = Option<f64>>) -> ArrayRef {
    Arc::new(values.collect::<Float64Array>())
}

pub(crate) fn counts(values: impl Iterator<Item = u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value as i64)))
}

pub(crate) fn texts<'a>(values: impl Iterator<Item = &'a str>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<LargeStringArray>())
}

/// The column that `fill` makes of some numbers, with a null for each that is missing.
fn with_gaps(
    values: impl Iterator<Item = Option<u32>>,
    fill: impl FnOnce(&mut dyn Iterator<Item = u32>) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let (is_present, values): (Vec<bool>, Vec<u32>) = values.map(|value| (value.is_some(), value.unwrap_or(0))).unzip();
    let filled = fill(&mut values.into_iter())?;
    Ok(make_array(filled.to_data().into_builder().nulls(Some(is_present.into())).build()?))
}
