//! The techniques of each phase: the name of the switch, the features supported, and the profile suited, if not any.

use super::{Profile, techniques};
use crate::model::Features;

const MASSES: Features = Features::MASSES;
const CANNOT_LINKS: Features = Features::CANNOT_LINKS;
const CONNECTED: Features = Features::CONNECTED;
/// Any weights of the unlisted pairs.
const WEIGHTS: Features = MASSES.union(Features::GROUPS);
/// The rules that keep two vertices apart.
const APART: Features = CANNOT_LINKS.union(Features::DISTINCT_SETS);
/// The rules that a cluster still keeps when it is split.
const SPLITTABLE: Features = APART.union(Features::MAX_SIZE);
/// The rules that [`crate::model::Loads`] and forbidden pairs can express.
const RULES: Features = SPLITTABLE.union(Features::MIN_SIZE).union(Features::MAX_CLUSTERS);

techniques! {
    // Dividing and presolve.

    /// Solving the components of the positive pairs one by one.
    Components "components": WEIGHTS | SPLITTABLE;
    /// Trying all clusterings of a handful of vertices.
    Enumeration "enumeration": WEIGHTS | SPLITTABLE;
    /// Joining a pair that outweighs all else at one end.
    DominantPairs "dominant_pairs": WEIGHTS | APART;
    /// Joining a pair that outweighs the positive weight leaving it.
    Cuts "cuts": WEIGHTS | SPLITTABLE;
    /// Joining vertices with nearly the same rows.
    Twins "twins": WEIGHTS | APART;
    /// Setting apart the twins that repel each other and that no neighbour can hold.
    SpareTwins "spare_twins": MASSES | CANNOT_LINKS, |p| p.has_unlisted_weight();
    /// The kernels' rules, with the cost of a first answer as their budget.
    KernelRules "kernel_rules": Features::empty();
    /// Solving two distinct sets as a matching.
    Assignment "assignment": WEIGHTS | SPLITTABLE, |p| p.has(Features::DISTINCT_SETS);

    // The first answer.

    /// A multilevel pass in single precision, on all threads.
    Leiden "leiden": WEIGHTS | CANNOT_LINKS,
        |p| if p.has_communities() { p.has_few_groups() } else { p.is_huge() && !p.has(Features::GROUPS) };
    /// The first moves of such a pass, as a draft from which regions are grown.
    Draft "draft": WEIGHTS | SPLITTABLE, |p| p.is_huge();
    /// Contracting the heaviest pair first.
    Greedy "greedy": MASSES | RULES, |p| p.instance.pair_count() <= p.tuning.greedy_pairs && !p.instance.is_dense();

    // The search.

    /// Annealing of vertices.
    Annealing "annealing": WEIGHTS | RULES | CONNECTED;
    /// The same on a full matrix, with a population of copies.
    Population "population": WEIGHTS, |p| p.instance.is_dense();
    /// Annealing of parts of clusters.
    PartAnnealing "part_annealing": WEIGHTS | RULES | CONNECTED;
    /// Annealing by pairs of moves, of which the second mends the limit that the first broke.
    Swaps "swaps": WEIGHTS | RULES, |p| p.has(Features::MAX_SIZE | Features::MIN_SIZE);
    /// Starting afresh, to escape a wrong choice of large clusters.
    Restarts "restarts": WEIGHTS | RULES | CONNECTED;
    /// After a fresh start, searching among the cores on which it agrees with the best clustering.
    Ensemble "ensemble": WEIGHTS | RULES, |p| p.has_communities();
    /// The same by multilevel passes alone, which is much quicker.
    Recombination "recombination": WEIGHTS | CANNOT_LINKS, |p| p.has_communities() && p.has_few_groups();
    /// Contracting the firm cores of communities, and searching what is left.
    FirmCores "firm_cores": WEIGHTS | RULES, |p| p.has_communities();
    /// Searching regions of whole clusters side by side.
    Regions "regions": WEIGHTS | SPLITTABLE | Features::MIN_SIZE | CONNECTED,
        |p| p.instance.size() >= 16 * p.tuning.region_size;
    /// Deciding one by one the places where two clusterings differ, with no need to check the outcome.
    Crossover "crossover": WEIGHTS | APART;
    /// Joining two clusters that only lifted pairs attract, by way of a vertex between them.
    Bridges "bridges": WEIGHTS | RULES | CONNECTED, |p| p.has(CONNECTED);
    /// Solving the relaxation only to round it, where no bound is wanted and cycles alone or few rows will do.
    Guidance "guidance": WEIGHTS | RULES, |p| {
        let (size, is_dense) = (p.instance.size(), p.instance.is_dense());
        size < p.tuning.guided_dense_size || !is_dense && (!p.has_unlisted_weight() || size < p.tuning.guided_size)
    };

    // The quick bounds. A rule only takes clusterings away, so a bound that passes over it still holds.

    /// Dynamic programming on a spanning forest.
    Forest "forest": MASSES | RULES,
        |p| p.has_unlisted_weight() && p.pairs_per_vertex() <= p.tuning.forest_pairs_per_vertex;
    /// Packing one weighted star at each vertex.
    WeightedStars "weighted_stars": MASSES | RULES, |p| p.has_light_unlisted_pairs();
    /// Packing plain stars, pass after pass.
    PlainStars "plain_stars": MASSES | RULES, |p| p.has_unlisted_weight() && p.is_large_and_sparse();
    /// Packing cycles.
    PackedCycles "packed_cycles": WEIGHTS | RULES, |p| p.is_large_and_sparse();

    // The relaxation and the tree.

    /// Rows for triangles and stars.
    Stars "stars": WEIGHTS | RULES;
    /// Many triangles for each listed pair, beside the semidefinite term, where unlisted pairs are light.
    LightTriangles "light_triangles": WEIGHTS | RULES, |p| p.has_light_unlisted_pairs();
    /// Rows for 2-partitions.
    TwoPartitions "two_partitions": WEIGHTS | RULES, |p| p.instance.vertex_count() <= p.tuning.partition_vertices;
    /// Rows for cycles.
    Cycles "cycles": WEIGHTS | RULES;
    /// Rows that weigh the records around one vertex against the largest size.
    Capacities "capacities": WEIGHTS | RULES, |p| p.has(Features::MAX_SIZE);
    /// Rows for trees with too many records, which reach beyond the neighbours of one vertex.
    Trees "trees": WEIGHTS | RULES, |p| p.has(Features::MAX_SIZE) && !p.instance.is_dense();
    /// Rows for sets of records that do not divide into full clusters.
    Cardinalities "cardinalities": WEIGHTS | RULES,
        |p| p.has(Features::MAX_SIZE) && p.instance.vertex_count() <= p.tuning.all_pairs_vertices;
    /// Rows that weigh all records against the least size. Each has a term for every vertex.
    Demands "demands": WEIGHTS | RULES,
        |p| p.has(Features::MIN_SIZE) && p.instance.vertex_count() <= p.tuning.all_pairs_vertices;
    /// Rows for more vertices than there may be clusters.
    Cliques "cliques": WEIGHTS | RULES,
        |p| p.has(Features::MAX_CLUSTERS) && p.instance.vertex_count() <= p.tuning.all_pairs_vertices;
    /// Rows for cycles with an odd number of negative pairs, where there are two camps.
    OddCycles "odd_cycles": WEIGHTS | RULES, |p| p.instance.loads().limits().max_clusters <= 2;
    /// The semidefinite term. Beyond one block, the linear rows see more than it, unless unlisted pairs are light.
    Semidefinite "semidefinite": WEIGHTS | RULES,
        |p| p.instance.vertex_count() <= p.tuning.whole_block_vertices || p.has_light_unlisted_pairs();
    /// Fixing pairs by their reduced costs.
    Fixing "fixing": WEIGHTS | RULES;
}
