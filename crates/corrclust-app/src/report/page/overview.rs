//! The clustering as a whole: how good it is, and what it overrules.

use corrclust::{Pair, Status, Vertex};
use maud::{Markup, html};

use super::allowance::Part;
use super::drawing::Drawing;
use super::{Page, amount, charts, heaviest};
use crate::Clustered;
use crate::report::{USUAL_QUESTIONS, weight};

const MOST_DRAWINGS: usize = 8;
const MOST_ROWS: usize = 25;

/// The listed pairs that the clusters contradict.
pub struct Overruled {
    count: usize,
    pub heaviest: Vec<Pair>,
    /// `None` if there was no time for them.
    drawings: Option<Vec<Drawing>>,
}

impl Overruled {
    pub fn new(page: &Page) -> Self {
        let (clustering, mut count) = (&page.clustered.clustering, 0);
        let pairs = clustering.problem().pairs().filter(|pair| clustering.overrules(pair)).inspect(|_| count += 1);
        Self { heaviest: heaviest(pairs, USUAL_QUESTIONS), count, drawings: None }
    }

    /// Adds the most conflicted clusters.
    pub fn with_drawings(self, page: &Page) -> Self {
        let (clustering, mut drawings) = (&page.clustered.clustering, Vec::<Drawing>::new());
        if !page.allowance.has_time_for(Part::Drawings, clustering.problem()) {
            return self;
        }
        for conflict in clustering.conflicts() {
            // A cut pair touches two clusters; one picture of it is enough.
            if !drawings.iter().any(|drawing| drawing.shows(clustering.cluster_of(conflict.cluster))) {
                drawings.push(Drawing::new(clustering, conflict.cluster));
            }
            if drawings.len() == MOST_DRAWINGS {
                break;
            }
        }
        Self { drawings: Some(drawings), ..self }
    }

    /// Every record that the overview names.
    pub fn records(&self) -> impl Iterator<Item = Vertex> {
        let drawn = self.drawings.iter().flatten().flat_map(|drawing| drawing.records.iter().copied());
        self.heaviest.iter().take(MOST_ROWS).flat_map(|pair| [pair.u, pair.v]).chain(drawn)
    }
}

impl Page<'_> {
    pub(super) fn overview(&self, overruled: &Overruled) -> Markup {
        let pairs = self.clustered.dataset.problem.instance().pair_count();
        html! {
            p {
                "Scores can contradict each other, so some must be overruled. These entities overrule "
                (super::grouped(overruled.count)) " of " (amount(pairs, "pair", "pairs")) ". " (self.proof())
                " What fits the scores best need not be true."
            }
            @if let Some((changes, _)) = self.clustered.change_summary() { p { "Since the earlier run: " (changes) "." } }
            (self.charts())
            @match &overruled.drawings {
                None => p.warning { "The run's time limit left no room for drawings." },
                Some(drawings) if drawings.is_empty() => {},
                Some(drawings) => {
                    h2 { "Entities with the most conflict" }
                    p { "Each arc is an entity: the blue one is named above its drawing, and the others are its neighbours." }
                    ul.legend {
                        li.kept { "a match, kept" }
                        li.cut { "a match, but placed apart" }
                        li.joined { "no match, but placed together" }
                    }
                    div.grid { @for drawing in drawings { (drawing.render(self)) } }
                }
            }
            @if overruled.count > 0 { (self.strongest(&overruled.heaviest)) }
        }
    }

    /// Whether the run sought a bound, and found one.
    fn has_bound(&self) -> bool {
        self.status == Status::Optimal || self.end.lower_bound > 0.0
    }

    /// The cost or the objective, and how much better any clustering could be.
    pub(super) fn proof(&self) -> String {
        let end = self.end;
        let (figure, bound, gap) = match self.clustered.dataset.attained(end.cost, end.lower_bound) {
            Some(q) => (
                format!("Their {} Q is {}", q.name, weight(q.value)),
                format!("has more than {}", weight(q.bound)),
                q.gap(),
            ),
            None => (
                format!("The evidence against them, their cost, weighs {}", weight(end.cost)),
                format!("costs less than {}", weight(end.lower_bound)),
                end.gap(),
            ),
        };
        match self.status {
            Status::Optimal => format!("{figure}, which is proved optimal."),
            _ if self.has_bound() => {
                format!("{figure}. No grouping {bound}, which leaves a gap of {:.2}%.", (1e4 * gap).ceil() / 100.0)
            }
            _ => format!("{figure}. This run does not say how close to the best that is."),
        }
    }

    pub(super) fn charts(&self) -> Markup {
        let Clustered { dataset, clustering, .. } = self.clustered;
        let (figure, kind, unit) =
            if self.is_network() { ("Q", "Communities", "Vertices") } else { ("Cost", "Entities", "Records") };
        html! {
            div.grid {
                section {
                    h2 { (figure) @if self.has_bound() { " and its bound" } " over time" }
                    (charts::course(self.history, self.end, dataset.reading.quality, self.has_bound()))
                }
                section { h2 { (kind) " by size" } (charts::sizes(clustering.sizes(), unit, kind)) }
            }
        }
    }

    fn strongest(&self, overruled: &[Pair]) -> Markup {
        html! {
            h2 { "The strongest scores that were overruled" }
            div.scroll { table {
                tr { th { "Score" } th { "Placed" } th { "Record" } th { "Record" } }
                @for &pair in overruled.iter().take(MOST_ROWS) {
                    tr {
                        td { (self.score_text(pair)) }
                        td { @if pair.weight > 0.0 { "apart" } @else { "together" } }
                        @for v in [pair.u, pair.v] { td { (self.link(v, &self.id(v))) } }
                    }
                }
            } }
        }
    }
}
