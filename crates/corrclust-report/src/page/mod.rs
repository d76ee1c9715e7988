//! The report: one page with no script and no outside resource, whose size does not grow with the input.
//!
//! All markup goes through `maud`, which escapes every id.

mod charts;
mod drawing;

use corrclust::analysis::Clustering;
use corrclust::{Pair, Solution, Status, Vertex};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::Names;
use crate::number::{counted, signed, weight};
use drawing::Drawing;

const MOST_DRAWINGS: usize = 8;
const MOST_ROWS: usize = 25;
const LONGEST_ID: usize = 120;

/// What the report shows.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The name of the input.
    pub title: &'a str,
    /// The solution's clustering of its problem.
    pub clustering: &'a Clustering<'a>,
    /// The cost, the bound and their history.
    pub solution: &'a Solution,
    /// The ids.
    pub names: Names<'a>,
}

impl Page<'_> {
    /// The whole page as HTML.
    pub fn render(&self) -> String {
        let overruled = self.clustering.overruled();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Clusters of " (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { "Clusters of " (self.title) }
                    (self.headline(overruled.len()))
                    div.grid {
                        section { h2 { "Gap over time" } (charts::gap_over_time(self.solution)) }
                        section { h2 { "Cluster sizes" } (charts::cluster_sizes(self.clustering.sizes())) }
                    }
                    (self.conflicts(&overruled))
                    @if !overruled.is_empty() { (self.heaviest(&overruled)) }
                }
            }
        };
        page.into_string()
    }

    fn headline(&self, overruled: usize) -> Markup {
        let (solution, problem) = (self.solution, self.clustering.problem());
        let gap = if solution.status == Status::Optimal { 0.0 } else { (1e4 * solution.gap()).ceil() / 100.0 };
        let figures = [
            ("records", problem.vertex_count().to_string()),
            ("pairs", problem.instance().pair_count().to_string()),
            ("clusters", solution.clusters.to_string()),
            ("overruled pairs", overruled.to_string()),
            ("cost", weight(solution.cost)),
            ("lower bound", weight(solution.lower_bound)),
            ("gap", format!("{gap:.2}%")),
            ("status", solution.status.name().into()),
        ];
        html! {
            dl { @for (name, value) in figures { div { dt { (name) } dd { (value) } } } }
            p {
                "The cost is the weight of the evidence that the clusters contradict, and no clustering costs less \
                 than the lower bound. Optimal for the scores is not the same as true."
            }
        }
    }

    fn conflicts(&self, overruled: &[Pair]) -> Markup {
        let (conflicts, mut drawings) = (self.clustering.conflicts(), Vec::<Drawing>::new());
        for conflict in &conflicts {
            // A cut pair touches two clusters; one picture of it is enough.
            if !drawings.iter().any(|drawing| drawing.shows(self.clustering.cluster_of(conflict.cluster))) {
                drawings.push(Drawing::new(self.clustering, *conflict, overruled));
            }
            if drawings.len() == MOST_DRAWINGS {
                break;
            }
        }
        html! {
            h2 { "Most conflicted clusters" }
            p { "Overruled evidence touches " (counted(conflicts.len(), "cluster")) "." }
            @if !drawings.is_empty() {
                p { "Each arc is a cluster: the blue one is named above its drawing, and the others are its neighbours." }
                ul.legend {
                    li.kept { "positive, together" }
                    li.cut { "overruled: positive, but apart" }
                    li.joined { "overruled: negative, but together" }
                }
                div.grid { @for drawing in &drawings { (drawing.render(&|v| self.id(v))) } }
            }
        }
    }

    fn heaviest(&self, overruled: &[Pair]) -> Markup {
        html! {
            h2 { "Heaviest overruled pairs" }
            table {
                tr { th { "Weight" } th { "Placed" } th { "Record" } th { "Record" } }
                @for pair in overruled.iter().take(MOST_ROWS) {
                    tr {
                        td { (signed(pair.weight)) }
                        td { @if pair.weight > 0.0 { "apart" } @else { "together" } }
                        td { (self.id(pair.u)) }
                        td { (self.id(pair.v)) }
                    }
                }
            }
        }
    }

    fn id(&self, v: Vertex) -> String {
        shortened(&(self.names)(v), LONGEST_ID)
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
