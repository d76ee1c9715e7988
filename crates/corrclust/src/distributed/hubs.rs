//! Letting a hub take the nodes that hang on it, of which a region could only bring it a few at a time.
//!
//! A node joins its best hub if that gains whoever else joins: the link must outweigh all of the node's negative links
//! to others, and its unlisted pairs with all who apply. So the cost falls and no rule breaks.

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
        let mut masses: Vec<_> = ties.iter().map(|(key, ties)| (ties.hub, nodes[key].mass)).collect();
        let places = wanted.ask(task, ties.iter().map(|entry| entry.1.hub));
        let offers =
            ties.iter().zip(places).map(|(&(key, ties), place)| (key, (ties.hub, place, ties.to_hub - ties.repulsion)));
        task.keep(&applicants, offers);
        combine(&mut masses, |sum, mass| *sum += mass);
        task.post(&crowds, masses);
        Ok([])
    })?;

    let of_hubs = flow.mail();
    flow.step(&[&crowds, &wanted.asks], |task| {
        let mut crowds = task.read(&crowds);
        combine(&mut crowds, |sum, mass| *sum += mass);
        let crowds: HashMap<_, _> = crowds.into_iter().collect();
        wanted.answer(task, &of_hubs, |hub| crowds[&hub]);
        Ok([])
    })?;

    let labels = flow.mail();
    let [joined] = flow.step(&[&graph.nodes, &applicants, &of_hubs], |task| {
        let (applicants, crowds, mut joined) = (task.read_table(&applicants), task.read(&of_hubs), 0.0);
        for (key, node) in task.read(&graph.nodes) {
            let gains = |&&(_, place, offer): &&(Key, u32, f64)| {
                offer + graph.unlisted * node.mass * (crowds[place as usize] - node.mass) > 0.0
            };
            let hub = applicants.get(&key).filter(gains).map(|applicant| applicant.0);
            task.keep(&labels, [(key, hub.unwrap_or(key))]);
            joined += f64::from(hub.is_some());
        }
        Ok([joined])
    })?;
    Ok((joined > 0.0).then_some(labels))
}
