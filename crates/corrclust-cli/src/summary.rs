//! What a run says about itself: a few lines on standard error, and the same as JSON.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use corrclust::{Solution, Status};
use corrclust_app::{Dataset, json_number};
use corrclust_io::{Output, Result};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Summary {
    /// An object.
    pub json: Value,
    lines: Vec<(&'static str, String)>,
    read_seconds: f64,
}

impl Summary {
    /// Starts a summary with how the input was read.
    pub fn of_input(dataset: &Dataset, began: Instant) -> Self {
        let read_seconds = began.elapsed().as_secs_f64();
        let json = json!({ "input": dataset.summary(), "read_seconds": read_seconds });
        Self { json, lines: dataset.describe(), read_seconds }
    }

    /// Adds a labelled line for people.
    pub fn line(&mut self, label: &'static str, text: String) {
        self.lines.push((label, text));
    }

    /// Adds the fields of a JSON object.
    pub fn extend(&mut self, object: Value) {
        if let Value::Object(fields) = object {
            fields.into_iter().for_each(|(key, value)| self.json[key] = value);
        }
    }

    /// Writes the JSON if it has a path, puts all files in place once all are written, and prints the lines.
    pub fn finish(&self, mut outputs: Vec<Output>, path: Option<&Path>, quiet: bool) -> Result<()> {
        outputs.splice(..0, path.map(|path| stage_json(path, &self.json)).transpose()?);
        outputs.into_iter().try_for_each(Output::commit)?;
        if !quiet {
            tell(&self.lines.iter().map(|(label, text)| format!("{label:<9}{text}\n")).collect::<String>());
        }
        Ok(())
    }

    pub fn add_solution(&mut self, dataset: &Dataset, solution: &Solution, interrupted: bool) {
        let mut sizes = vec![0_u32; solution.clusters];
        solution.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        let (largest, alone) = (sizes.iter().max().unwrap_or(&0), sizes.iter().filter(|&&size| size == 1).count());
        let fields = [
            ("status", json!(solution.status.name())),
            ("cost", json_number(solution.cost)),
            ("lower_bound", json_number(solution.lower_bound)),
            ("gap", json!(solution.gap())),
            ("clusters", json!(solution.clusters)),
            ("largest_cluster", json!(largest)),
            ("singletons", json!(alone)),
            ("components", json!(solution.components)),
            ("proved_components", json!(solution.proved_components)),
            ("interrupted", json!(interrupted)),
            ("solve_seconds", json!(solution.seconds)),
        ];
        fields.into_iter().for_each(|(key, value)| self.json[key] = value);

        self.line("clusters", format!("{} (largest size {largest}, singletons {alone})", solution.clusters));
        let (bound, gap) = match dataset.attained(solution.cost, solution.lower_bound) {
            Some(attained) => {
                self.extend(attained.summary());
                self.line("quality", format!("{} {}", attained.name, number(attained.value)));
                (number(attained.bound), percent(attained.gap()))
            }
            None => {
                self.line("cost", number(solution.cost));
                (number(solution.lower_bound), percent(solution.gap()))
            }
        };
        self.line(
            "bound",
            match solution.status {
                Status::Optimal => format!("{bound}: optimal"),
                Status::Feasible if solution.lower_bound == 0.0 => "none was proved".into(),
                Status::Feasible if solution.proved_components == solution.components => {
                    format!("{bound}: gap {gap}, all of it from rounding weights or masses")
                }
                Status::Feasible => format!(
                    "{bound}: gap {gap}, with {} of {} components proved",
                    solution.proved_components, solution.components
                ),
            },
        );
        let ending = if interrupted { ", interrupted" } else { "" };
        self.line("time", format!("{:.3} s reading, {:.3} s solving{ending}", self.read_seconds, solution.seconds));
    }
}

/// Writes to standard error, which may be closed or full without harm to the answer.
pub fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn stage_json(path: &Path, json: &Value) -> Result<Output> {
    Output::stage(path, |out| Ok(writeln!(out, "{json:#}")?))
}

/// A cost for people: nine significant digits, or all if it is whole.
pub fn number(value: f64) -> String {
    match format!("{value:.8e}").parse::<f64>() {
        Ok(rounded) if value.fract() != 0.0 => format!("{rounded:?}"),
        _ => (value + 0.0).to_string(),
    }
}

/// A gap for people, rounded up so that it is never understated.
pub fn percent(gap: f64) -> String {
    format!("{:.3}%", (gap * 1e5).ceil() / 1e3)
}
