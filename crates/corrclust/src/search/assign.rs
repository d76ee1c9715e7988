//! With one record per source and two sources, clusters are pairs, and the optimum is a heaviest matching.
//!
//! Each vertex has a price. A matching is optimal if the two prices of every pair cover its weight, exactly so if it
//! is matched, and unmatched vertices are priced at 0. The Hungarian method reaches that state by one shortest path for
//! each vertex, but from prices of 0 its last paths search the whole graph. So an auction with ε-scaling (Bertsekas,
//! *The auction algorithm*, 1988) first finds prices that are nearly right, which keeps the paths short.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use crate::model::{Instance, Label, Vertex, Weight};
use crate::work::{Meter, parallel, prefetch};

/// Each auction allows this many times less slack than the one before.
const SCALING: Weight = 6;
/// The last auction leaves a slack of one unit, or of this share of the heaviest weight.
const FINEST_SLACK: Weight = 1 << 22;

/// Memory is asked for this many bids before it is needed.
const AHEAD: usize = 4;

/// The clusters of a matching.
pub struct Assignment {
    pub labels: Vec<Label>,
    /// False if the deadline passed first.
    pub is_optimal: bool,
    /// The price of each vertex, in units of `2^-shift`. Those of an optimal matching sum to its weight.
    pub prices: Vec<Weight>,
    pub shift: u32,
}

/// Solves the instance, if it has two sides whose members are all distinct.
pub fn assign(instance: &Instance, meter: &Meter) -> Option<Assignment> {
    let (near, far) = instance.loads().sets().two_sides()?;
    let mut market = Market::new(instance);
    if instance.vertex_count() >= meter.tuning().auction_vertices {
        let heaviest = market.edges.iter().map(|edge| edge.1).max().unwrap_or(0);
        let mut slack = heaviest;
        while slack > (heaviest / FINEST_SLACK).max(1) && !meter.interrupted() {
            slack = (slack / SCALING).max(1);
            market.cover(&near, slack);
            market.auction(&near, slack, meter);
            market.auction(&far, slack, meter);
        }
    }
    if !meter.interrupted() {
        market.cover(&near, 0);
    }
    let mut paths = Dijkstra::new(instance.vertex_count());
    for &v in near.iter().chain(&far).take_while(|_| !meter.interrupted()) {
        if market.is_unsettled(v) {
            paths.settle(&mut market, v, meter);
        }
    }
    let labels = instance.vertices().map(|v| v.min(market.mates[v as usize])).collect();
    Some(Assignment { labels, is_optimal: !meter.interrupted(), prices: market.prices, shift: market.shift })
}

/// A matching and prices. The two prices of a matched pair add up to its weight.
struct Market {
    /// The positive pairs of `v` are `edges[starts[v]..starts[v + 1]]`.
    starts: Vec<usize>,
    edges: Vec<(Vertex, Weight)>,
    /// An unmatched vertex is its own mate.
    mates: Vec<Vertex>,
    prices: Vec<Weight>,
    /// Weights and prices are in units of `2^-shift`.
    shift: u32,
}

impl Market {
    fn new(instance: &Instance) -> Self {
        let positive = |v| instance.neighbours(v).filter(|&(_, w)| w > 0);
        let counts = instance.map_vertices(|v| positive(v).count());
        let starts = parallel::starts(counts.into_iter().chain([0])).collect();
        let mut edges = parallel::concat(instance.map_blocks(|block| block.flat_map(positive).collect()));
        // Whole weights leave many ties between prices, which finer units break.
        let heaviest = edges.iter().map(|edge| edge.1).max().unwrap_or(0);
        let shift = (FINEST_SLACK / heaviest.max(1)).max(1).ilog2();
        parallel::map_chunks(&mut edges, parallel::GRAIN, |_, edges| {
            edges.iter_mut().for_each(|edge| edge.1 <<= shift)
        });
        Self { starts, edges, mates: instance.vertices().collect(), prices: vec![0; instance.vertex_count()], shift }
    }

