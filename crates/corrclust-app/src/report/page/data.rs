//! What the script gets, as JSON. A record is its place among those that the page holds.

use std::io::{self, Write};

use corrclust::{Pair, Vertex};
use corrclust_io::{Result, guarded_cell};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::{Value, json};

use super::Page;
use super::allowance::Part;
use super::chains::{self, Link};
use super::decisions::Decisions;
use super::holding::Holding;
use crate::Clustered;

pub fn write(page: &Page, holding: &Holding, decisions: &Decisions, out: &mut dyn Write) -> Result<()> {
    let Clustered { dataset, clustering, .. } = page.clustered;
    let (ids, records, mut object) = (&dataset.ids, holding.records.iter().copied(), Object { out, is_empty: true });
    object.field("title", page.title)?;
    object.field("isNetwork", page.is_network())?;
    object.field("ids", List(records.clone().map(|v| ids.name(v))))?;
    object.field("columns", page.shown.columns())?;
    let rows = records.clone().filter(|_| !page.shown.columns().is_empty());
    object.field("rows", List(rows.map(|v| page.shown.row(v).map(List))))?;
    let clusters = holding.clusters.iter().map(|(label, places)| {
        let members = clustering.members(*label);
        (page.clustered.cluster_name(members[0]), members.len(), places.len())
    });
    object.field("clusters", List(clusters))?;

    if page.is_network() {
        object.field("edges", List(records.map(|v| dataset.problem.instance().listed(v).len())))?;
        return object.end();
    }
    let place = |v: &Vertex| holding.places[v];
    let has_chains = page.allowance.has_time_for(Part::Chains, &dataset.problem);
    let links = has_chains.then(|| chains::links(page.clustered, holding));
    let link = |(v, link): (Vertex, &Option<Link>)| {
        link.map(|Link { to, weight }| match weight.is_finite() {
            true => (place(&to), page.score_text(Pair::new(v, to, weight))),
            false => (place(&to), page.rule_between(v, to).into()),
        })
    };
    object.field("links", links.as_ref().map(|links| List(records.clone().zip(links).map(link))))?;
    let is_guarded = |v: &Vertex| guarded_cell(&ids.name(*v)) != ids.name(*v);
    object.field("guarded", List(records.filter(is_guarded).map(|v| place(&v))))?;
    let decisions = decisions.list.iter().map(|decision| {
        let rivals: Value = decision.rivals.iter().map(place).collect();
        json!({ "records": decision.records.each_ref().map(place), "reasons": decision.reasons, "rivals": rivals })
    });
    object.field("decisions", List(decisions))?;
    let labels = dataset.binding.labels.answers.iter().filter_map(|label| {
        Some((holding.places.get(&label.records.0)?, holding.places.get(&label.records.1)?, u8::from(label.is_match)))
    });
    object.field("labels", List(labels))?;
    object.field("command", page.command)?;
    object.end()
}

/// A JSON object that is written field by field.
struct Object<'a> {
    out: &'a mut dyn Write,
    is_empty: bool,
}

impl Object<'_> {
    fn field(&mut self, name: &str, value: impl Serialize) -> io::Result<()> {
        write!(self.out, "{}\"{name}\":", if std::mem::take(&mut self.is_empty) { '{' } else { ',' })?;
        Ok(value.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, InScript))?)
    }

    fn end(self) -> Result<()> {
        Ok(write!(self.out, "}}")?)
    }
}

/// Items that are written as they are made.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Writes no `<`, so that no text can end the element that holds the JSON.
struct InScript;

impl Formatter for InScript {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        match fragment.contains('<') {
            true => writer.write_all(fragment.replace('<', "\\u003c").as_bytes()),
            false => writer.write_all(fragment.as_bytes()),
        }
    }
}
