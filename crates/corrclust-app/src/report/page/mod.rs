//! The report: one page with no outside resource, on which records are looked up and decisions are marked.
//!
//! Users' text reaches the page in two ways: through `maud`, which escapes it, and as JSON, which the script puts only
//! into text nodes. The page's policy lets no script run but its own, and lets nothing be fetched or sent.

mod allowance;
mod chains;
mod charts;
mod data;
mod decisions;
mod drawing;
mod holding;
mod overview;

use std::io::Write;

pub use allowance::Allowance;
use base64::prelude::{BASE64_STANDARD, Engine};
use corrclust::analysis::Estimate;
use corrclust::{Pair, Progress, Status, Vertex};
use corrclust_io::Result;
use decisions::Decisions;
use holding::Holding;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use overview::Overruled;
use sha2::{Digest, Sha256};

use crate::report::{audit_text, weight};
use crate::{Clustered, Shown, weights};

const LONGEST_ID: usize = 80;
const SCRIPT: [&str; 6] = [
    include_str!("script/records.js"),
    include_str!("script/files.js"),
    include_str!("script/marks.js"),
    include_str!("script/review.js"),
    include_str!("script/lookup.js"),
    include_str!("script/start.js"),
];

/// What the report shows.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The name of the input.
    pub title: &'a str,
    /// The input with the solution's clusters.
    pub clustered: &'a Clustered<'a>,
    /// The cost and the bound over time.
    pub history: &'a [Progress],
    /// Where they ended.
    pub end: Progress,
    /// Whether they met.
    pub status: Status,
    /// The columns of the records that may be shown.
    pub shown: &'a Shown,
    /// What an audit of these clusters has found.
    pub audit: Option<&'a crate::Audited>,
    /// The words of the command that runs the job again; none if it was run from Python.
    pub command: &'a [String],
    /// What making the page may take.
    pub allowance: Allowance,
}

impl Page<'_> {
    /// Writes the whole page as HTML.
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let (body, holding, decisions) = if self.is_network() {
            let holding = Holding::new(self, []);
            (self.network_body(&holding), holding, Decisions::default())
        } else {
            let overruled = Overruled::new(self);
            let decisions = Decisions::new(self, &overruled.heaviest);
            let overruled = overruled.with_drawings(self);
            let holding = Holding::new(self, decisions.records().chain(overruled.records()));
            (self.records_body(&decisions, &overruled, &holding), holding, decisions)
        };
        // A browser hashes the script with line feeds alone, however it was checked out.
        let script = format!("\"use strict\";\n{}", SCRIPT.concat()).replace("\r\n", "\n");
        let policy = format!(
            "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'",
            BASE64_STANDARD.encode(Sha256::digest(&script))
        );
        let title = format!("{} of {}", if self.is_network() { "Communities" } else { "Entities" }, self.title);
        let head = html! {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
        };
        let body = html! { p #title { (title) } noscript { p.warning { "This page needs its script." } } (body) };
        write!(out, "{}<html lang=\"en\">{}<body>{}", DOCTYPE.0, head.0, body.0)?;
        // The records are most of the page, and go straight to the output.
        write!(out, "<script id=\"data\" type=\"application/json\">")?;
        data::write(self, &holding, &decisions, out)?;
        Ok(writeln!(out, "</script><script>{script}</script></body></html>")?)
    }

    fn records_body(&self, decisions: &Decisions, overruled: &Overruled, holding: &Holding) -> Markup {
        let Clustered { dataset, clustering, .. } = self.clustered;
        let (records, entities) = (dataset.ids.len(), clustering.sizes().len());
        html! {
            h1 {
                (amount(records, "record is", "records are")) " " (amount(entities, "entity", "entities")) "; "
                @match decisions.list.len() {
                    0 if decisions.is_ranked => "no decision is open to doubt.",
                    0 => "no score was overruled.",
                    1 => "this decision is doubtful.",
                    count => { "these " (count) " decisions are doubtful." }
                }
            }
            @if let Some(audit) = self.audit {
                details #audit {
                    summary {
                        "By an audit, " (percent(audit.estimates.precision)) " of the joined pairs are true"
                        @if !audit.is_cut {
                            ", and " (percent(audit.estimates.recall)) " of the true pairs that it can see are joined"
                        }
                        "."
                    }
                    p { (audit_text(audit)) }
                }
            }
            (self.missing_records())
            (self.saving())
            nav { a href="#review" { "Review" } a href="#records" { "Look up" } a href="#overview" { "Overview" } }
            section.tab #tab-review {
                @if !decisions.is_ranked {
                    p.warning {
                        "The run's limit on time or memory left no room to rank the decisions. These are the strongest \
                         scores that it overruled."
                    }
                }
                @if decisions.list.is_empty() {
                    p { "There is nothing to review. A pair can also be marked under “Look up”." }
                } @else {
                    div #steps role="group" aria-label="All decisions" {}
                    p #last .note role="status" {}
                    article #decision {}
                }
                details #marks { summary {} div {} }
            }
            section.tab #tab-records hidden { (self.search(holding)) }
            section.tab #tab-overview hidden { (self.overview(overruled)) }
        }
    }

    fn network_body(&self, holding: &Holding) -> Markup {
        let Clustered { dataset, clustering, .. } = self.clustered;
        html! {
            h1 {
                (amount(dataset.ids.len(), "vertex", "vertices")) " and "
                (amount(dataset.problem.instance().pair_count(), "edge", "edges")) " form "
                (amount(clustering.sizes().len(), "community", "communities")) "."
            }
            (self.missing_records())
            p { (self.proof()) }
            (self.charts())
            h2 { "Communities" }
            (self.search(holding))
        }
    }

    fn saving(&self) -> Markup {
        html! {
            div #saving {
                div.line {
                    span #status role="status" {}
                    span {
                        button #confirm hidden { "Yes, it is there " kbd { "Y" } } " "
                        button #save { "Save labels " kbd { "W" } } " "
                        button #load { "Load a file" }
                        input #file type="file" accept=".csv,.tsv,.txt" autocomplete="off" hidden;
                    }
                }
                div #notices {}
            }
        }
    }

    fn search(&self, holding: &Holding) -> Markup {
        let (held, all) = (holding.records.len(), self.clustered.dataset.ids.len());
        let what = if self.shown.columns().is_empty() { "an id" } else { "an id or a value" };
        html! {
            input #search type="search" autocomplete="off" aria-label="Search" placeholder=(format!("Search for {what}"));
            p #holds .note {
                "This page holds "
                @if held == all {
                    @if self.is_network() { "every vertex." } @else { "every record." }
                } @else if self.is_network() {
                    (grouped(held)) " of the " (grouped(all)) " vertices: those with the most edges in the largest "
                    (amount(holding.clusters.len(), "community", "communities")) ". The file of clusters has them all."
                } @else {
                    (grouped(held)) " of the " (grouped(all)) " records: those of the doubtful decisions and the \
                    drawings, and then those of the largest entities. For any other, use " code { "corrclust explain" } "."
                }
            }
            div #found {}
        }
    }

    fn missing_records(&self) -> Markup {
        html! {
            @if let missing @ 1.. = self.shown.missing() {
                p.warning { "The table of records has no row for " (amount(missing, "id", "ids")) "." }
            }
        }
    }

    fn is_network(&self) -> bool {
        self.clustered.dataset.reading.quality.is_some()
    }

    /// The number of a listed pair as the input has it, if it has numbers.
    fn score(&self, pair: Pair) -> Option<f64> {
        let Clustered { dataset, clustering, .. } = self.clustered;
        let scale = dataset.reading.scale?;
        Some(match dataset.derivation(clustering, pair.u, pair.v) {
            Some(derivation) => derivation.score,
            // It may be the sum of two, from two scales.
            None if dataset.problem.lifted_pairs().is_some() => pair.weight,
            None => weights::score(scale, pair.weight, dataset.reading.threshold),
        })
    }

    fn score_text(&self, pair: Pair) -> String {
        self.score(pair).map_or("listed".into(), weight)
    }

    fn id(&self, v: Vertex) -> String {
        shortened(&self.clustered.dataset.ids.name(v), LONGEST_ID)
    }

    /// A button that looks the record up.
    fn link(&self, v: Vertex, text: &str) -> Markup {
        html! { button.link data-record=(self.clustered.dataset.ids.name(v)) { (text) } }
    }
}

