//! Bayesian logistic regression with a few dozen coefficients, each standard normal before any answer.
//!
//! The posterior is approximated by the normal distribution at its mode, after Laplace.

use fastrand::Rng;

use super::sampling::normal;

const MOST_STEPS: usize = 30;
const NEGLIGIBLE_STEP: f64 = 1e-6;

/// What the log odds of a match are made of: `offset`, plus each feature times its coefficient.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub offset: f64,
    pub features: Vec<f64>,
}

impl Terms {
    pub fn chance(&self, coefficients: &[f64]) -> f64 {
        1.0 / (1.0 + (-self.offset - dot(&self.features, coefficients)).exp())
    }
}

pub(super) struct Posterior {
    mode: Vec<f64>,
    /// The rows of the lower Cholesky factor of the precision.
    factor: Vec<Vec<f64>>,
}

impl Posterior {
    /// Finds the mode by Newton's method, with steps of at most 1 so that it cannot overshoot.
    pub fn fit(width: usize, answers: &[(Terms, bool)]) -> Self {
        let mut posterior = Self { mode: vec![0.0; width], factor: Vec::new() };
        for _ in 0..MOST_STEPS {
            let mut slope: Vec<f64> = posterior.mode.iter().map(|x| -x).collect();
            let mut precision: Vec<_> = (0..width).map(|row| [vec![0.0; row], vec![1.0]].concat()).collect();
            for (terms, is_match) in answers {
                let chance = terms.chance(&posterior.mode);
                for ((slope, row), x) in slope.iter_mut().zip(&mut precision).zip(&terms.features) {
                    *slope += x * (f64::from(*is_match) - chance);
                    row.iter_mut().zip(&terms.features).for_each(|(sum, y)| *sum += x * y * chance * (1.0 - chance));
                }
            }
            posterior.factor = cholesky(precision);
            for (row, factor) in posterior.factor.iter().enumerate() {
                slope[row] = (slope[row] - dot(&factor[..row], &slope)) / factor[row];
            }
            let step = posterior.divide_by_upper(slope);
            let length = step.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
            posterior.mode.iter_mut().zip(step).for_each(|(x, step)| *x += step / length.max(1.0));
            if length < NEGLIGIBLE_STEP {
                break;
            }
        }
        posterior
    }

    /// Coefficients that the answers leave plausible.
    pub fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let deviations = self.divide_by_upper(self.mode.iter().map(|_| normal(rng)).collect());
        self.mode.iter().zip(deviations).map(|(mode, deviation)| mode + deviation).collect()
    }

    fn divide_by_upper(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (row, factor) in self.factor.iter().enumerate().rev() {
            let solved = vector[row] / factor[row];
            vector.iter_mut().zip(factor).for_each(|(x, factor)| *x -= factor * solved);
            vector[row] = solved;
        }
        vector
    }
}

/// What to add to the natural log odds of chances like these, given whether each came true.
pub fn calibration(outcomes: impl Iterator<Item = (f64, bool)>) -> f64 {
    let answer = |(chance, came_true)| (Terms { offset: log_odds(chance), features: vec![1.0] }, came_true);
    Posterior::fit(1, &outcomes.map(answer).collect::<Vec<_>>()).mode[0]
}

/// A chance with a shift added to its natural log odds.
pub fn calibrated(chance: f64, shift: f64) -> f64 {
    1.0 / (1.0 + (-log_odds(chance) - shift).exp())
}

/// No chance is taken to be above 0.95, or 0.
fn log_odds(chance: f64) -> f64 {
    let chance = chance.clamp(f64::MIN_POSITIVE, 0.95);
    (chance / (1.0 - chance)).ln()
}

/// Takes and gives the rows of a lower triangle.
fn cholesky(rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let mut factor: Vec<Vec<f64>> = Vec::new();
    for mut row in rows {
        for (column, earlier) in factor.iter().enumerate() {
            row[column] = (row[column] - dot(&earlier[..column], &row)) / earlier[column];
        }
        let last = factor.len();
        row[last] = (row[last] - dot(&row[..last], &row)).sqrt();
        factor.push(row);
    }
    factor
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[test]
fn many_answers_give_their_share_and_its_standard_error() {
    let terms = |x: f64| Terms { offset: -1.0, features: vec![3.0, 3.0 * x] };
    let answers: Vec<_> = (0..2000).map(|i| (terms(f64::from(i % 2)), i / 2 % 10 < 2 + 5 * (i % 2))).collect();
    let (posterior, mut rng) = (Posterior::fit(2, &answers), Rng::with_seed(0));
    for (x, share) in [(0.0, 0.2_f64), (1.0, 0.7)] {
        let errors = (0..2000).map(|_| (terms(x).chance(&posterior.draw(&mut rng)) - share).powi(2));
        let ratio = errors.sum::<f64>() / 2000.0 / (share * (1.0 - share) / 1000.0);
        assert!((0.85..1.15).contains(&ratio), "{ratio}");
    }
}
