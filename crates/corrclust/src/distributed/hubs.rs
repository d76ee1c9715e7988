//! Letting a hub take the nodes that hang on it, of which a region could only bring it a few at a time.
//!
//! A node joins its best hub if that gains whoever else joins: the link must outweigh all of the node's negative links
//! to others, and its unlisted pairs with all who are admitted. So the cost falls and no rule breaks. Where not all
//! who apply would gain or fit, each task admits the same share of its own, the best first.

use hashbrown::HashMap;

use super::Key;
use super::flow::{Flow, Pause, Table};
use super::graph::{Graph, Masses};
use super::lookup::{NONE, Wanted, combine};
use super::sketch::Sketch;
use super::wire::fields;

/// The links of a node that is no hub.
#[derive(Clone, Copy)]
struct Ties {
    hub: Key,
    to_hub: f64,
    /// The weight for and against the nodes that are no hubs.
    attraction: f64,
    repulsion: f64,
}
fields!(Ties: hub, to_hub, attraction, repulsion);

impl Ties {
    const NONE: Self = Self { hub: NONE, to_hub: 0.0, attraction: 0.0, repulsion: 0.0 };

    fn add(&mut self, other: Self) {
        if (other.to_hub, other.hub) > (self.to_hub, self.hub) {
            (self.hub, self.to_hub) = (other.hub, other.to_hub);
        }
        (self.attraction, self.repulsion) = (self.attraction + other.attraction, self.repulsion + other.repulsion);
    }
}

/// The sums over some nodes that apply to one hub.
#[derive(Clone, Copy, Default)]
struct Crowd {
    mass: f64,
    size: f64,
    offer: f64,
}
fields!(Crowd: mass, size, offer);

impl Crowd {
    fn add(&mut self, other: Self) {
        *self = Self { mass: self.mass + other.mass, size: self.size + other.size, offer: self.offer + other.offer };
    }

    /// The share of them that fits into so much room, and with which the average one still gains.
    fn share(self, room: u64, unlisted: f64) -> f64 {
        let repulsion = -unlisted * self.mass * self.mass;
        (room as f64 / self.size).min(if repulsion > self.offer { self.offer / repulsion } else { 1.0 })
    }
}

/// The label of each node, which is its own key or its hub's, unless no node joins.
pub fn absorb(flow: &mut Flow, graph: &Graph, masses: &Masses, sketch: &Sketch) -> Result<Option<Table<Key>>, Pause> {
    let are_hubs = flow.mail();
    flow.step(&[&sketch.heads, &graph.ends.asks], |task| {
        let volumes: HashMap<_, _> = task.read(&sketch.heads).into_iter().map(|head| (head.key, head.volume)).collect();
        graph.ends.answer(task, &are_hubs, |key| u8::from(volumes[&key] >= sketch.hub_volume));
        Ok([])
    })?;

    let ties = flow.mail();
    flow.step(&[&graph.links, &graph.ends.keys, &masses.of_ends.as_ref(), &are_hubs], |task| {
        let (keys, are_hubs) = (task.read(&graph.ends.keys), task.read(&are_hubs));
        let mut all = vec![Ties::NONE; keys.len()];
        for (u, v, weight) in masses.weigh(task, graph) {
            for (from, to) in [(u as usize, v as usize), (v as usize, u as usize)] {
                all[from].add(match are_hubs[to] {
                    0 => Ties { attraction: weight.max(0.0), repulsion: (-weight).max(0.0), ..Ties::NONE },
                    _ => Ties { hub: keys[to], to_hub: weight, ..Ties::NONE },
                });
            }
        }
        task.post(&ties, keys.into_iter().zip(all).zip(are_hubs).filter(|entry| entry.1 == 0).map(|entry| entry.0));
        Ok([])
    })?;

    let (applicants, wanted, crowds) = (flow.mail(), Wanted::new(flow), flow.mail());
    flow.step(&[&ties, &graph.nodes], |task| {
        let (mut ties, nodes) = (task.read(&ties), task.read_table(&graph.nodes));
        combine(&mut ties, Ties::add);
        ties.retain(|(key, ties)| ties.to_hub > ties.attraction.max(ties.repulsion) && nodes[key].is_in_no_set());
        let alone = |key: &Key, ties: &Ties| Crowd {
            mass: nodes[key].mass,
            size: nodes[key].size as f64,
            offer: ties.to_hub - ties.repulsion,
        };
        let mut sums: Vec<_> = ties.iter().map(|(key, ties)| (ties.hub, alone(key, ties))).collect();
        let places = wanted.ask(task, sums.iter().map(|entry| entry.0));
        let offers = ties.iter().zip(places).map(|((key, ties), place)| (*key, (ties.hub, place, alone(key, ties))));
        task.keep(&applicants, offers);
        combine(&mut sums, Crowd::add);
        task.post(&crowds, sums);
        Ok([])
    })?;

    let quotas = flow.mail();
    flow.step(&[&crowds, &wanted.asks, &graph.nodes], |task| {
        let (mut crowds, nodes) = (task.read(&crowds), task.read_table(&graph.nodes));
        combine(&mut crowds, Crowd::add);
        let crowds: HashMap<_, _> = crowds.into_iter().collect();
        wanted.answer(task, &quotas, |hub| {
            let share = crowds[&hub].share(graph.max_size - nodes[&hub].size, graph.unlisted);
            (share, share * crowds[&hub].mass)
        });
        Ok([])
    })?;

    let labels = flow.mail();
    let [joined] = flow.step(&[&graph.nodes, &applicants, &quotas], |task| {
        let admitted = admit(task.read(&applicants), &task.read(&quotas), graph.unlisted);
        let nodes = task.read(&graph.nodes);
        task.keep(&labels, nodes.into_iter().map(|(key, _)| (key, *admitted.get(&key).unwrap_or(&key))));
        Ok([admitted.len() as f64])
    })?;
    Ok((joined > 0.0).then_some(labels))
}

/// The hub of each applicant that joins one. An applicant names the place of its hub's quota, which is the share that
/// is admitted and the mass of that share in all tasks.
fn admit(mut applicants: Vec<(Key, (Key, u32, Crowd))>, quotas: &[(f64, f64)], unlisted: f64) -> HashMap<Key, Key> {
    applicants.sort_by(|(_, a), (_, b)| a.1.cmp(&b.1).then((b.2.offer / b.2.size).total_cmp(&(a.2.offer / a.2.size))));
    let mut admitted = HashMap::new();
    for of_hub in applicants.chunk_by(|(_, a), (_, b)| a.1 == b.1) {
        let ((share, mass), mut all, mut taken) = (quotas[of_hub[0].1.1 as usize], Crowd::default(), Crowd::default());
        of_hub.iter().for_each(|(_, (_, _, one))| all.add(*one));
        for &(key, (hub, _, one)) in of_hub {
            let fits = taken.mass + one.mass <= share * all.mass && taken.size + one.size <= share * all.size;
            if fits && one.offer + unlisted * one.mass * (mass - one.mass) > 0.0 {
                taken.add(one);
                admitted.insert(key, hub);
            }
        }
    }
    admitted
}
