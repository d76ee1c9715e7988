//! The options that say how hard to work. Each is declared here once, for the command, Python and R.

use std::time::{Duration, Instant};

use clap::ArgAction;
use corrclust::{Effort, Settings, Tuning};
use corrclust_io::{Error, Result};

use crate::Dataset;
use crate::keywords::{Given, Keyword, flags_and_keywords};
use crate::memory::Bytes;

/// Generous times for writing the answer and freeing the input, which a time limit must leave room for.
const FINISH_PER_VERTEX: Duration = Duration::from_nanos(100);
const FINISH_PER_PAIR: Duration = Duration::from_nanos(5);

flags_and_keywords! {
/// How hard to work, and with what means.
pub struct SolverOptions {
    /// Stop at the first good answer
    #[arg(long, conflicts_with = "exact", help_heading = "Effort")]
    pub fast: bool,
    /// Go on until the answer is proved optimal
    #[arg(long, help_heading = "Effort")]
    pub exact: bool,
    /// Seek only the clustering, and report no lower bound
    #[arg(id = "no_bound", long = "no-bound", action = ArgAction::Set, num_args = 0, default_missing_value = "false")]
    #[arg(conflicts_with = "exact", help_heading = "Effort")]
    pub bound: Option<bool>,
    /// Work until the answer is proved or this many seconds have passed, reading and writing included
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_hyphen_values = true)]
    #[arg(help_heading = "Effort")]
    pub time_limit: Option<Duration>,
    /// Stay within this much memory, such as 2GB [default: 500MB and 200 bytes a pair, within the system's limit]
    #[arg(long, value_name = "SIZE", help_heading = "Effort")]
    pub memory_limit: Option<Bytes>,
    /// How many threads to use; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t, help_heading = "Effort")]
    pub threads: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t, help_heading = "Effort")]
    pub seed: u64,
    /// Set a tuning value, for experiments
    #[arg(long = "tune", value_name = "NAME=VALUE", value_parser = parse_tuning, hide = true)]
    pub tuning: Vec<(String, f64)>,

    /// Ask only whether some clustering costs at most this. Of the commands, only `solve` has a flag for it.
    #[arg(skip)]
    pub budget: Option<f64>,
    /// Keep a proof of the lower bound. The flag of `solve` names a file for it.
    #[arg(skip)]
    pub certificate: bool,
    /// Spark's time limit, in ticks, which must give the same result when a task is run again.
    #[arg(skip)]
    pub work_limit: Option<u64>,
}
}

impl SolverOptions {
    /// The settings as they were given.
    pub fn settings(&self) -> Result<Settings> {
        let effort = match (self.fast, self.exact) {
            (true, true) => return Err(Error::conflict("fast", "exact")),
            (true, false) => Effort::Fast,
            (false, true) => Effort::Exact,
            (false, false) => Effort::Standard,
        };
        let mut tuning = Tuning::default();
        self.tuning.iter().try_for_each(|(name, value)| tuning.set(name, *value))?;
        Ok(Settings::default()
            .with_effort(effort)
            .with_bound(self.bound.unwrap_or(true))
            .with_time_limit(self.time_limit)
            .with_work_limit(self.work_limit)
            .with_memory_limit(self.memory_limit.map(usize::from))
            .with_threads(self.threads)
            .with_seed(self.seed)
            .with_budget(self.budget)
            .with_certificate(self.certificate)
            .with_tuning(tuning))
    }

    /// The settings for a run that starts now, with what is left of a time limit that counts from `began`.
    pub fn settings_since(&self, began: Instant, dataset: &Dataset) -> Result<Settings> {
        let (vertices, pairs) = (dataset.problem.vertex_count(), dataset.problem.instance().pair_count());
        let finish = FINISH_PER_VERTEX.mul_f64(vertices as f64) + FINISH_PER_PAIR.mul_f64(pairs as f64);
        let time_limit = self.time_limit.map(|limit| limit.saturating_sub(began.elapsed() + finish));
        Ok(self.settings()?.with_time_limit(time_limit))
    }
}

impl Keyword for Duration {
    fn from_given(given: Given) -> Result<Self> {
        seconds(f64::from_given(given)?)
    }
}

fn parse_seconds(text: &str) -> Result<Duration> {
    seconds(text.parse().unwrap_or(f64::NAN))
}

fn seconds(seconds: f64) -> Result<Duration> {
    // Much more could not be added to the clock.
    const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
    match seconds >= 0.0 && seconds.is_finite() {
        true => Ok(Duration::from_secs_f64(seconds.min(CENTURY))),
        false => Err(Error::new("expected a number of seconds, from 0 up")),
    }
}

impl Keyword for (String, f64) {
    fn from_given(given: Given) -> Result<Self> {
        let two = if let Given::List(items) = given { <[Given; 2]>::try_from(items).ok() } else { None };
        let [name, value] = two.ok_or_else(|| Error::new("expected a name and a number"))?;
        tuning_value(String::from_given(name)?, f64::from_given(value)?)
    }
}

fn parse_tuning(text: &str) -> Result<(String, f64)> {
    let parsed = text.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
    let (name, value) = parsed.ok_or_else(|| Error::new("expected a name, = and a number"))?;
    tuning_value(name.into(), value)
}

fn tuning_value(name: String, value: f64) -> Result<(String, f64)> {
    Tuning::default().set(&name, value)?;
    Ok((name, value))
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn from_flags(flags: &str) -> Settings {
        let command = SolverOptions::augment_args(Command::new("solve").no_binary_name(true));
        let matches = command.try_get_matches_from(flags.split_whitespace()).unwrap();
        SolverOptions::from_arg_matches(&matches).unwrap().settings().unwrap()
    }

    #[test]
    fn flags_and_keywords_give_the_same_settings() {
        let mut options = SolverOptions::default();
        assert_eq!([options.settings().unwrap(), from_flags("")], [Settings::default(), Settings::default()]);
        let switch = Given::List(vec![Given::Text("cycles".into()), Given::Integer(0)]);
        for (keyword, value) in [
            ("fast", Given::Flag(true)),
            ("bound", Given::Flag(false)),
            ("time_limit", Given::Number(1.5)),
            ("memory_limit", Given::Number(2e9)),
            ("seed", Given::Integer(u64::MAX.into())),
            ("tuning", Given::List(vec![switch])),
        ] {
            options.set(keyword, value).unwrap();
        }
        let flags = "--fast --no-bound --time-limit 1.5 --memory-limit 2GB --seed 18446744073709551615 --tune cycles=0";
        let settings = from_flags(flags);
        assert_eq!((settings.bound, settings.memory_limit), (false, Some(2_000_000_000)));
        assert_eq!(options.settings().unwrap(), settings);
    }
}
