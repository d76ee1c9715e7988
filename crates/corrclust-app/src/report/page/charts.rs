//! The two charts.

use corrclust::{Progress, Quality};
use maud::{Markup, html};

use super::grouped;
use crate::report::weight;

const LEFT: f64 = 60.0;
const RIGHT: f64 = 485.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 200.0;
const MOST_STEPS: usize = 300;

/// The cost, or the objective of a network, and its bound as they approach each other.
pub fn course(history: &[Progress], end: Progress, quality: Option<Quality>, has_bound: bool) -> Markup {
    let stride = history.len().div_ceil(MOST_STEPS).max(1);
    let steps: Vec<_> = history.iter().step_by(stride).copied().chain([end]).collect();
    let figure = |cost: f64| quality.map_or(cost, |quality| quality.at_cost(cost));
    // The first answer can be far worse than the last, and would flatten the rest.
    let (name, low, high) = match quality {
        None => ("cost", 0.0, steps[0].cost.min(2.0 * end.cost)),
        Some(_) => ("Q", figure(end.cost).min(0.0), figure(if has_bound { steps[0].lower_bound } else { end.cost })),
    };
    let share = |part: f64, whole: f64| if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 };
    let x = |seconds| (LEFT + (RIGHT - LEFT) * share(seconds, end.seconds)).round();
    let y = |value| (BOTTOM - (BOTTOM - TOP) * share(value - low, high - low)).round();
    let stairs = |cost: fn(&Progress) -> f64| -> Vec<String> {
        let treads = steps.windows(2).flat_map(|two| [(two[0].seconds, &two[0]), (two[1].seconds, &two[0])]);
        let corners = treads.chain([(end.seconds, &end)]);
        corners.map(|(seconds, at)| format!("{},{}", x(seconds), y(figure(cost(at))))).collect()
    };
    let (answers, bounds) = (stairs(|at| at.cost), stairs(|at| at.lower_bound));
    let outline: Vec<_> = answers.iter().chain(bounds.iter().rev()).map(String::as_str).collect();
    let (span, unit) = if end.seconds < 1.0 { (1e3 * end.seconds, "ms") } else { (end.seconds, "s") };
    html! {
        svg viewBox="0 0 520 230" role="img" aria-label=(format!("{name} over time")) {
            @for part in [0.0, 0.5, 1.0] {
                @let value = low + part * (high - low);
                line.rule x1=(LEFT) x2=(RIGHT) y1=(y(value)) y2=(y(value)) {}
                text.end x=(LEFT - 6.0) y=(y(value) + 4.0) { (weight(value)) }
                text.middle x=(x(part * end.seconds)) y=(BOTTOM + 18.0) { (format!("{:.2} {unit}", part * span)) }
            }
            @if has_bound {
                polygon.gap points=(outline.join(" ")) {}
                polyline.bound points=(bounds.join(" ")) {}
            }
            polyline.cost points=(answers.join(" ")) {}
            circle.last cx=(x(end.seconds)) cy=(y(figure(end.cost))) r="3" {}
        }
        ul.legend { li.cost { (name) } @if has_bound { li.bound { "the best that is still possible" } } }
    }
}

/// How many clusters have 1, 2, 3 to 4, 5 to 8 members and so on.
pub fn sizes(sizes: impl Iterator<Item = usize>, unit: &str, kind: &str) -> Markup {
    let (mut counts, mut largest) = (Vec::new(), 0);
    for size in sizes {
        let bin = size.next_power_of_two().trailing_zeros() as usize;
        counts.resize(counts.len().max(bin + 1), 0);
        counts[bin] += 1;
        largest = largest.max(size);
    }
    let most = counts.iter().copied().max().unwrap_or(1);
    html! {
        table.sizes {
            tr { th { (unit) } th colspan="2" { (kind) } }
            @for (bin, &count) in counts.iter().enumerate().skip_while(|&(_, &count)| count == 0) {
                @let (from, to) = ((1 << bin) / 2 + 1, largest.min(1 << bin));
                tr {
                    td { (grouped(from)) @if to > from { " to " (grouped(to)) } }
                    td { (grouped(count)) }
                    td { div.bar style=(format!("width: {}%", (100 * count).div_ceil(most))) {} }
                }
            }
        }
    }
}
