//! The limits on the size and the number of clusters, in the user's terms.

use corrclust::{Infeasible, Limit, Limits};
use corrclust_io::{Error, Ids, Result, quote};
use serde_json::Value;

use crate::{Clustered, Dataset, Options};

pub(crate) fn of(options: &Options) -> Limits {
    let given = |value: Option<usize>, otherwise| value.map_or(otherwise, |value| value.try_into().unwrap_or(u32::MAX));
    Limits {
        max_size: given(options.max_size, Limits::NONE.max_size),
        min_size: given(options.min_size, Limits::NONE.min_size),
        max_clusters: given(options.max_clusters, Limits::NONE.max_clusters),
    }
}

pub(crate) fn check(options: &Options) -> Result<()> {
    let zero = Limit::ALL.into_iter().find(|&limit| of(options).get(limit) == 0);
    zero.map_or(Ok(()), |limit| Err(Error::in_option(limit.name(), "must be at least 1")))
}

/// Why the limits cannot be met, with a record that shows it.
pub(crate) fn refusal(cause: Infeasible, ids: &Ids) -> Error {
    match cause {
        Infeasible::Linked { vertex, .. } | Infeasible::TooManyApart { vertex, .. } => {
            Error::new(format_args!("{cause}; one of them is {}", quote(&*ids.name(vertex))))
        }
        _ => corrclust::Error::from(cause).into(),
    }
}

/// What a limit demands.
fn demand(limit: Limit, value: u32) -> String {
    match limit {
        Limit::MaxSize => format!("at most {value} in a cluster"),
        Limit::MinSize => format!("at least {value} in a cluster"),
        Limit::MaxClusters => format!("at most {value} clusters"),
    }
}

impl Clustered<'_> {
    /// Refuses clusters that break a limit. Reasons and questions compare them with others that keep it.
    pub fn check_limits(&self) -> Result<()> {
        self.dataset.broken_limit(self.clustering.labels()).map_or(Ok(()), |broken| {
            Err(Error::new(format_args!(
                "the clusters break a limit: {broken}; solve with that limit, or leave it out"
            )))
        })
    }
}

impl Dataset {
    /// The value of a limit, if it was given.
    fn limit(&self, limit: Limit) -> Option<u32> {
        Some(self.problem.rules().limits.get(limit)).filter(|&value| value != Limits::NONE.get(limit))
    }

    /// How a clustering breaks a limit, if it does.
    pub fn broken_limit(&self, labels: &[u32]) -> Option<String> {
        let (limit, found) = self.problem.rules().limits.broken_by(labels)?;
        let found = if limit == Limit::MaxClusters { format!("there are {found}") } else { format!("one has {found}") };
        Some(format!("the limit is {}, but {found}", demand(limit, self.limit(limit)?)))
    }

    pub(crate) fn add_limits_summary(&self, summary: &mut Value) {
        Limit::ALL.into_iter().for_each(|limit| summary[limit.name()] = self.limit(limit).into());
    }

    pub(crate) fn describe_limits(&self) -> Option<(&'static str, String)> {
        let demands: Vec<_> =
            Limit::ALL.into_iter().filter_map(|limit| Some(demand(limit, self.limit(limit)?))).collect();
        (!demands.is_empty()).then(|| ("limits", demands.join(", ")))
    }
}
