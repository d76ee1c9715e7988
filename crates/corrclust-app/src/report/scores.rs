//! Grades as aligned tables.

use corrclust::analysis::{Estimate, Evaluation, Grade, Sample, Scores, Trial};

use crate::report::{counted, weight};
use crate::{Audited, ResolutionTrial};

/// The grade of a clustering, with that of connected components alongside.
pub fn evaluation_text(evaluation: &Evaluation) -> String {
    let Evaluation { grade, components, records, unpaired, unlabelled, sample } = evaluation;
    let mut rows = vec![
        ["", "clustering", "components"].map(String::from).to_vec(),
        vec!["clusters".into(), grade.clusters.to_string(), components.clusters.to_string()],
        vec!["largest".into(), grade.largest.to_string(), components.largest.to_string()],
    ];
    let [ours, theirs] = [grade, components].map(|grade| grade.scores.iter().flat_map(Scores::named));
    rows.extend(ours.zip(theirs).map(|((name, a), (_, b))| vec![name.into(), format!("{a:.4}"), format!("{b:.4}")]));
    let mut text = format!("{}\nScored on {}", aligned(&rows), counted(*records, "record"));
    if *unpaired > 0 {
        text += &format!(", with {unpaired} in no pair counted as alone");
    }
    if *unlabelled > 0 {
        text += &format!("; the truth omits {}", counted(*unlabelled, "clustered record"));
        text += match sample {
            Sample::Entities => ".\nA pair with one of those counts as false",
            Sample::Records => {
                ".\nPairs with those are left out, so the scores hold only if the records were drawn at random"
            }
        };
    }
    text + "."
}

/// What an audit has found, in sentences.
pub fn audit_text(Audited { estimates: audit, is_cut }: &Audited) -> String {
    let range = |Estimate { value, low, high }: Estimate| {
        // Rounding never narrows an interval.
        format!("{value:.3} (between {:.3} and {:.3})", (low * 1e3).floor() / 1e3, (high * 1e3).ceil() / 1e3)
    };
    let (joined, answers) = (counted(audit.joined_pairs, "pair"), counted(audit.answers, "answer"));
    let precision =
        format!("Precision is {}: that share of the {joined} in the clusters are true.", range(audit.precision));
    if *is_cut {
        return format!(
            "{precision}\n\
             This is a 95% interval, from {answers} on a random sample.\n\
             Recall and F1 cannot be measured: the input has no pair below the threshold, so none of the matches that\n\
             the scores missed can be drawn. To measure them, keep the low scores in the input, and draw a new audit."
        );
    }
    format!(
        "{precision}\n\
         Recall is {}: the clusters hold that share of the true pairs that could be drawn.\n\
         F1 is {}.\n\
         These are 95% intervals, from {answers} on a random sample.\n\
         Recall cannot see a true pair that is neither listed nor in one cluster, such as one that blocking missed or a\n\
         threshold cut from the file. It also takes matches to grow rare as the scores fall. So it may be too high.",
        range(audit.recall),
        range(audit.f1),
    )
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

/// One line for each resolution of a network.
pub fn resolutions_text(trials: &[ResolutionTrial]) -> String {
    let Some(first) = trials.first() else { return String::new() };
    let head = ["resolution", first.attained.name, "bound", "status", "clusters", "largest", "agreement"];
    let of_truth = first.grade.scores.iter().flat_map(|_| ["ARI", "F1"]);
    let line = |ResolutionTrial { resolution, attained, status, grade, agreement, .. }: &ResolutionTrial| {
        let quality = [attained.value, attained.bound].map(|value| format!("{value:.6}"));
        let counts = [status.name().into(), grade.clusters.to_string(), grade.largest.to_string()];
        let of_truth = grade.scores.iter().flat_map(|scores| [Some(scores.adjusted_rand), Some(scores.pairwise.f1)]);
        let scores = [*agreement]
            .into_iter()
            .chain(of_truth)
            .map(|score| score.map_or("-".into(), |score| format!("{score:.3}")));
        [resolution.to_string()].into_iter().chain(quality).chain(counts).chain(scores).collect()
    };
    let head = head.into_iter().chain(of_truth).map(String::from).collect();
    let table = aligned(&[head].into_iter().chain(trials.iter().map(line)).collect::<Vec<_>>());
    match trials.iter().find(|trial| trial.is_chosen == Some(true)) {
        Some(ResolutionTrial { resolution, grade, .. }) => {
            format!("{table}\nThe nearest is resolution {resolution}, with {}.", counted(grade.clusters, "cluster"))
        }
        None => table,
    }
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