    #[inline]
    fn edges(&self, v: Vertex) -> &[(Vertex, Weight)] {
        &self.edges[self.starts[v as usize]..self.starts[v as usize + 1]]
    }

    /// Whether a vertex is unmatched but has a price.
    fn is_unsettled(&self, v: Vertex) -> bool {
        self.mates[v as usize] == v && self.prices[v as usize] > 0
    }

    /// Unmatches a vertex, and returns its mate.
    fn release(&mut self, v: Vertex) -> Vertex {
        let mate = std::mem::replace(&mut self.mates[v as usize], v);
        self.mates[mate as usize] = mate;
        mate
    }

    /// Raises the prices of one side until they cover every pair but for `slack`. That unmatches whoever it raises.
    fn cover(&mut self, side: &[Vertex], slack: Weight) {
        let needed = parallel::collect(side.len(), |i| {
            self.edges(side[i]).iter().map(|&(v, w)| w - self.prices[v as usize] - slack).fold(0, Weight::max)
        });
        for (&u, needed) in side.iter().zip(needed) {
            if self.prices[u as usize] < needed {
                self.prices[u as usize] = needed;
                self.release(u);
            }
        }
    }

    /// Lets the unsettled vertices of one side bid until none is left. Each bid raises a price on the other side by
    /// at least `slack`, and unmatches nobody there.
    ///
    /// The bids of a round are chosen side by side. Prices only rise meanwhile, so a choice stays right unless its own
    /// partner has become dearer.
    fn auction(&mut self, side: &[Vertex], slack: Weight, meter: &Meter) {
        let mut bidders: Vec<_> = side.iter().copied().filter(|&u| self.is_unsettled(u)).collect();
        let (mut bids, task) = (Vec::new(), meter.tuning().auction_task);
        while !bidders.is_empty() && !meter.interrupted() {
            bids.resize(bidders.len(), Bid::default());
            let choose = |first: usize, bids: &mut [Bid]| {
                let (bidders, mut ticks) = (&bidders[first..], 0);
                for (i, bid) in bids.iter_mut().enumerate() {
                    self.prefetch_for_choice(&bidders[i..]);
                    *bid = self.choose(bidders[i]);
                    ticks += 30 + 3 * self.edges(bidders[i]).len();
                }
                meter.spend(ticks);
            };
            match bids.len() <= task {
                true => choose(0, &mut bids),
                false => _ = parallel::map_chunks(&mut bids, task, choose),
            }
            bidders.clear();
            for (i, &bid) in bids.iter().enumerate() {
                self.prefetch_for_placing(&bids[i..]);
                bidders.extend(self.place(bid, slack));
            }
        }
    }

    /// A choice is a chain of three cache misses. Each link is fetched for a later bidder than the next.
    #[inline]
    fn prefetch_for_choice(&self, bidders: &[Vertex]) {
        bidders.get(3 * AHEAD).inspect(|&&u| prefetch(&self.starts, u as usize));
        if let Some(&u) = bidders.get(2 * AHEAD) {
            prefetch(&self.edges, self.starts[u as usize]);
            prefetch(&self.edges, self.starts[u as usize + 1].wrapping_sub(1));
        }
        bidders.get(AHEAD).inspect(|&&u| self.edges(u).iter().for_each(|edge| prefetch(&self.prices, edge.0 as usize)));
    }

    /// The same for the three vertices that a bid changes.
    #[inline]
    fn prefetch_for_placing(&self, bids: &[Bid]) {
        let far = bids.get(2 * AHEAD).into_iter().flat_map(|bid| [bid.bidder, bid.partner]);
        for v in far.chain(bids.get(AHEAD).map(|bid| self.mates[bid.partner as usize])) {
            prefetch(&self.prices, v as usize);
            prefetch(&self.mates, v as usize);
        }
    }