/// Cuts out the middle, since ids often differ only at one end.
fn shortened(text: &str, most: usize) -> String {
    let count = text.chars().count();
    if count <= most {
        return text.into();
    }
    text.chars().take(most / 2 - 1).chain(['…']).chain(text.chars().skip(count - most / 2)).collect()
}

/// A count with commas between its thousands.
fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A share with its interval, which rounding never narrows.
fn percent(Estimate { value, low, high }: Estimate) -> String {
    format!("{:.0}% ({} to {}%)", 100.0 * value, (100.0 * low).floor(), (100.0 * high).ceil())
}

fn amount(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// The first `count` of some items in an order, without holding them all.
fn first_by<T>(items: impl Iterator<Item = T>, count: usize, order: impl Fn(&T, &T) -> std::cmp::Ordering) -> Vec<T> {
    let (mut kept, mut is_full) = (Vec::new(), false);
    items.for_each(|item| {
        if !is_full || order(&item, &kept[count]).is_lt() {
            kept.push(item);
        }
        if kept.len() > 2 * count + 1 {
            kept.select_nth_unstable_by(count, &order);
            kept.truncate(count + 1);
            is_full = true;
        }
    });
    kept.sort_by(order);
    kept.truncate(count);
    kept
}

/// The pairs of the greatest absolute weight, the heaviest first.
fn heaviest(pairs: impl Iterator<Item = Pair>, count: usize) -> Vec<Pair> {
    first_by(pairs, count, |a, b| b.weight.abs().total_cmp(&a.weight.abs()).then((a.u, a.v).cmp(&(b.u, b.v))))
}

#[test]
fn the_first_items_are_those_of_a_sort() {
    let mut rng = fastrand::Rng::with_seed(1);
    for count in 0..40 {
        let mut items: Vec<_> = (0..rng.usize(..200)).map(|_| rng.u8(..)).collect();
        let first = first_by(items.iter().copied(), count, u8::cmp);
        items.sort_unstable();
        items.truncate(count);
        assert_eq!(first, items);
    }
}
