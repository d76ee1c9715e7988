//! A contracted problem as plain pairs. A kernel's file has no groups, so where unlisted pairs have a weight, every
//! fuzzy pair must be written out. It has masses only if the input has. Without them, every pair of a joined vertex
//! must be written out too, and a contraction can cost more lines than it saves.

use crate::adjacency::Adjacency;
use crate::model::{Label, MemberLists, Pair, Problem, Vertex, VertexMap};

/// The pairs of `piece` when the vertices with equal labels are joined, or only those sets that pay if there would
/// otherwise be more pairs than before. Also returns where each vertex went.
pub(super) fn flatten(piece: &Problem, labels: Vec<Label>, keeps_masses: bool) -> (Vec<Pair>, VertexMap) {
    let mut pairs: Vec<_> = piece.pairs().collect();
    if !piece.groups().is_empty() {
        let (instance, fuzzy) = (piece.instance(), Adjacency::of_fuzzy(piece.instance()));
        for u in instance.vertices() {
            let unlisted = fuzzy.row(u).iter().filter(|v| u < **v && instance.listed(u).binary_search(v).is_err());
            pairs.extend(unlisted.filter(|&&v| piece.unlisted_weight(u, v) == 0.0).map(|&v| Pair::new(u, v, 0.0)));
        }
    }
    let map = VertexMap::joining(labels);
    if keeps_masses {
        return (join_listed(piece, &pairs, &map), map);
    }
    if let Some(contracted) = contract(piece, &pairs, &map, pairs.len()) {
        return (contracted, map);
    }
    // A set saves at least half the entries in its rows, and adds less than one pair for each vertex.
    let mut entries = vec![0; map.count()];
    pairs.iter().flat_map(|pair| [pair.u, pair.v]).for_each(|v| entries[map[v] as usize] += 1);
    let pays = |v: Vertex| entries[map[v] as usize] >= 2 * piece.vertex_count();
    let label = |v: Vertex| if pays(v) { map[v] } else { map.count() as u32 + v };
    let map = VertexMap::joining(piece.instance().vertices().map(label).collect());
    (contract(piece, &pairs, &map, usize::MAX).expect("there is no limit"), map)
}

/// The mass of each joined vertex. A sum of short decimals stays one, so that the kernel's weights stay exact.
pub(super) fn joined_masses(piece: &Problem, map: &VertexMap) -> Vec<f64> {
    let mut sums = vec![0.0; map.count()];
    piece.instance().vertices().for_each(|v| sums[map[v] as usize] += piece.mass(v));
    let tidy = |sum: f64| Some((sum * 1e9).round() / 1e9).filter(|short| (short - sum).abs() <= 1e-13 * sum);
    sums.into_iter().map(|sum| tidy(sum).unwrap_or(sum)).collect()
}

/// The whole weight between each two joined vertices that have a listed pair, ascending.
fn join_listed(piece: &Problem, pairs: &[Pair], map: &VertexMap) -> Vec<Pair> {
    let (sets, masses) = (MemberLists::new(map.images(), map.count()), joined_masses(piece, map));
    let size = |v: Vertex| sets.members(v as usize).len();
    let between = pairs.iter().filter(|pair| map[pair.u] != map[pair.v]);
    let mut listed: Vec<_> = between.map(|pair| (ordered(map[pair.u], map[pair.v]), pair)).collect();
    listed.sort_by_key(|&(ends, _)| ends);
    let weigh = |listed: &[((Vertex, Vertex), &Pair)]| {
        let ((u, v), mut weight) = (listed[0].0, listed.iter().map(|(_, pair)| pair.weight).sum());
        if listed.len() < size(u) * size(v) {
            let listed_products: f64 = listed.iter().map(|(_, pair)| piece.mass(pair.u) * piece.mass(pair.v)).sum();
            weight += piece.unlisted() * (masses[u as usize] * masses[v as usize] - listed_products).max(0.0);
        }
        Pair::new(u, v, weight)
    };
    listed.chunk_by(|a, b| a.0 == b.0).map(weigh).collect()
}

/// The contracted pairs that do not weigh what an unlisted one does in a file with no masses, unless there are more
/// than `most`.
fn contract(piece: &Problem, pairs: &[Pair], map: &VertexMap, most: usize) -> Option<Vec<Pair>> {
    let (listed, masses, unlisted) = (join_listed(piece, pairs, map), joined_masses(piece, map), piece.unlisted());
    let is_plain = |v: Vertex| masses[v as usize] == 1.0;
    let vertices = 0..if unlisted == 0.0 { 0 } else { map.count() as Vertex };
    let pairs_of = |u: Vertex| vertices.clone().filter(move |&v| u < v || is_plain(v)).map(move |v| ordered(u, v));
    let of_others = vertices.clone().filter(|&u| !is_plain(u)).flat_map(pairs_of);
    let unlisted_of_others =
        of_others.filter(|ends| listed.binary_search_by_key(ends, |pair| (pair.u, pair.v)).is_err());
    let weigh = |(u, v): (Vertex, Vertex)| Pair::new(u, v, unlisted * (masses[u as usize] * masses[v as usize]));
    let mut written =
        listed.iter().copied().chain(unlisted_of_others.map(weigh)).filter(|pair| pair.weight != unlisted);
    let contracted = written.by_ref().take(most).collect();
    written.next().is_none().then_some(contracted)
}

fn ordered(u: Vertex, v: Vertex) -> (Vertex, Vertex) {
    (u.min(v), u.max(v))
}
