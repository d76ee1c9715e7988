//! Grades as aligned tables.

use corrclust::analysis::{Grade, Trial};

use crate::number::weight;

/// The grade of a clustering, with that of connected components alongside if there is one.
pub fn evaluation_text(grade: &Grade, components: Option<&Grade>) -> String {
    let grades = || [Some(grade), components].into_iter().flatten();
    let row =
        |name: &str, cell: &dyn Fn(&Grade) -> String| [name.into()].into_iter().chain(grades().map(cell)).collect();
    let mut rows: Vec<Vec<String>> = vec![
        ["", "clustering", "components"].into_iter().take(1 + grades().count()).map(Into::into).collect(),
        row("clusters", &|grade| grade.clusters.to_string()),
        row("largest", &|grade| grade.largest.to_string()),
    ];
    for (index, (name, _)) in grade.scores.iter().flat_map(|scores| scores.named()).enumerate() {
        rows.push(row(name, &|grade| {
            grade.scores.map(|scores| format!("{:.4}", scores.named()[index].1)).unwrap_or_default()
        }));
    }
    aligned(&rows)
}

/// One line for each threshold. Precision, recall and F1 are pairwise.
pub fn sweep_text(trials: &[Trial]) -> String {
    let scored = trials.iter().any(|trial| trial.grade.scores.is_some());
    let columns = &["clusters", "largest", "precision", "recall", "F1"][..if scored { 5 } else { 2 }];
    let cells = |grade: &Grade| {
        let scores = grade.scores.into_iter().flat_map(|s| [s.pairwise.precision, s.pairwise.recall, s.pairwise.f1]);
        [grade.clusters.to_string(), grade.largest.to_string()]
            .into_iter()
            .chain(scores.map(|score| format!("{score:.3}")))
    };
    let head = [&["threshold", "status"], columns, &["| components:"], columns].concat();
    let lines = trials.iter().map(|trial| {
        let lead = [weight(trial.threshold), trial.status.name().into()].into_iter();
        lead.chain(cells(&trial.grade)).chain([format!("{:13}", "|")]).chain(cells(&trial.components)).collect()
    });
    aligned(&[head.into_iter().map(Into::into).collect()].into_iter().chain(lines).collect::<Vec<_>>())
}

/// The first column to the left, the others to the right.
fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let others = row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        format!("{:width$}{}", row[0], others.collect::<String>(), width = widths[0])
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
