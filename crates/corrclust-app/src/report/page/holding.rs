//! Which records the page holds: all of them, unless it would then be slow to open.

use std::cmp::Reverse;
use std::ops::Range;

use corrclust::Vertex;
use hashbrown::HashMap;

use super::{Page, first_by};
use crate::Clustered;

pub const MOST_RECORDS: usize = 120_000;
/// Of ids and shown values.
const MOST_BYTES: usize = 24 << 20;
/// What a held record takes while the page is made. Its text is not copied.
const BYTES_PER_RECORD: usize = 64;
/// Where not all records fit, no cluster has more than this many, so that there is room for others.
const MOST_OF_A_CLUSTER: usize = 1000;
/// The communities of a network share the room, down to this many vertices each.
const LEAST_OF_A_COMMUNITY: usize = 10;

pub struct Holding {
    /// Cluster by cluster.
    pub records: Vec<Vertex>,
    /// The label of each cluster that has some, and their places. The largest is first.
    pub clusters: Vec<(u32, Range<usize>)>,
    pub places: HashMap<Vertex, u32>,
}

impl Holding {
    /// The `featured` records are held in any case, and their clusters before others.
    pub fn new(page: &Page, featured: impl IntoIterator<Item = Vertex>) -> Self {
        let Clustered { dataset, clustering, .. } = page.clustered;
        let most = MOST_RECORDS.min(page.allowance.bytes / BYTES_PER_RECORD);
        let bytes = |v: Vertex| dataset.ids.name(v).len() + page.shown.bytes_of(v);
        let (count, labels) = (dataset.ids.len(), 0..clustering.sizes().len() as u32);
        let quota = if count <= most && (0..count as Vertex).map(bytes).sum::<usize>() <= MOST_BYTES {
            count
        } else if page.is_network() {
            (most / labels.len()).max(LEAST_OF_A_COMMUNITY)
        } else {
            MOST_OF_A_CLUSTER
        };

        let by_size = |label: u32| (Reverse(clustering.members(label).len()), label);
        let by_pairs = |v: Vertex| (Reverse(dataset.problem.instance().listed(v).len()), v);
        let featured: Vec<_> = featured.into_iter().collect();
        let mut first_labels: Vec<_> = featured.iter().map(|&v| clustering.label(v)).collect();
        first_labels.sort_unstable();
        first_labels.dedup();
        let largest = first_by(labels, most, |&a, &b| by_size(a).cmp(&by_size(b)));
        let (mut places, mut total): (HashMap<_, _>, _) = (featured.into_iter().map(|v| (v, 0)).collect(), 0);
        'filling: for label in first_labels.into_iter().chain(largest) {
            let members = clustering.members(label).iter().copied();
            for v in first_by(members, quota, |&u, &v| by_pairs(u).cmp(&by_pairs(v))) {
                total += if places.contains_key(&v) { 0 } else { bytes(v) };
                if places.len() >= most || total > MOST_BYTES {
                    break 'filling;
                }
                places.insert(v, 0);
            }
        }

        let mut records: Vec<_> = places.keys().copied().collect();
        let within = |v: Vertex| if page.is_network() { by_pairs(v) } else { (Reverse(0), v) };
        records.sort_unstable_by_key(|&v| (by_size(clustering.label(v)), within(v)));
        places.extend(records.iter().copied().zip(0..));
        let runs = records.chunk_by(|&u, &v| clustering.together(u, v));
        let placed =
            |run: &[Vertex]| (clustering.label(run[0]), places[&run[0]] as usize..places[&run[0]] as usize + run.len());
        Self { clusters: runs.map(placed).collect(), records, places }
    }
}
