//! Covering a large instance with blocks. A block bounds what happens inside it, so blocks are unions of the clusters
//! of a good clustering, merged along the heaviest cuts. Each may then borrow the outsiders that are most drawn to it.

use std::cmp::Reverse;

use crate::model::{Instance, Label, MemberLists, UnionFind, Vertex, Weight};
use crate::work::Meter;

/// Smaller blocks hold nothing that triangles do not.
const LEAST_MEMBERS: usize = 4;

/// Blocks of at most `most` vertices, before they borrow. Each is ascending, and no vertex is in more than two.
pub fn cover(instance: &Instance, labels: &[Label], most: usize, meter: &Meter) -> Vec<Vec<Vertex>> {
    let n = instance.vertex_count();
    if n <= most {
        return vec![instance.vertices().collect()];
    }
    let mut homes = pieces(instance, labels, most);
    // Each pass at most doubles the number of pieces in a block, which keeps the blocks round.
    while !meter.interrupted() && merge_pairs(instance, &mut homes, most, meter) {}
    let mut blocks: Vec<Vec<Vertex>> = MemberLists::new(&homes, n).iter().map(<[_]>::to_vec).collect();
    // Each cluster adds to the rank, and a small one gains little for that.
    let clusters = MemberLists::new(labels, n);
    let is_large = |&v: &Vertex| clusters.members(labels[v as usize] as usize).len() >= meter.tuning().covered_cluster;
    blocks.iter_mut().for_each(|block| block.retain(is_large));

    let mut pulls = sum_by_key(
        cut_pairs(instance, &homes).flat_map(|(u, v, w)| [((u, homes[v as usize]), w), ((v, homes[u as usize]), w)]),
    );
    pulls.sort_by_key(|&(_, pull)| Reverse(pull));
    let share = meter.tuning().block_overlap;
    let mut room: Vec<usize> = blocks.iter().map(|block| (share * block.len() as f64) as usize).collect();
    let mut is_borrowed = vec![false; n];
    for ((v, block), _) in pulls {
        if room[block as usize] > 0 && !std::mem::replace(&mut is_borrowed[v as usize], true) {
            room[block as usize] -= 1;
            blocks[block as usize].push(v);
        }
    }
    blocks.retain(|block| block.len() >= LEAST_MEMBERS);
    blocks.iter_mut().for_each(|block| block.sort_unstable());
    blocks
}

/// The clusters, cut by breadth-first search into connected pieces of at most `most` vertices, each named by one.
fn pieces(instance: &Instance, labels: &[Label], most: usize) -> Vec<u32> {
    let (mut homes, mut piece) = (vec![u32::MAX; labels.len()], Vec::new());
    for root in instance.vertices() {
        if homes[root as usize] != u32::MAX {
            continue;
        }
        homes[root as usize] = root;
        piece.clear();
        piece.push(root);
        let mut done = 0;
        while let Some(&u) = piece.get(done).filter(|_| piece.len() < most) {
            done += 1;
            for (v, _) in instance.neighbours(u).filter(|&(v, w)| w > 0 && labels[v as usize] == labels[u as usize]) {
                if homes[v as usize] == u32::MAX && piece.len() < most {
                    homes[v as usize] = root;
                    piece.push(v);
                }
            }
        }
    }
    homes
}

/// Merges blocks along the cuts that are heaviest for their sizes, and says whether it merged many.
fn merge_pairs(instance: &Instance, homes: &mut [u32], most: usize, meter: &Meter) -> bool {
    meter.spend(30 * (instance.pair_count() + homes.len()));
    let mut sizes = vec![0; homes.len()];
    homes.iter().for_each(|&home| sizes[home as usize] += 1);
    let cuts = sum_by_key(cut_pairs(instance, homes).map(|(u, v, w)| {
        let (a, b) = (homes[u as usize], homes[v as usize]);
        ((a.min(b), a.max(b)), w)
    }));
    let density = |&((a, b), w): &((u32, u32), Weight)| w as f64 / sizes[a as usize].min(sizes[b as usize]) as f64;
    let mut cuts: Vec<_> = cuts.iter().map(|cut| (density(cut), cut.0)).collect();
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut sets, mut is_merged, mut merges) = (UnionFind::new(homes.len()), vec![false; homes.len()], 0);
    for (_, (a, b)) in cuts {
        // The smaller of the two goes only once, so a hub can gather many small neighbours in one pass.
        let small = if sizes[a as usize] < sizes[b as usize] { a } else { b };
        let (a, b) = (sets.find(a), sets.find(b));
        let size = sizes[a as usize] + sizes[b as usize];
        if a != b && size <= most && !is_merged[small as usize] {
            sets.union(a, b);
            (sizes[a as usize], sizes[b as usize], is_merged[a as usize], is_merged[b as usize]) =
                (size, size, true, true);
            merges += 1;
        }
    }
    homes.iter_mut().for_each(|home| *home = sets.find(*home));
    merges > homes.len() / most / 16
}

fn cut_pairs<'a>(instance: &'a Instance, homes: &'a [u32]) -> impl Iterator<Item = (Vertex, Vertex, Weight)> + 'a {
    instance.pairs().filter(|&(u, v, w)| w > 0 && homes[u as usize] != homes[v as usize])
}

fn sum_by_key(entries: impl Iterator<Item = ((u32, u32), Weight)>) -> Vec<((u32, u32), Weight)> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    entries.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())).collect()
}
