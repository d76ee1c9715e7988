//! From the pairs and records of a job to its graph.

use super::flow::{Flow, Mail, Pause, Table, Task};
use super::graph::{Evidence, Graph, Node};
use super::lookup::{Wanted, combine};
use super::wire::fields;
use super::{Fault, Job, Key};
use crate::Objective;

/// What is known of a record beside its pairs. One that is only in pairs need not be described.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// See [`crate::ProblemBuilder::masses`].
    pub mass: f64,
    /// See [`crate::Rules::sources`].
    pub source: u32,
    /// The key of one of the records that must-links join it with, the same for all of them; or its own.
    pub bundle: Key,
    /// 1 for one record of each frozen cluster, of which no two may join, and otherwise 0.
    pub frozen: u8,
}
fields!(Record: mass, source, bundle, frozen);

/// Two records, the smaller key first, and a weight.
type Listed = ((Key, Key), f64);

/// The mail that comes before the first step.
pub struct Input {
    /// A cannot-link weighs minus infinity.
    pairs: Mail<Listed>,
    records: Table<Record>,
}

/// The graph of a job, before its must-links.
pub struct Loaded {
    pub graph: Graph,
    /// What the must-links join, if there are any.
    pub bundles: Option<Table<Key>>,
    /// The objective of a network is this ceiling less the cost, over this divisor.
    pub quality: Option<(f64, f64)>,
}

impl Input {
    pub fn new(flow: &mut Flow) -> Self {
        let input = Self { pairs: flow.mail(), records: flow.mail() };
        flow.advance();
        input
    }

    pub fn post(&self, task: &mut Task, pairs: &[(Key, Key, f64)], records: &[(Key, Record)]) {
        for &(a, b, weight) in pairs {
            let (a, b) = (a.min(b), a.max(b));
            task.send(&self.pairs, task.holder(a, b), [((a, b), weight)]);
        }
        task.post(&self.records, records.iter().copied());
    }

    pub fn load(self, flow: &mut Flow, job: &Job) -> Result<Loaded, Pause> {
        let (listed, ends, degrees) = (flow.mail(), Wanted::new(flow), flow.mail());
        let [link_count, edges, loops] = flow.step(&[&self.pairs], |task| {
            let pairs = without_repeats(task.read(&self.pairs), job)?;
            let places = ends.ask(task, pairs.iter().flat_map(|&((a, b), _)| [a, b]));
            let mut of_ends = vec![(0, 0.0); places.iter().max().map_or(0, |&last| last as usize + 1)];
            let (mut links, mut edges, mut loops) = (Vec::new(), 0.0, 0.0);
            for (ends, &((a, b), weight)) in places.chunks(2).zip(&pairs) {
                let edge = if weight.is_finite() { weight } else { 0.0 };
                for (&end, key) in ends.iter().zip([a, b]) {
                    of_ends[end as usize] = (key, of_ends[end as usize].1 + edge);
                }
                edges += edge;
                if a == b { loops += edge } else { links.push((ends[0], ends[1], weight)) }
            }
            let count = links.len() as f64;
            task.post(&degrees, of_ends);
            task.keep(&listed, links);
            Ok([count, edges, loops])
        })?;

        let is_modularity = matches!(job.network, Some((Objective::Modularity, _)));
        let (nodes, bundles, masses) = (flow.mail(), flow.mail(), flow.mail());
        let [node_count, squares, bundled] = flow.step(&[&degrees, &self.records, &ends.asks], |task| {
            let (mut degrees, records) = (task.read(&degrees), task.read_table(&self.records));
            degrees.extend(records.keys().map(|&key| (key, 0.0)));
            combine(&mut degrees, |sum, degree| *sum += degree);
            let (mut mass_of, mut squares, mut bundled) = (hashbrown::HashMap::new(), 0.0, 0.0);
            for &(key, degree) in &degrees {
                let plain = Record { mass: 1.0, source: crate::Rules::NO_SOURCE, bundle: key, frozen: 0 };
                let Record { mass, source, bundle, frozen } = records.get(&key).copied().unwrap_or(plain);
                let mass = if is_modularity { degree } else { mass };
                let sources = 1_u128.checked_shl(source).unwrap_or(0);
                task.keep(&nodes, [(key, Node { mass, size: 1, sources, frozen })]);
                task.keep(&bundles, [(key, bundle)]);
                mass_of.insert(key, mass);
                (squares, bundled) = (squares + mass * mass, bundled + f64::from(bundle != key));
            }
            ends.answer(task, &masses, |key| mass_of[&key]);
            Ok([degrees.len() as f64, squares, bundled])
        })?;

        let unlisted = match job.network {
            None => job.unlisted,
            Some((Objective::Cpm, resolution)) => -resolution,
            Some((Objective::Modularity, resolution)) => -resolution / (2.0 * edges),
        };
        let links = flow.mail();
        let [attraction] = flow.step(&[&listed, &masses], |task| {
            if !unlisted.is_finite() {
                return Err(Fault::NoEdges);
            }
            let (masses, mut total) = (task.read(&masses), 0.0);
            for (u, v, weight) in task.read(&listed) {
                let if_unlisted = unlisted * masses[u as usize] * masses[v as usize];
                let weight = if job.network.is_some() { weight + if_unlisted } else { weight };
                let evidence = Evidence { attraction: weight.max(0.0), rest: weight.min(0.0) - if_unlisted };
                task.keep(&links, [(u, v, evidence)]);
                total += evidence.attraction;
            }
            Ok([total])
        })?;

        let quality = job.network.map(|_| match is_modularity {
            true => (attraction + loops + unlisted * squares / 2.0, edges),
            false => (attraction + loops, 1.0),
        });
        let (size, max_size) = (node_count + link_count, job.max_size.map_or(u64::MAX, u64::from));
        let graph = Graph { nodes, links, ends, unlisted, max_size, size, inner_cost: 0.0, attraction };
        Ok(Loaded { graph, bundles: (bundled > 0.0).then_some(bundles), quality })
    }
}

/// Each listed pair once, and beside it one cannot-link if it has any.
fn without_repeats(mut pairs: Vec<Listed>, job: &Job) -> Result<Vec<Listed>, Fault> {
    let identity = |&(ends, weight): &Listed| (ends, weight.is_finite());
    pairs.sort_unstable_by_key(identity);
    let once = |same: &[Listed]| match *same {
        [((a, b), weight), ..] if a == b && weight.is_infinite() => Err(Fault::CannotLink(a)),
        [first] => Ok(first),
        _ => Ok((same[0].0, job.repeats.combine(&mut same.iter().map(|pair| pair.1).collect::<Vec<_>>()))),
    };
    pairs.chunk_by(|a, b| identity(a) == identity(b)).map(once).collect()
}
