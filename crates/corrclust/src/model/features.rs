//! What an instance may have beyond weighted pairs. A technique runs only if it supports all that is there.

use super::Instance;

bitflags::bitflags! {
    /// A set of features.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Features: u16 {
        /// Some vertex has another mass than 1.
        const MASSES = 1;
        /// Unlisted pairs within fuzzy groups weigh nothing.
        const GROUPS = 1 << 1;
        /// Some listed pair is forbidden.
        const CANNOT_LINKS = 1 << 2;
        const DISTINCT_SETS = 1 << 3;
        const MAX_SIZE = 1 << 4;
        const MIN_SIZE = 1 << 5;
        const MAX_CLUSTERS = 1 << 6;
        /// Main pairs must connect each cluster.
        const CONNECTED = 1 << 7;
    }
}

impl Instance {
    /// Its features, in constant time.
    pub(crate) fn features(&self) -> Features {
        let limits = self.loads.limits();
        let features = [
            (Features::MASSES, !self.is_plain()),
            (Features::GROUPS, self.has_groups()),
            (Features::CANNOT_LINKS, self.has_forbidden_pairs),
            (Features::DISTINCT_SETS, !self.loads.sets().is_empty()),
            (Features::MAX_SIZE, limits.max_size < u32::MAX),
            (Features::MIN_SIZE, limits.min_size > 1),
            (Features::MAX_CLUSTERS, limits.max_clusters < u32::MAX),
            (Features::CONNECTED, self.main.is_some()),
        ];
        features.into_iter().filter_map(|(feature, is_there)| is_there.then_some(feature)).collect()
    }
}
