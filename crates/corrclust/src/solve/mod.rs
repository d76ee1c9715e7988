//! The pipeline from a problem to a solution.

mod settings;
mod solution;

pub use settings::{Control, Effort, Settings};
pub use solution::{Progress, Solution, Status};

use crate::model::renumber;
use crate::{Error, Problem};

/// Clusters a problem and bounds its optimum.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Solution, Error> {
    solve_with(problem, settings, Control::default())
}

/// As [`solve`], with a way to watch and stop the run.
pub fn solve_with(problem: &Problem, _settings: &Settings, _control: Control) -> Result<Solution, Error> {
    // One greedy pass with the trivial bound.
    let began = std::time::Instant::now();
    let (instance, map) = problem.rules().impose(problem.instance());
    let mut coarse: Vec<u32> = instance.vertices().collect();
    for v in instance.vertices() {
        let leaders = instance.neighbours(v).filter(|&(u, w)| u < v && w > 0 && coarse[u as usize] == u);
        if let Some((u, _)) = leaders.max_by_key(|&(_, w)| w).filter(|_| problem.rules().is_empty()) {
            coarse[v as usize] = u;
        }
    }
    let mut labels: Vec<u32> = map.iter().map(|&v| coarse[v as usize]).collect();
    let (clusters, cost) = (renumber(&mut labels), problem.cost(&labels));
    let seconds = began.elapsed().as_secs_f64();
    Ok(Solution {
        labels,
        clusters,
        cost,
        lower_bound: 0.0,
        status: if cost == 0.0 { Status::Optimal } else { Status::Feasible },
        components: instance.components().count(),
        proved_components: 0,
        seconds,
        history: vec![Progress { seconds, cost, lower_bound: 0.0 }],
        certificate: None,
    })
}
