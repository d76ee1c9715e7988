//! What a review asks: suspects, whose answers mend clusters one by one, and fair questions, whose answers choose the
//! settings for all. Each place goes to the question that is expected to raise F1 most, by what earlier answers paid.

use corrclust::Vertex;
use corrclust::analysis::{Clustering, Question, Standing, calibrated, calibration};
use corrclust_io::Result;
use hashbrown::HashSet;

use crate::Dataset;
use crate::choice::Trial;
use crate::labels::Draw;

/// So many suspects are weighed for each place, and so many at least.
const SUSPECTS_FOR_EACH: usize = 10;
const LEAST_SUSPECTS: usize = 1500;
/// What it adds to the natural log odds of an error if all settings oppose a decision, and not none.
const OPPOSITION_ODDS: f64 = 3.0;
/// The share of the settings that oppose a typical suspect.
const USUAL_OPPOSITION: f64 = 0.25;
/// The most of a review that goes to fair questions.
const MOST_FAIR_SHARE: f64 = 0.5;
/// So many fair answers are taken to halve what a wrong choice of settings is expected to cost.
const HALVING_ANSWERS: f64 = 40.0;
/// The share of that cost that only a better choice removes. Suspects mend the rest.
const CHOICE_SHARE: f64 = 0.4;

/// A row of a review.
#[derive(Clone, Copy)]
pub(crate) struct Asked {
    pub records: (Vertex, Vertex),
    pub pairs_at_stake: u64,
    pub draw: Draw,
}

impl Dataset {
    /// Up to `limit` questions. The two kinds take turns, so that a review that is left halfway has both.
    pub(crate) fn ask(&self, clustering: &Clustering, limit: usize, seed: u64) -> Result<Vec<Asked>> {
        let trial = self.trial()?;
        let judged = trial.as_deref().map(|trial| (trial, trial.judge(&self.binding.labels.fair())));
        let mut suspects = self.suspects(clustering, limit, judged.as_ref());
        let mut fair = Vec::new();
        if let Some((trial, standing)) = &judged {
            let pays = |&count: &usize| {
                let displaced = suspects.get(limit - 1 - count).map_or(0.0, |&(worth, _)| worth);
                let answers = (standing.answers + count) as f64;
                CHOICE_SHARE * standing.regret * trial.scale() / (HALVING_ANSWERS + answers) > displaced
            };
            let places = (0..(MOST_FAIR_SHARE * limit as f64) as usize).take_while(pays);
            let taken: HashSet<_> = suspects.iter().map(|(_, suspect)| suspect.records).collect();
            let is_open = |&(u, v): &(Vertex, Vertex)| !taken.contains(&(u, v)) && !clustering.is_settled(u, v);
            // Each round needs other random numbers than the last.
            let pairs = trial.questions(standing, seed.wrapping_add(self.binding.labels.answers.len() as u64));
            let question = |(_, records)| Asked { records, pairs_at_stake: 1, draw: Draw::Fair };
            fair.extend(places.zip(pairs.filter(is_open)).map(question));
        }
        suspects.truncate(limit - fair.len());
        let suspects = suspects.into_iter().map(|(_, suspect)| suspect);
        let mut turns: Vec<_> = suspects.enumerate().chain(fair.into_iter().enumerate()).collect();
        turns.sort_by_key(|&(turn, _)| turn);
        Ok(turns.into_iter().map(|(_, asked)| asked).collect())
    }

    /// The best `limit` suspects, each with what it is expected to add to F1, times the joined and the true pairs.
    fn suspects(
        &self,
        clustering: &Clustering,
        limit: usize,
        judged: Option<&(&Trial, Standing)>,
    ) -> Vec<(f64, Asked)> {
        // The scores of one job overstate the doubt within clusters, and those of the next that between them.
        let shifts = [false, true].map(|kind| {
            calibration(self.binding.labels.draws.iter().filter_map(|&(label, draw)| match draw {
                Draw::Suspect { together, doubt } if together == kind => Some((doubt, label.is_match != together)),
                _ => None,
            }))
        });
        let f1 = judged.map_or(1.0, |(_, standing)| standing.f1);
        let weigh = |Question { records, together, doubt, pairs_at_stake }| {
            let support = judged.and_then(|(trial, _)| trial.support(records));
            let opposition = support.map_or(USUAL_OPPOSITION, |support| if together { 1.0 - support } else { support });
            let doubt = calibrated(doubt, OPPOSITION_ODDS * (opposition - USUAL_OPPOSITION));
            // The lower F1 is, the more it gains by a true pair that is found, and the less by a false one that goes.
            let value = if together { f1 } else { 2.0 - f1 };
            let worth = calibrated(doubt, shifts[usize::from(together)]) * value * pairs_at_stake as f64;
            (worth, Asked { records, pairs_at_stake, draw: Draw::Suspect { together, doubt } })
        };
        let pool = self.questions(clustering, limit.saturating_mul(SUSPECTS_FOR_EACH).max(LEAST_SUSPECTS));
        let mut suspects: Vec<_> = pool.into_iter().map(weigh).collect();
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        suspects.truncate(limit);
        suspects
    }
}
