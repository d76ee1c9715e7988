//! What reviewers have decided, as `review`, the report or Splink's labelling tool wrote it down.

use corrclust::Vertex;
use corrclust_io::{Error, Ids, Links, Result, Table, quote, read_links, unguarded_cell};
use serde::{Deserialize, Serialize};

/// An answer on two records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Label {
    /// The smaller first.
    pub records: (Vertex, Vertex),
    pub is_match: bool,
}

/// How a review came to ask about a pair, as its column `drawn` says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Draw {
    /// At random, from where the settings disagree.
    Fair,
    /// For the chance `doubt` that it was wrong to have the two together, or apart.
    Suspect { together: bool, doubt: f64 },
}

impl Draw {
    /// The number in each kind is its version.
    pub fn cell(self) -> String {
        match self {
            Self::Fair => "fair-1".into(),
            Self::Suspect { together, doubt } => {
                format!("{}-1 {doubt:.3}", if together { "together" } else { "apart" })
            }
        }
    }

    /// A row with anything else in that cell is a rule like any other, and says nothing of the pairs that were not asked.
    fn of(cell: &str) -> Option<Self> {
        let doubt = |text: &str| text.parse().ok().filter(|doubt| (0.0..=1.0).contains(doubt));
        match cell.split_once(' ') {
            Some(("together-1", text)) => Some(Self::Suspect { together: true, doubt: doubt(text)? }),
            Some(("apart-1", text)) => Some(Self::Suspect { together: false, doubt: doubt(text)? }),
            _ => (cell == "fair-1").then_some(Self::Fair),
        }
    }
}

/// The answers of some tables.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Labels {
    /// Each answer once, ascending.
    pub answers: Vec<Label>,
    /// Those of them that a review asked for, and why.
    pub draws: Vec<(Label, Draw)>,
    /// How many rows have no answer.
    pub blank: usize,
    /// How many answers name a record that the input no longer has.
    pub gone: usize,
    /// On how many pairs a later table has replaced another answer.
    pub replaced: usize,
    /// Only to say where a contradiction comes from, which shows as the input is read.
    #[serde(skip)]
    tables: Vec<Links>,
}

impl Labels {
    pub fn read(tables: &[Table], ids: &Ids) -> Result<Self> {
        let (mut labels, mut given) = (Self::default(), Vec::new());
        for (round, table) in tables.iter().enumerate() {
            let mut links = read_links(table, ids)?;
            if crate::maths::is_as_released() {
                links.match_even_scores();
            }
            if links.verdicts().is_none() && links.iter().next().is_some() {
                let error = Error::ambiguous("the labels need a column \"match\", with 1, 0 or nothing for each pair");
                let error = error.advise("if all are matches", "must_link").advise("if none is", "cannot_link");
                return Err(table.fault(error));
            }
            for (row, (names, verdict)) in links.iter().zip(links.verdicts().unwrap_or_default()).enumerate() {
                match verdict.map(|is_match| label(names, is_match, ids)) {
                    None => labels.blank += 1,
                    Some(Some(label)) => given.push((label, round)),
                    Some(None) => {
                        check_names(names, ids).map_err(|error| links.fault(row, error))?;
                        labels.gone += 1;
                    }
                }
            }
            labels.tables.push(links);
        }
        given.sort_unstable_by_key(|&(label, round)| (label.records, round, label.is_match));
        for on_one_pair in given.chunk_by(|a, b| a.0.records == b.0.records) {
            // Two answers in the last table both stay, and are refused as a contradiction.
            let (last, last_round) = on_one_pair[on_one_pair.len() - 1];
            labels.answers.extend(on_one_pair.iter().filter(|answer| answer.1 == last_round).map(|answer| answer.0));
            labels.replaced += usize::from(on_one_pair.iter().any(|answer| answer.0 != last));
        }
        labels.answers.dedup();
        labels.draws = labels.find_draws(ids);
        Ok(labels)
    }

    /// The file and row that give an answer, if any do.
    pub fn origin(&self, answer: Label, ids: &Ids) -> Option<String> {
        self.tables.iter().rev().find_map(|links| {
            let gives =
                |(names, verdict): (_, &Option<bool>)| verdict.and_then(|is| label(names, is, ids)) == Some(answer);
            let row = links.iter().zip(links.verdicts()?).position(gives)?;
            let verdict = if answer.is_match { "labelled a match" } else { "labelled no match" };
            Some(links.fault(row, Error::new(verdict)).to_string())
        })
    }

    fn find_draws(&self, ids: &Ids) -> Vec<(Label, Draw)> {
        let mut draws = hashbrown::HashMap::new();
        for links in &self.tables {
            for (row, (names, verdict)) in links.iter().zip(links.verdicts().unwrap_or_default()).enumerate() {
                let answer = verdict.and_then(|is_match| label(names, is_match, ids));
                draws.extend(answer.map(|answer| answer.records).zip(Draw::of(links.drawn(row))));
            }
        }
        self.answers.iter().filter_map(|&label| Some((label, *draws.get(&label.records)?))).collect()
    }

    /// The answers to fair questions.
    pub fn fair(&self) -> Vec<Label> {
        self.draws.iter().filter(|(_, draw)| *draw == Draw::Fair).map(|&(label, _)| label).collect()
    }
}

/// A review table guards every name that needs it, so here, unlike in a table of clusters, the guard is tried first.
fn find(name: &str, ids: &Ids) -> Option<Vertex> {
    ids.find(unguarded_cell(name)).or_else(|| ids.find(name))
}

pub(crate) fn label(names: [&str; 2], is_match: bool, ids: &Ids) -> Option<Label> {
    let [u, v] = names.map(|name| find(name, ids));
    u.zip(v).map(|(u, v)| Label { records: (u.min(v), u.max(v)), is_match })
}

/// A name without a source has not gone: it was never a record of this job.
fn check_names(names: [&str; 2], ids: &Ids) -> Result<()> {
    match names.iter().find(|name| ids.has_sources() && !name.contains('/')) {
        Some(name) => Err(Error::new(format_args!("{} has no source; in a link job, write SOURCE/ID", quote(name)))),
        None => Ok(()),
    }
}
