//! One conflicted cluster and its neighbours, drawn on a circle with one arc for each cluster.

use std::f64::consts::TAU;

use corrclust::analysis::Clustering;
use corrclust::{Pair, Vertex};
use maud::{Markup, html};

use super::{LONGEST_ID, Page, amount, heaviest, shortened};

const MOST_RECORDS: usize = 30;
/// How many of them are chosen for their overruled pairs; the others show what holds the clusters together.
const MOST_OVERRULED: usize = 20;
const LONGEST_LABEL: usize = 16;
const RADIUS: f64 = 140.0;

pub struct Drawing {
    /// By cluster, the conflicted one first.
    pub records: Vec<Vertex>,
}

impl Drawing {
    /// Draws the cluster of `subject`.
    pub fn new(clustering: &Clustering, subject: Vertex) -> Self {
        let pairs = clustering.cluster_of(subject).iter().flat_map(|&v| clustering.pairs_of(v));
        let overruled = heaviest(pairs.filter(|pair| clustering.overrules(pair)), MOST_OVERRULED * MOST_OVERRULED);
        let mut records = Vec::new();
        fill(&mut records, overruled.iter().flat_map(|pair| [pair.u, pair.v]), MOST_OVERRULED);
        for v in [subject].into_iter().chain(records.clone()) {
            fill(&mut records, clustering.cluster_of(v).iter().copied(), MOST_RECORDS);
        }
        records.sort_by_key(|&v| (!clustering.together(v, subject), clustering.label(v), v));
        Self { records }
    }

    /// Whether all of these records are drawn.
    pub fn shows(&self, members: &[Vertex]) -> bool {
        members.iter().all(|v| self.records.contains(v))
    }

    pub fn render(&self, page: &Page) -> Markup {
        let (clustering, subject) = (&page.clustered.clustering, self.records[0]);
        let size = clustering.cluster_of(subject).len();
        let drawn = self.records.iter().filter(|&&v| clustering.together(v, subject)).count();
        let longest = self.records.iter().map(|&v| page.id(v).chars().count().min(LONGEST_LABEL)).max().unwrap_or(0);
        let reach = RADIUS + 25.0 + 7.0 * longest as f64;
        html! {
            figure {
                figcaption {
                    "Entity " (page.link(subject, &cluster_name(page, subject))) ": " (amount(size, "record", "records"))
                    @if drawn < size { ", " (drawn) " drawn" }
                }
                svg viewBox=(format!("-270 -{reach} 540 {}", 2.0 * reach)) role="img" aria-label="An entity, its neighbours and their pairs" {
                    (self.pairs(page))
                    (self.arcs(page))
                    @for (place, &v) in self.records.iter().enumerate() { (self.record(place as f64, &page.id(v))) }
                }
            }
        }
    }

    fn pairs(&self, page: &Page) -> Markup {
        let clustering = &page.clustered.clustering;
        let chords =
            (0..self.records.len()).flat_map(|to| (0..to).map(move |from| (from, to))).filter_map(|(from, to)| {
                let (u, v) = (self.records[from], self.records[to]);
                Some((Pair::new(u, v, clustering.listed_weight(u, v)?), self.chord(from as f64, to as f64)))
            });
        let (overruled, kept): (Vec<_>, Vec<_>) = chords.partition(|(pair, _)| clustering.overrules(pair));
        let heaviest = overruled.iter().map(|(pair, _)| pair.weight.abs()).fold(0.0, f64::max);
        html! {
            path.kept d=(kept.into_iter().filter(|(pair, _)| pair.weight > 0.0).map(|(_, chord)| chord).collect::<String>()) {}
            @for (pair, chord) in overruled {
                @let width = format!("{:.1}", 0.7 + 2.3 * pair.weight.abs() / heaviest);
                path class=(if pair.weight > 0.0 { "cut" } else { "joined" }) d=(chord) stroke-width=(width) {
                    title { (page.score_text(pair)) }
                }
            }
        }
    }

    /// A curve that bends towards the centre, so that it stays clear of the records in between.
    fn chord(&self, from: f64, to: f64) -> String {
        let ((x1, y1), (x2, y2)) = (self.point(from, RADIUS), self.point(to, RADIUS));
        format!("M{x1} {y1}Q{} {} {x2} {y2}", (0.3 * (x1 + x2)).round(), (0.3 * (y1 + y2)).round())
    }

    fn arcs(&self, page: &Page) -> Markup {
        let (radius, mut first) = (RADIUS + 11.0, 0.0);
        let arcs = self.records.chunk_by(|&u, &v| page.clustered.clustering.together(u, v)).map(|members| {
            let (from, to) = (first - 0.35, first + members.len() as f64 - 0.65);
            first += members.len() as f64;
            // In two halves, each under a half circle.
            let [(x1, y1), (x2, y2), (x3, y3)] = [from, (from + to) / 2.0, to].map(|place| self.point(place, radius));
            (members[0], format!("M{x1} {y1}A{radius} {radius} 0 0 1 {x2} {y2}A{radius} {radius} 0 0 1 {x3} {y3}"))
        });
        html! {
            @for (index, (member, arc)) in arcs.enumerate() {
                path.arc.subject[index == 0] d=(arc) { title { "Entity " (cluster_name(page, member)) } }
            }
        }
    }

    fn record(&self, place: f64, name: &str) -> Markup {
        let ((x, y), degrees) = (self.point(place, RADIUS), (self.angle(place).to_degrees()).round());
        let left = x < 0.0;
        html! {
            g {
                title { (name) }
                circle cx=(x) cy=(y) r="4" {}
                text.end[left] x=(if left { -RADIUS - 20.0 } else { RADIUS + 20.0 }) y="4"
                    transform=(format!("rotate({})", if left { degrees - 180.0 } else { degrees })) {
                    (shortened(name, LONGEST_LABEL))
                }
            }
        }
    }

    fn angle(&self, place: f64) -> f64 {
        TAU * ((place + 0.5) / self.records.len() as f64 - 0.25)
    }

    fn point(&self, place: f64, radius: f64) -> (f64, f64) {
        let (sin, cos) = self.angle(place).sin_cos();
        ((radius * cos).round(), (radius * sin).round())
    }
}

fn cluster_name(page: &Page, member: Vertex) -> String {
    shortened(&page.clustered.cluster_name(member), LONGEST_ID)
}

/// Adds candidates that are new until there are `most` records.
fn fill(records: &mut Vec<Vertex>, mut candidates: impl Iterator<Item = Vertex>, most: usize) {
    while records.len() < most
        && let Some(v) = candidates.next()
    {
        if !records.contains(&v) {
            records.push(v);
        }
    }
}
