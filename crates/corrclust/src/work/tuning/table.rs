//! The one table of tuning values. They change how fast and how good a run is, never whether it is right.
//!
//! The property tests draw each from its range, so a range should reach low enough for an instance of a dozen
//! vertices to take the path that only a huge one takes by default. Ticks are about nanoseconds; "per size" is for
//! each unit of [`crate::Instance::size`].
//!
//! What stays a constant elsewhere is no matter of taste: widths of vectors, sizes of caches, numerical guards.

use super::{TuningValue, tuning};

tuning! {
    // Dividing a problem.

    /// With no bound to prove, an instance of this many pairs is not copied for the sake of its small components.
    huge_pairs: usize = 1 << 19, 0..=1e9;
    /// Components of up to this many vertices are enumerated.
    enumerated_vertices: usize = 8, 1..=8;
    /// Small components go to the threads in tasks of this many vertices.
    component_task_vertices: usize = 4096, 1..=1e6;
    /// From this many vertices on, an auction finds the prices of an assignment.
    auction_vertices: usize = 500, 0..=1e9;
    /// The bidders in one of its tasks.
    auction_task: usize = 1024, 1..=1e6;

    // Presolve.

    /// Passes go on while they remove this share of the vertices.
    presolve_yield: f64 = 0.02, 0..=1;
    /// The same for a fast run.
    fast_presolve_yield: f64 = 0.125, 0..=1;
    /// From this many vertices on, a pass is first tried on a sample.
    presolve_sampled_vertices: usize = 100_000, 0..=1e9;
    /// Ticks per size for the rules that need a budget, after which a run goes on without them.
    kernel_rule_ticks: u64 = 100, 0..=1e4;
    /// And this many more.
    kernel_rule_base_ticks: u64 = 20_000_000, 0..=1e9;
    /// Twins are sought among this many neighbours of a vertex.
    twin_tries: usize = 8, 1..=100;
    /// While fewer than one search in this many finds a twin, only one vertex in this many is searched.
    twin_rarity: usize = 32, 1..=1000;

    // Lifted pairs.

    /// The share of a time limit that the plain problem gets.
    lifted_plain_share: f64 = 0.6, 0.1..=1;
    /// Ticks per size for the connected search, unless it runs to a time limit.
    connected_ticks: u64 = 1500, 0..=1e4;
    /// A vertex leaves its cluster only if following this many main pairs shows that the rest holds together.
    connected_steps: usize = 1000, 0..=1e4;
    /// At the default effort, branching on connectivity has this many cases, divided by the square of the size.
    lifted_branch_work: u64 = 2_000_000, 0..=1e8;

    // Sharing effort and memory.

    /// With weights that are not whole, a component is done when its gap is within nearly this share of its cost.
    gap_tolerance: f64 = 1e-6, 0..=1e-6;
    /// Ticks per size in the first round, which is all that a fast run with a bound has.
    first_round_ticks: u64 = 300, 1..=1e4;
    /// Ticks per size in a fast run with no bound.
    fast_ticks: u64 = 200, 0..=1e4;
    /// Beyond this size, a fast run keeps its first answer.
    fast_size: u64 = 4_000_000, 0..=1e9;
    /// The search of any fast run has at most this many ticks.
    most_fast_ticks: u64 = 100_000_000, 3e6..=1e10;
    /// Ticks per size at the default effort.
    standard_ticks: u64 = 3000, 0..=1e5;
    /// The ticks that even the smallest problem gets at the default effort.
    base_ticks: u64 = 400_000_000, 1e6..=1e9;
    /// And this many more if it seeks a bound.
    base_bound_ticks: u64 = 1_600_000_000, 1e6..=1e10;
    /// The default effort spends all its ticks while the open components have at most this size.
    patient_size: u64 = 100_000, 0..=1e9;
    /// Otherwise the search goes on while doubling its work saves this share of the cost,
    least_fall: f64 = 5e-4, 0..=0.1;
    /// and the bound while doubling its work raises it by this share of the gap that is left.
    least_rise: f64 = 0.2, 0..=10;
    /// A problem that is too large for patience has a brief run if a component with communities is above this size.
    network_size: u64 = 25_000, 0..=1e9;
    /// Its quick bounds then have this many ticks per size,
    network_bound_ticks: u64 = 120, 1..=1e4;
    /// and its search this many at the default effort.
    network_search_ticks: u64 = 500, 0..=1e4;
    /// Communities are faint if two passes keep less than this share of the same weight together.
    faint_agreement: f64 = 0.8, 0..=1;
    /// Their search has at least this many ticks per size.
    faint_search_ticks: u64 = 2000, 0..=1e4;
    /// Components share memory in batches of at least this many bytes.
    batch_bytes: usize = 24 << 20, 1..=1e9;
    /// The search's usual share of a turn.
    search_share: f64 = 0.25, 0.01..=0.9;
    /// Its usual share in an exact run.
    exact_search_share: f64 = 0.12, 0.01..=0.9;
    /// Search and bound each get at most 2 to the power of this times their usual share.
    most_job_favour: f64 = 1.5, 0..=10;
    /// The search's usual share once it is idle.
    idle_search_share: f64 = 0.06, 0.01..=0.9;
    /// It is idle after this many ticks per size, and four times as long as it last needed to find something.
    search_patience_ticks: u64 = 20_000, 0..=1e6;
    /// With no bound wanted, the relaxation still guides the search, in turns of at least this many ticks per size.
    guided_turn_ticks: u64 = 2000, 0..=1e5;
    /// The search's share of such a turn.
    guided_search_share: f64 = 0.4, 0.01..=0.9;
    /// The relaxation gets this many ticks per size on trial.
    guidance_trial_ticks: u64 = 4000, 0..=1e5;
    /// It goes on if its bound is then within this share of the cost.
    guidance_gap: f64 = 0.02, 0..=1;
    /// It is tried on dense instances below this size.
    guided_dense_size: u64 = 2000, 0..=1e6;
    /// And below this size on sparse ones whose unlisted pairs have weight.
    guided_size: u64 = 50_000, 0..=1e9;

    // The search.

    /// From this size on, presolve and the moves of the first answer go in synchronous steps, on all threads.
    propagation_size: u64 = 600_000, 2..=1e9;
    /// Below this size, an image is also contracted greedily, on one thread, and the two answers are recombined.
    two_answers_size: u64 = 4_000_000, 0..=1e9;
    /// The vertices and row entries in one task of such a step.
    step_block: usize = 1 << 15, 1..=1e6;
    /// Or more, to keep a step to this many tasks. A long block finds more of its neighbours in the cache.
    most_step_tasks: usize = 128, 1..=1e4;
    /// A level with fewer vertices moves them one by one all the same.
    synchronous_vertices: usize = 1 << 14, 0..=1e6;
    /// The most sweeps before the contraction of a huge level that has no communities.
    opening_sweeps: usize = 2, 0..=20;
    /// The sweeps before any contraction end when at most this share of the vertices moves, if they began alone,
    fresh_moves: f64 = 0.15, 0..=1;
    /// or else this share.
    opening_moves: f64 = 0.02, 0..=1;
    /// The most sweeps after a contraction.
    closing_sweeps: usize = 5, 0..=30;
    /// They end when at most this share moves.
    closing_moves: f64 = 2e-4, 0..=1;
    /// After more than this share has moved, the next sweep need not note whom it disturbs.
    busy_moves: f64 = 0.3, 0..=1;
    /// A level is kept for the way back if it has at most this share of the size of the one before.
    kept_level_share: f64 = 0.7, 0.1..=1;
    /// The first level with less than this share of the instance's size is recombined, as often as it fits into that,
    recombined_share: f64 = 0.2, 0..=1;
    /// up to this often.
    coarse_rounds: usize = 3, 0..=10;
    /// The most rounds of recombination among the cores of a whole instance.
    core_rounds: usize = 8, 0..=20;
    /// A large network is only recombined while each round saves this share of the cost.
    least_recombined_fall: f64 = 1e-4, 0..=1;
    /// Those passes take vertices that have masses in up to this many groups or sides of layers.
    most_vector_masses: usize = 64, 1..=1000;
    /// Where their moves make only a draft, this many passes over regions close the first answer.
    closing_region_passes: usize = 2, 0..=10;
    /// Greedy contraction slows down once it has more pairs than this, which outgrow the cache.
    greedy_pairs: usize = 300_000, 0..=1e9;
    /// The levels of a cycle hold this many pairs, or as many as the instance.
    level_pairs: usize = 1 << 19, 0..=1e9;
    /// The least ticks per size of an attempt. With under a quarter of that left, there is time only to polish.
    shortest_attempt: f64 = 115.0, 10..=1e4;
    /// The most.
    longest_attempt: f64 = 100_000.0, 10..=1e6;
    /// Above this density, long coolings get nearly all of the search.
    complete_density: f64 = 0.667, 0..=1;
    /// An instance of 16 times this size is improved in regions of this size.
    region_size: u64 = 60_000, 20..=1e9;
    /// In a repeatable run, each walk of the search has at least this many ticks per size.
    walk_ticks: u64 = 400, 1..=1e6;
    /// And at least this many in all.
    least_walk_ticks: u64 = 100_000_000, 1e5..=1e10;
    /// For the first answer, a contraction must keep at most this share of the vertices to be worth its copy.
    most_kept: f64 = 0.98, 0..=0.99;
    /// The same for a huge level of a multilevel pass.
    most_kept_of_huge: f64 = 0.85, 0..=0.99;
    /// Without communities, only a level below this size is refined and recombined.
    careful_level_size: usize = 4_000_000, 0..=1e9;
    /// The steps of a sweep on all threads. More mean fewer clashes, and fewer tasks for each step.
    synchronous_steps: usize = 12, 1..=100;
    /// An instance has communities if all unlisted pairs weigh less than this many times the positive ones.
    community_ratio: f64 = 30.0, 0..=1e3;
    /// The usual share of regions, where the whole instance has 1.
    region_share: f64 = 2.0, 0.01..=100;
    /// Starting afresh takes the best of up to this many starts.
    most_starts: usize = 4, 1..=20;
    /// A method gets at most 2 to the power of this times its usual share.
    most_favour: f64 = 3.0, 0..=10;
    /// The most sweeps of a descent.
    descent_sweeps: usize = 30, 1..=100;
    /// The least of a cooling.
    cooling_sweeps: u32 = 8, 1..=100;
    /// Cooling ends where this share of the first acceptance rate is left.
    final_acceptance: f32 = 0.03, 0.001..=1;
    /// The same on a sparse instance whose unlisted pairs keep clusters small, where most is gained along plateaus.
    plateau_acceptance: f32 = 0.002, 0.001..=1;
    /// Estimates of gains are dropped once in this many sweeps.
    forgetting_interval: u32 = 32, 1..=1000;
    /// Under limits, annealing begins with this many records astray for each cluster,
    stray_share: f32 = 0.25, 0..=2;
    /// and moves their price by this factor after each sweep.
    price_step: f64 = 1.2, 1..=3;
    /// Filling a full matrix pays only if the cooling has this many ticks for each pair.
    dense_ticks_per_pair: u64 = 50, 0..=1e4;
    /// The ticks that one copy of a cooling population needs for each cell of the matrix.
    replica_ticks_per_cell: u64 = 40, 1..=1e4;
    /// The most copies.
    most_replicas: usize = 192, 1..=1000;
    /// The temperatures that they pass through.
    temperatures: usize = 40, 2..=200;
    /// At this many of the first, they only drift apart.
    free_temperatures: usize = 5, 0..=200;
    /// The share of the copies that is replaced at each later one.
    culled_share: f64 = 0.13, 0..=0.4;

    // The quick bounds.

    /// A spanning forest is solved if there are at most this many pairs for each vertex,
    forest_pairs_per_vertex: f64 = 1.5, 0..=10;
    /// within this many ticks per size.
    forest_ticks: u64 = 4000, 0..=1e5;
    /// Weighted stars are packed where positive pairs weigh more than this many unlisted ones.
    light_unlisted_ratio: f64 = 2.5, 0..=10;
    /// A star on more neighbours than this is wide.
    narrow_star_leaves: usize = 768, 1..=4096;
    /// Weighted stars are packed again if there are at most this many pairs a vertex.
    star_pairs_per_vertex: f64 = 16.0, 0..=100;
    /// The most leaves of a plain star in a packing.
    packed_star_leaves: usize = 200, 2..=4000;
    /// Their weight is the median positive one over this,
    spokes_per_median: i64 = 2, 1..=10;
    /// and each positive pair has at most this many on average.
    spokes_per_pair: usize = 3, 1..=20;
    /// A leaf chooses among this many stars around a centre.
    star_choices: usize = 48, 1..=1000;
    /// The passes go on until the latest third of them has closed less than this share of the gap.
    star_pass_gain: f64 = 1.0, 0.01..=100;
    /// Stars with this many pairs of leaves for each listed pair would make a slow relaxation,
    hub_rim_pairs: usize = 4, 0..=1000;
    /// so their passes go on down to this share.
    hub_star_pass_gain: f64 = 0.02, 0.01..=100;
    /// A relaxation that begins from stars has at first this share of the usual step size, so that it can change their
    /// multipliers quickly.
    star_start_step: f64 = 0.1, 0.05..=1;
    /// Cycles take over from stars if this share of the listed pairs is more negative than an unlisted one.
    signed_share: f64 = 0.05, 0..=1;
    /// Those and cycles are packed on a sparse instance of at least this size.
    packed_size: u64 = 5000, 0..=1e6;
    /// The ticks per size that a packing of stars may take.
    packing_ticks: u64 = 1000, 0..=1e5;
    /// The same for cycles alone.
    cycle_packing_ticks: u64 = 800, 0..=1e5;
    /// The same for a second packing of stars, which follows if those ran out and the run is long enough.
    long_packing_ticks: u64 = 100_000, 0..=1e6;
    /// No packing takes more than this share of the time until a deadline.
    packing_time_share: f64 = 0.7, 0.1..=1;
    /// In a run with no limit on its ticks, the second waits for at most this many.
    packing_wait: u64 = 500_000_000, 0..=1e10;
    /// The most edges of its paths between the ends of an unlisted pair.
    unlisted_hops: usize = 5, 0..=50;
    /// The same under groups, where no stars have used up the edges first.
    group_hops: usize = 3, 0..=50;
    /// A pass of cycles ends once this many ticks per size
    packing_trial_ticks: u64 = 20, 0..=1e4;
    /// have gained at less than this share of the packing's rate so far,
    least_packing_rate: f64 = 0.005, 0..=1;
    /// or show that the whole pass would gain less than this share of what the clustering's mistakes have left.
    least_pass_gain: f64 = 0.005, 0..=1;
    /// The most trees of such paths from one vertex in one pass.
    trees_per_root: usize = 3, 1..=20;
    /// The edges that one of its searches for a path may scan.
    packing_effort: usize = 2000, 1..=1e5;
    /// The pairs or roots from which one task seeks cycles to pack.
    packing_task: usize = 512, 1..=1e5;
    /// The least steps of such tasks in a pass. More mean that fewer tasks want the same edges.
    packing_steps: usize = 32, 1..=1000;
    /// A pass takes more steps once each has this many tasks.
    packing_step_tasks: usize = 256, 1..=1e4;
    /// How often a weighted star's level is fitted to the leaves that were worth keeping.
    star_fits: usize = 3, 1..=10;
    /// Weighted stars are fitted side by side, in at least this many steps.
    least_star_steps: usize = 256, 1..=1e4;

    // The linear relaxation.

    /// How far the weight that a step size suits moves its variable.
    step_per_weight: f64 = 1.15, 0.5..=2;
    /// The step size grows as the gap for each pair falls, so as to stay at this over that gap.
    step_per_gap: f64 = 0.005, 0..=0.1;
    /// The factor by which it may grow further in the root's last stage.
    step_sharpening: f64 = 2.7, 1..=5;
    /// A round has at least this many sweeps,
    least_sweeps: usize = 8, 4..=20;
    /// or this many on a large instance with stars,
    least_large_sweeps: usize = 4, 4..=20;
    /// which is one of this size,
    large_size: u64 = 100_000, 0..=1e9;
    /// and up to this many,
    most_sweeps: usize = 60, 4..=100;
    /// if they take at most this share of the ticks that separation took.
    sweep_share: f64 = 0.27, 0..=1;
    /// However many sweeps it has, a round moves the anchor by at most this many full steps.
    anchor_steps: f64 = 12.0, 4..=30;
    /// No rows are sought once a deadline leaves time for fewer rounds than this.
    closing_rounds: f64 = 1.5, 0..=10;
    /// Rows are added up to this many terms for each listed pair,
    terms_per_pair: usize = 8, 4..=100;
    /// and this many more.
    spare_terms: usize = 12_000_000, 10_000..=1e8;
    /// A matrix finds the variable of a pair if it has at most this many cells for each listed pair.
    index_cells_per_pair: usize = 200, 0..=1e3;
    /// The least number of variables in a zone of the sweeps.
    zone_variables: usize = 1 << 16, 1..=1e6;
    /// The most zones. More would leave too many rows that span two.
    most_zones: usize = 32, 1..=1000;
    /// The over-relaxation of a row's step.
    sweep_relaxation: f32 = 1.25, 1..=1.6;
    /// A clipped term counts as free within this distance of `[0, 1]`.
    free_reach: f32 = 0.03, 0.01..=0.5;
    /// A step is at most the over-relaxation over this. A long row whose terms are all clipped would overshoot wildly.
    sweep_caution: f32 = 2.5, 1..=10;

    // Separation.

    /// The ticks that are worth a task of their own.
    separation_task: usize = 10_000_000, 100..=1e8;
    /// The least violation of a triangle on a heavy pair.
    triangle_violation: f64 = 0.002, 0.0001..=0.1;
    /// Such a pair gets triangles for this share of its weight in one round,
    triangle_weight_share: f64 = 0.2, 0..=2;
    /// and at most this many.
    triangles_per_pair: usize = 64, 1..=1000;
    /// They are shuffled in runs of this many.
    shuffled_triangles: usize = 8192, 1..=1e9;
    /// Stars join them from this round on.
    light_star_rounds: usize = 2, 0..=100;
    /// Beyond one block, they do so if the support has at most this many entries for each vertex,
    light_star_entries: usize = 200, 0..=1e4;
    /// and have at most this many leaves.
    light_star_leaves: usize = 4, 3..=40;
    /// The factor on their corrections of the point.
    light_correction: f32 = 1.6, 0..=2;
    /// The most leaves of a star.
    star_leaves: usize = 30, 5..=40;
    /// Stars are sought on a full matrix if it has at most this many cells for each entry of the support.
    star_cells_per_entry: usize = 100, 0..=1e3;
    /// The rows for limits that need a variable for every pair are sought on up to this many vertices.
    all_pairs_vertices: usize = 600, 0..=4096;
    /// The searches for a clique from each vertex.
    clique_tries: usize = 4, 1..=100;
    /// 2-partitions are sought on up to this many vertices,
    partition_vertices: usize = 1500, 0..=4096;
    /// from this many tight rows for each.
    partition_starts: usize = 3, 1..=10;
    /// The search for a cycle may scan its share of this many passes over the support,
    cycle_passes: usize = 17, 1..=100;
    /// or else this many edges.
    cycle_effort: usize = 350, 50..=1e4;
    /// The passes for odd cycles, once the usual ones have stalled.
    odd_cycle_passes: usize = 150, 1..=1000;
    /// On a sparse instance, where each pair of leaves is a new variable, stars begin with this many leaves,
    first_star_leaves: usize = 12, 3..=40;
    /// and grow by this many in each round.
    more_star_leaves: usize = 4, 1..=40;
    /// The most tasks. They do not see each other's rows, so the more there are, the more alike those get.
    separation_tasks: usize = 64, 1..=1000;
    /// Tasks on a full matrix tell each other of their rows this often.
    separation_waves: usize = 16, 1..=100;
    /// The first leaves to try for triangles around one centre.
    triangle_tries: usize = 100, 10..=1000;
    /// The least to try for larger stars, or else one neighbour in three.
    star_tries: usize = 30, 1..=1000;
    /// What a leaf must add to the violation of a star.
    leaf_gain: f32 = 0.03, 0.005..=0.2;
    /// The least violation of a star.
    star_violation: f32 = 0.025, 0.005..=0.2;
    /// The share of a star's violation by which its spokes are lowered before the next is sought,
    spoke_correction: f32 = 0.42, 0..=1;
    /// and by which the pairs of its leaves are raised.
    rim_correction: f32 = 0.5, 0..=1;
    /// On a large instance, where rows are dear, both are this many times as much.
    large_correction: f32 = 2.0, 0..=2;
    /// How often a search for a 2-partition forces a new centre in before it gives up.
    partition_kicks: usize = 6, 1..=50;
    /// It adds no vertex beyond this many. Larger ones cost more in the sweeps than they add to the bound.
    partition_members: usize = 10, 4..=30;
    /// It begins from rows of up to this many.
    partition_start_members: usize = 23, 3..=50;
    /// What a vertex must add to its violation.
    partition_gain: f32 = 0.02, 0.005..=0.2;
    /// Its least violation.
    partition_violation: f32 = 0.027, 0.005..=0.2;
    /// The most vertices in a cycle.
    cycle_vertices: usize = 160, 20..=1000;
    /// A cycle is sought for a pair unless this many edges rule it out.
    screen_effort: usize = 200, 1..=1e4;
    /// What each edge adds to a path's length, as a share of the least violation, so that short cycles win ties.
    hop_length: f32 = 0.1, 0.01..=0.5;
    /// The most cycles through one pair in a round.
    cycles_per_pair: usize = 3, 1..=20;
    /// The share of a cycle's violation by which its own pair is raised before the next search.
    cycle_correction: f32 = 0.3, 0..=1;

    // The semidefinite term.

    /// An instance of up to this many vertices begins with one block,
    whole_block_vertices: usize = 1200, 0..=4096;
    /// and a larger one with blocks of at least this many.
    least_block_vertices: usize = 120, 4..=1000;
    /// Those leave out the clusters of fewer vertices than this.
    covered_cluster: usize = 2, 1..=20;
    /// A block borrows up to this share of its size from others.
    block_overlap: f64 = 0.1, 0..=1;
    /// The most ticks that one projection of all blocks may take.
    longest_projection: usize = 120_000_000, 1e5..=1e9;
    /// The step size keeps the norm of the dual matrices at this multiple of that of the values.
    dual_balance: f64 = 4.0, 1..=10;
    /// With several blocks the linear rows do more of the work, and want a longer step the lighter the unlisted pairs
    /// are: by this times the root of how many of those a positive pair outweighs.
    cover_balance: f64 = 0.25, 0.05..=2;
    /// The over-relaxation of a projection.
    semidefinite_relaxation: f64 = 1.5, 1..=1.9;
    /// How far a step draws the diagonal down, which keeps the rank low.
    trace_penalty: f64 = 0.01, 0..=1;
    /// The projections in a round.
    semidefinite_steps: usize = 6, 2..=20;
    /// The same with several blocks.
    cover_steps: usize = 5, 2..=20;
    /// The sweeps after each.
    semidefinite_sweeps: usize = 2, 1..=10;
    /// Linear rows join the blocks after this many projections,
    steps_before_rows: usize = 6, 0..=1000;
    /// 2-partitions after this many,
    steps_before_partitions: usize = 60, 0..=1e4;
    /// and all are sought while they have had at most this share of the ticks.
    linear_share: f64 = 0.8, 0..=1;
    /// The blocks give their rows when that costs at most this share of the ticks since they last did.
    row_share: f64 = 0.2, 0.01..=10;
    /// The further steps on the subspace before a row is made.
    row_refinements: usize = 1, 0..=5;
    /// The first blocks have room for this many clusters of the size that a typical vertex lies in.
    clusters_per_block: usize = 2, 1..=50;
    /// Blocks that stall grow by this factor.
    block_growth: usize = 4, 2..=16;

    // Choosing the means, and the tree.

    /// Triangles, stars and cycles have stalled when this many rounds
    plain_window: usize = 4, 1..=10;
    /// have closed less than this share of the gap.
    plain_gain: f64 = 0.2, 0.1..=1;
    /// The same for the root's later stages.
    thorough_window: usize = 9, 1..=20;
    /// Their share of the gap.
    thorough_gain: f64 = 0.085, 0.05..=1;
    /// The same for a node below a branch.
    branch_window: usize = 3, 1..=10;
    /// Its share of the gap.
    branch_gain: f64 = 0.36, 0.2..=1;
    /// Blocks grow when two evaluations have closed less than this share of the gap.
    block_gain: f64 = 0.03, 0.02..=1;
    /// Branching cannot close a gap of many more heavy weights than this, so cutting is given longer there.
    branchable_gap: f64 = 60.0, 10..=1000;
    /// A node branches at the latest after this many rounds for each vertex.
    rounds_per_vertex: usize = 30, 10..=1000;
    /// A gap of fewer heavy weights than this is left to the linear rows.
    small_tree_gap: f64 = 10.0, 0..=1e3;
    /// A trial of the semidefinite term has at least this many projections.
    trial_steps: usize = 100, 1..=200;
    /// It waits until the linear rows have had this share of its ticks,
    trial_delay: f64 = 0.15, 0..=10;
    /// or this many times its ticks
    late_trial_delay: f64 = 15.0, 0..=100;
    /// if less than this share of the cost is unproved,
    wide_gap: f64 = 0.15, 0..=1;
    /// and until they would need this many times its ticks to close the gap.
    trial_reluctance: f64 = 1.5, 0..=100;
    /// On this many vertices with light unlisted pairs, it begins early:
    early_trial_vertices: usize = 600, 0..=1e4;
    /// after the first round, if that leaves this share of the cost unproved,
    first_round_gap: f64 = 0.85, 0..=1;
    /// or after the second, if that leaves this share.
    second_round_gap: f64 = 0.4, 0..=1;
    /// It has succeeded once it is ahead of them by this share of the gap.
    trial_margin: f64 = 0.1, 0..=1;
    /// A node with one block of up to this many vertices branches, however wide its gap.
    branched_block_vertices: usize = 150, 50..=1000;
    /// The root rounds its point into a clustering once in this many rounds.
    rounding_interval: usize = 3, 1..=10;
    /// Fixings that leave at most this share of the vertices are worth more cutting before a branch.
    much_fixed: f64 = 0.94, 0.5..=0.99;
    /// A pass of the tree closes this share of the gap.
    level_share: f64 = 0.06, 0.01..=1;
    /// The powers to which a pair's score for branching takes the fractional load at its two vertices,
    branch_vertex_power: f64 = 1.7, 0..=4;
    /// its weight,
    branch_weight_power: f64 = 0.25, 0..=2;
    /// and its load.
    branch_load_power: f64 = 0.8, 0..=2;
}
