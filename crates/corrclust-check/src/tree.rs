//! Walking the tree of steps, on a stack of its own so that depth cannot overflow the thread's.
//!
//! A node is any number of Bound and Forest steps and then one other step. The bound of a part of a split is at
//! most the optimum of its graph, and that is at most the singleton cost, so sums of bounds cannot overflow.

use crate::dual::Dual;
use crate::graph::Graph;
use crate::parts::Parts;
use crate::reader::Reader;
use crate::{Error, Fault, forest};

const END: u64 = 0;
const BOUND: u64 = 1;
const FIX: u64 = 2;
const BRANCH: u64 = 3;
const SPLIT: u64 = 4;
const FOREST: u64 = 5;

/// The open nodes may hold this many vertices and pairs, and this many times those of the problem on top.
const HELD_ALLOWANCE: usize = 1 << 25;
const HELD_COPIES: usize = 8;
/// What an open node counts as by itself.
const HELD_BY_NODE: usize = 32;

/// A node that waits for the bound of a child.
struct Open {
    /// What the node proves without its children.
    floor: i64,
    waiting: Waiting,
}

enum Waiting {
    /// For the only child of a Fix, or the second of a Branch. What the child leaves out costs at least `cap`.
    Last { cap: i64 },
    /// For the first child of a Branch.
    Joined { apart: Graph },
    /// For a child of a Split; `total` is the base cost plus the bounds so far.
    Part { total: i64, rest: Box<Parts> },
}

#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Move {
    /// Check a child.
    Down(Open, Graph),
    /// A node is finished, with this bound.
    Up(i64),
}

/// Reads the tree of steps on a graph, and returns the bound that it proves. A root whose unlisted pairs are
/// too heavy to sum may only be split.
pub fn replay(root: Graph, is_too_heavy: bool, version: u64, reader: &mut Reader) -> Result<i64, Error> {
    let limit = size(&root).saturating_mul(HELD_COPIES).saturating_add(HELD_ALLOWANCE);
    let (mut stack, mut held) = (Vec::<Open>::new(), 0);
    if is_too_heavy && ![END, SPLIT].contains(&reader.clone().number()?) {
        return Err(reader.error(Fault::TooHeavy));
    }
    let mut next = enter(root, version, reader)?;
    loop {
        next = match next {
            Move::Down(open, child) => {
                held += open.held();
                if held > limit {
                    return Err(reader.error(Fault::TooDeep));
                }
                stack.push(open);
                enter(child, version, reader)?
            }
            Move::Up(bound) => {
                let Some(open) = stack.pop() else { return Ok(bound) };
                held -= open.held();
                open.resume(bound)
            }
        }
    }
}

/// Reads the steps of one node, up to its first child.
fn enter(graph: Graph, version: u64, reader: &mut Reader) -> Result<Move, Error> {
    let (count, base) = (graph.vertex_count(), graph.base_cost());
    let (mut floor, mut latest) = (base, None);
    loop {
        match reader.number()? {
            END => return Ok(Move::Up(floor)),
            BOUND => floor = floor.max(latest.insert(Dual::read(reader, &graph, version)?).bound()),
            FOREST if version >= 3 => floor = floor.max(forest::read(reader, &graph)?),
            FIX => {
                let dual = latest.ok_or_else(|| reader.error(Fault::FixWithoutBound))?;
                let (cutoff, together, apart) = (reader.narrow()?, reader.pairs(count)?, reader.pairs(count)?);
                dual.justify(cutoff, &together, &apart).map_err(|fault| reader.error(fault))?;
                return Ok(match graph.restrict(&together, &apart) {
                    Some(child) => Move::Down(Open { floor, waiting: Waiting::Last { cap: cutoff } }, child),
                    None => Move::Up(floor.max(cutoff)),
                });
            }
            BRANCH => {
                let (u, v) = reader.pair(count)?;
                let children = graph.restrict(&[(u, v)], &[]).zip(graph.restrict(&[], &[(u, v)]));
                let (joined, apart) = children.ok_or_else(|| reader.error(Fault::ForbiddenBranch(u, v)))?;
                return Ok(Move::Down(Open { floor, waiting: Waiting::Joined { apart } }, joined));
            }
            SPLIT => return Ok(next_part(floor, base, Box::new(Parts::new(graph)))),
            step => return Err(reader.error(Fault::UnknownStep(step))),
        }
    }
}

fn next_part(floor: i64, total: i64, mut rest: Box<Parts>) -> Move {
    match rest.next() {
        Some(part) => Move::Down(Open { floor, waiting: Waiting::Part { total, rest } }, part),
        None => Move::Up(floor.max(total)),
    }
}

impl Open {
    /// Goes on once a child has proved `bound`.
    fn resume(self, bound: i64) -> Move {
        let Self { floor, waiting } = self;
        match waiting {
            Waiting::Last { cap } => Move::Up(floor.max(bound.min(cap))),
            Waiting::Joined { apart } => Move::Down(Self { floor, waiting: Waiting::Last { cap: bound } }, apart),
            Waiting::Part { total, rest } => next_part(floor, total + bound, rest),
        }
    }

    fn held(&self) -> usize {
        HELD_BY_NODE
            + match &self.waiting {
                Waiting::Last { .. } => 0,
                Waiting::Joined { apart } => size(apart),
                Waiting::Part { rest, .. } => rest.held(),
            }
    }
}

fn size(graph: &Graph) -> usize {
    graph.vertices.size() + graph.pairs.len()
}
