//! An instance in shards, closed under contraction. Nodes lie with their owners, and links are spread by hash.

use hashbrown::HashMap;

use super::flow::{Flow, Mail, Pause, Table, Task};
use super::lookup::{Wanted, combine};
use super::wire::fields;
use super::{Fault, Key};

/// A record, or several that have been joined.
#[derive(Clone, Copy)]
pub struct Node {
    pub mass: f64,
    pub size: u64,
    /// A bit for each source that is free of duplicates.
    pub sources: u128,
    /// How many frozen clusters it holds.
    pub frozen: u8,
}
fields!(Node: mass, size, sources, frozen);

impl Node {
    pub fn is_in_no_set(self) -> bool {
        self.sources == 0 && self.frozen == 0
    }

    /// Gives the product of the two masses, unless the two must stay apart.
    fn join(&mut self, other: Self) -> Option<f64> {
        let (may_join, product) =
            (self.sources & other.sources == 0 && self.frozen & other.frozen == 0, self.mass * other.mass);
        (self.mass, self.size) = (self.mass + other.mass, self.size + other.size);
        (self.sources, self.frozen) = (self.sources | other.sources, self.frozen | other.frozen);
        may_join.then_some(product)
    }
}

/// The listed pairs between two nodes. Both numbers add up under contraction, and no cost is their difference.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// The positive weights.
    pub attraction: f64,
    /// The negative ones, less what all the pairs would weigh unlisted. Minus infinity under a cannot-link.
    pub rest: f64,
}
fields!(Evidence: attraction, rest);

impl Evidence {
    /// All negative weight between two nodes that would weigh `unlisted` with no pair listed.
    pub fn repulsion(self, unlisted: f64) -> f64 {
        (-self.rest - unlisted).max(0.0)
    }

    /// All weight between them.
    pub fn weight(self, unlisted: f64) -> f64 {
        self.attraction - self.repulsion(unlisted)
    }

    fn add(&mut self, other: Self) {
        (self.attraction, self.rest) = (self.attraction + other.attraction, self.rest + other.rest);
    }
}

#[derive(Clone)]
pub struct Graph {
    pub nodes: Table<Node>,
    /// Each names its two nodes by their places in `ends`.
    pub links: Mail<(u32, u32, Evidence)>,
    pub ends: Wanted,
    /// The weight of an unlisted pair, for each unit of the product of its masses.
    pub unlisted: f64,
    pub max_size: u64,
    /// The nodes and the links.
    pub size: f64,
    /// The negative weight inside the nodes, and the positive weight between them.
    pub inner_cost: f64,
    pub attraction: f64,
}

impl Graph {
    /// The cost of the clustering whose clusters are the nodes.
    pub fn cost(&self) -> f64 {
        self.inner_cost.max(0.0) + self.attraction
    }

    /// Joins the nodes with equal labels, each of which is the key of one of them.
    pub fn contract(&self, flow: &mut Flow, labels: &Table<Key>) -> Result<Self, Pause> {
        let (of_ends, parts) = (flow.mail(), flow.mail());
        let [products_in_parts] = flow.step(&[&self.nodes, labels, &self.ends.asks], |task| {
            let labels = task.read_table(labels);
            self.ends.answer(task, &of_ends, |key| labels[&key]);
            let labelled = task.read(&self.nodes).into_iter().map(|(key, node)| (labels[&key], node));
            self.join_nodes(task, labelled.collect(), &parts).map(|products| [products])
        })?;

        let (nodes, moved) = (flow.mail(), flow.mail());
        let [products, node_count, rest_inside] = flow.step(&[&parts, &self.links, &of_ends], |task| {
            let (parts, labels) = (task.read(&parts), task.read(&of_ends));
            let count = parts.iter().map(|part| (part.0, ())).collect::<HashMap<_, _>>().len();
            let products = self.join_nodes(task, parts, &nodes)?;
            let (mut between, mut rest_inside) = (Vec::new(), 0.0);
            for (u, v, evidence) in task.read(&self.links) {
                match (labels[u as usize], labels[v as usize]) {
                    (a, b) if a != b => between.push(((a.min(b), a.max(b)), evidence)),
                    (label, _) if evidence.rest.is_infinite() => return Err(Fault::CannotLink(label)),
                    _ => rest_inside += evidence.rest,
                }
            }
            combine(&mut between, Evidence::add);
            between.into_iter().for_each(|link @ ((a, b), _)| task.send(&moved, task.holder(a, b), [link]));
            Ok([products, count as f64, rest_inside])
        })?;

        let (links, ends) = (flow.mail(), Wanted::new(flow));
        let [link_count, attraction] = flow.step(&[&moved], |task| {
            let mut all = task.read(&moved);
            combine(&mut all, Evidence::add);
            let places = ends.ask(task, all.iter().flat_map(|&((a, b), _)| [a, b]));
            task.keep(&links, places.chunks(2).zip(&all).map(|(ends, link)| (ends[0], ends[1], link.1)));
            Ok([all.len() as f64, all.iter().map(|link| link.1.attraction).sum()])
        })?;
        let inner_cost = self.inner_cost - rest_inside - self.unlisted * (products_in_parts + products);
        Ok(Self { nodes, links, ends, size: node_count + link_count, inner_cost, attraction, ..*self })
    }

    /// Posts one node for each label, and gives the products of the masses that have come together.
    fn join_nodes(&self, task: &mut Task, mut nodes: Vec<(Key, Node)>, joined: &Table<Node>) -> Result<f64, Fault> {
        nodes.sort_by_key(|entry| entry.0);
        let mut products = 0.0;
        for members in nodes.chunk_by(|a, b| a.0 == b.0) {
            let (label, mut all) = members[0];
            for &(_, member) in &members[1..] {
                products += all.join(member).ok_or(Fault::Distinct(label))?;
            }
            if all.size > self.max_size {
                return Err(Fault::TooLarge(label));
            }
            task.post(joined, [(label, all)]);
        }
        Ok(products)
    }

    /// The mass of each of `ends`.
    pub fn masses(&self, flow: &mut Flow) -> Result<Masses, Pause> {
        let look_up = |flow| self.ends.look_up(flow, &self.nodes, |node| node.map_or(0.0, |node| node.mass));
        Ok(Masses { of_ends: (self.unlisted != 0.0).then(|| look_up(flow)).transpose()?, unlisted: self.unlisted })
    }
}

/// What the shards of links need to weigh them, which is nothing if unlisted pairs weigh nothing.
pub struct Masses {
    pub of_ends: Option<Mail<f64>>,
    unlisted: f64,
}

impl Masses {
    /// The links of a shard with their weights, in a step that reads them and `of_ends`.
    pub fn weigh(&self, task: &mut Task, graph: &Graph) -> Vec<(u32, u32, f64)> {
        let masses = self.of_ends.as_ref().map(|mail| task.read(mail)).unwrap_or_default();
        let mass = |end: u32| masses.get(end as usize).unwrap_or(&0.0);
        let weigh = |(u, v, evidence): (_, _, Evidence)| (u, v, evidence.weight(self.unlisted * mass(u) * mass(v)));
        task.read(&graph.links).into_iter().map(weigh).collect()
    }
}