    #[inline]
    fn choose(&self, bidder: Vertex) -> Bid {
        let (mut best, mut choice, mut second) = (0, (bidder, 0), 0);
        for &(v, w) in self.edges(bidder) {
            let profit = w - self.prices[v as usize];
            second = second.max(profit.min(best));
            (best, choice) = select_unpredictable(profit > best, (profit, (v, w)), (best, choice));
        }
        Bid { bidder, partner: choice.0, weight: choice.1, best, second }
    }

    /// Gives the bidder its partner, at a price that makes the runner-up better by `slack`. Returns the vertex that
    /// this unsettles.
    #[inline]
    fn place(&mut self, bid: Bid, slack: Weight) -> Option<Vertex> {
        let is_stale = bid.best > slack && bid.weight - self.prices[bid.partner as usize] < bid.best;
        let Bid { bidder, partner, weight, best, second } = if is_stale { self.choose(bid.bidder) } else { bid };
        self.prices[bidder as usize] = (second - slack).max(0);
        if best <= slack {
            return None;
        }
        self.prices[partner as usize] = weight - self.prices[bidder as usize];
        let outbid = self.release(partner);
        (self.mates[bidder as usize], self.mates[partner as usize]) = (partner, bidder);
        Some(outbid).filter(|&outbid| self.is_unsettled(outbid))
    }
}

/// A vertex's most profitable partner, with the weight of their pair, that profit and the runner-up's.
#[derive(Clone, Copy, Default)]
struct Bid {
    bidder: Vertex,
    partner: Vertex,
    weight: Weight,
    best: Weight,
    second: Weight,
}

/// Scratch for Dijkstra's algorithm. *Near* is the side of the root, and *far* the other.
struct Dijkstra {
    /// For a far vertex: its distance from the root, and the near vertex before it on the path.
    reached: Vec<(Weight, Vertex)>,
    touched: Vec<Vertex>,
    /// By distance, and unmatched vertices first.
    queue: BinaryHeap<Reverse<(Weight, bool, Vertex)>>,
}

impl Dijkstra {
    fn new(vertices: usize) -> Self {
        Self { reached: vec![(Weight::MAX, 0); vertices], touched: Vec::new(), queue: BinaryHeap::new() }
    }

    /// Settles `root` and unsettles no other vertex, along the cheapest path to an unmatched far vertex or to a near
    /// one whose price falls to 0.
    fn settle(&mut self, market: &mut Market, root: Vertex, meter: &Meter) {
        let (mut near, mut distance, mut end) = (root, 0, (Weight::MAX, root));
        let free = loop {
            let out = distance + market.prices[near as usize];
            end = end.min((out, near));
            meter.spend(50 + 10 * market.edges(near).len());
            for &(v, w) in market.edges(near) {
                let further = out + market.prices[v as usize] - w;
                if further < self.reached[v as usize].0.min(end.0) {
                    self.touched.push(v);
                    self.reached[v as usize] = (further, near);
                    self.queue.push(Reverse((further, market.mates[v as usize] != v, v)));
                }
            }
            let mut entries = std::iter::from_fn(|| self.queue.pop()).map(|entry| entry.0);
            match entries.find(|&(at, _, v)| at == self.reached[v as usize].0).filter(|entry| entry.0 < end.0) {
                Some((at, true, v)) => (near, distance) = (market.mates[v as usize], at),
                Some((at, false, v)) => {
                    end.0 = at;
                    break Some(v);
                }
                None => break None,
            }
        };

        market.prices[root as usize] -= end.0;
        for v in self.touched.drain(..) {
            let change = end.0 - std::mem::replace(&mut self.reached[v as usize].0, Weight::MAX).min(end.0);
            market.prices[v as usize] += change;
            market.prices[market.mates[v as usize] as usize] -= change;
        }
        self.queue.clear();

        let mut far = free.unwrap_or_else(|| std::mem::replace(&mut market.mates[end.1 as usize], end.1));
        while far != root {
            let near = self.reached[far as usize].1;
            market.mates[far as usize] = near;
            far = std::mem::replace(&mut market.mates[near as usize], far);
        }
    }
}
