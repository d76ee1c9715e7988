//! A dataset as bytes, for Python's `pickle`. They hold all but its ids.
//!
//! The layout follows the fields of [`Reading`] and [`Binding`]. Whoever changes those must raise [`VERSION`].

use std::borrow::Cow;
use std::sync::Arc;

use corrclust::{Limits, Pair, Problem, Quality, Repeats, Rules, Vertex};
use corrclust_io::{Error, Format, Ids, Named, Result, Scale};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::networks::Edges;
use crate::rules::Binding;
use crate::{Dataset, Reading};

const VERSION: u8 = 3;

/// What a problem is made of again.
#[derive(Serialize, Deserialize)]
enum Source<'a> {
    Weights(Weights),
    Network(Cow<'a, Edges>),
}

/// The weights of a problem.
#[derive(Serialize, Deserialize)]
struct Weights {
    main: Vec<(Vertex, Vertex, f64)>,
    lifted: Option<Vec<(Vertex, Vertex, f64)>>,
    unlisted: f64,
    masses: Vec<f64>,
    groups: Vec<u32>,
}

impl Weights {
    fn of(problem: &Problem) -> Result<Self> {
        problem.check_unlayered("a dataset that has not kept its edges")?;
        let pairs = |are_main: bool| {
            let of_kind = problem.pairs().filter(|pair| problem.is_main_pair(pair.u, pair.v) == are_main);
            of_kind.map(|pair| (pair.u, pair.v, pair.weight)).collect()
        };
        Ok(Self {
            main: pairs(true),
            lifted: problem.lifted_pairs().map(|_| pairs(false)),
            unlisted: problem.unlisted(),
            masses: problem.masses().to_vec(),
            groups: problem.groups().to_vec(),
        })
    }

    fn into_problem(self, vertices: usize) -> Result<Problem> {
        let builder = Problem::builder(vertices, Vec::from_plain(self.main)?).unlisted(self.unlisted);
        let problem = builder.masses(self.masses).groups(self.groups).build()?;
        let Some(lifted) = self.lifted else { return Ok(problem) };
        Ok(problem.with_lifted(Vec::from_plain(lifted)?, Repeats::Sum)?)
    }
}

impl Dataset {
    /// What [`Self::from_bytes`] takes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let source = match &self.edges {
            Some(edges) => Source::Network(Cow::Borrowed(edges)),
            None => Source::Weights(Weights::of(&self.problem)?),
        };
        postcard::to_allocvec(&(VERSION, source, &self.reading, &*self.binding)).map_err(Error::new)
    }

    /// The dataset with these ids that gave the bytes.
    pub fn from_bytes(bytes: &[u8], ids: Ids) -> Result<Self> {
        let Some(bytes) = bytes.strip_prefix(&[VERSION]) else {
            return Err(Error::new("this was pickled by another release of corrclust; load it with that one"));
        };
        let (source, mut reading, binding): (Source, Reading, Binding) =
            postcard::from_bytes(bytes).map_err(Error::new)?;
        let (problem, edges) = match (source, reading.quality) {
            (Source::Weights(weights), _) => (weights.into_problem(ids.len())?, None),
            (Source::Network(edges), Some(quality)) => {
                let edges = Arc::new(edges.into_owned());
                (Edges::clone(&edges).weigh(quality.objective(), quality.resolution(), &mut reading)?, Some(edges))
            }
            (Source::Network(_), None) => return Err(Error::new("this pickled network has no objective")),
        };
        Ok(Self {
            problem: binding.impose(problem, &ids)?,
            ids,
            reading,
            binding: Arc::new(binding),
            edges,
            origin: None,
        })
    }
}

/// A type of another crate, which knows nothing of serde, and the plain values that stand for it.
pub(crate) trait Stored: Sized {
    type Plain: Serialize + DeserializeOwned;

    fn to_plain(&self) -> Self::Plain;

    fn from_plain(plain: Self::Plain) -> Result<Self>;
}

pub(crate) fn serialize<S: Serializer>(value: &impl Stored, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    value.to_plain().serialize(serializer)
}

pub(crate) fn deserialize<'a, T: Stored, D: Deserializer<'a>>(deserializer: D) -> std::result::Result<T, D::Error> {
    T::from_plain(T::Plain::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

macro_rules! stored_by_name {
    ($($choice:ty),*) => {$(
        impl Stored for $choice {
            type Plain = String;

            fn to_plain(&self) -> String {
                self.name().into()
            }

            fn from_plain(name: String) -> Result<Self> {
                Self::from_name(&name)
            }
        }
    )*};
}
stored_by_name!(Scale, Repeats);

impl Stored for Format {
    type Plain = String;

    fn to_plain(&self) -> String {
        self.name().into()
    }

    fn from_plain(name: String) -> Result<Self> {
        // No user can choose arrays, so they are not among the names.
        if name == Self::Arrays.name() { Ok(Self::Arrays) } else { Self::from_name(&name) }
    }
}

impl<T: Stored> Stored for Option<T> {
    type Plain = Option<T::Plain>;

    fn to_plain(&self) -> Self::Plain {
        self.as_ref().map(T::to_plain)
    }

    fn from_plain(plain: Self::Plain) -> Result<Self> {
        plain.map(T::from_plain).transpose()
    }
}

impl Stored for Vec<Pair> {
    type Plain = Vec<(Vertex, Vertex, f64)>;

    fn to_plain(&self) -> Self::Plain {
        self.iter().map(|pair| (pair.u, pair.v, pair.weight)).collect()
    }

    fn from_plain(plain: Self::Plain) -> Result<Self> {
        Ok(plain.into_iter().map(|(u, v, weight)| Pair::new(u, v, weight)).collect())
    }
}

impl Stored for Rules {
    type Plain = ([Vec<(Vertex, Vertex)>; 2], Vec<u32>, Vec<Vec<Vertex>>, [u32; 3]);

    fn to_plain(&self) -> Self::Plain {
        let Self { must_link, cannot_link, sources, all_distinct, limits } = self.clone();
        ([must_link, cannot_link], sources, all_distinct, [limits.max_size, limits.min_size, limits.max_clusters])
    }

    fn from_plain(([must_link, cannot_link], sources, all_distinct, limits): Self::Plain) -> Result<Self> {
        let [max_size, min_size, max_clusters] = limits;
        Ok(Self { must_link, cannot_link, sources, all_distinct, limits: Limits { max_size, min_size, max_clusters } })
    }
}

impl Stored for Quality {
    type Plain = (String, [f64; 3]);

    fn to_plain(&self) -> Self::Plain {
        (self.objective().name().into(), self.terms())
    }

    fn from_plain((objective, terms): Self::Plain) -> Result<Self> {
        Ok(Self::from_terms(objective.parse()?, terms))
    }
}
