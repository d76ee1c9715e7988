//! KONECT's networks: `% STRUCTURE WEIGHTS`, perhaps `% EDGES LEFT RIGHT`, then `u v [weight [time]]` from 1.

use corrclust::Repeats;

use super::sparse::ids_of;
use crate::error::{bail, quote};
use crate::read::Listing;
use crate::read::detect::Preamble;
use crate::text::count;
use crate::{Error, ReadOptions, Result};

/// What the first two lines say.
pub struct Konect {
    is_bipartite: bool,
    is_directed: bool,
    /// What the first line calls the weights.
    weights: String,
    /// The numbers of left and right vertices.
    counts: Option<[u32; 2]>,
}

impl Konect {
    pub fn new(preamble: &Preamble, options: &ReadOptions) -> Result<Self> {
        let ["%", structure @ ("sym" | "asym" | "bip"), weights] =
            preamble.first.split_whitespace().collect::<Vec<_>>()[..]
        else {
            bail!("expected \"% sym signed\" or the like as the first line, found {}", quote(&preamble.first));
        };
        if weights == "dynamic" {
            bail!("this network is dynamic: its 1 and -1 add and remove edges, and are no weights");
        }
        if structure == "sym" && options.directed {
            return Err(Error::in_option("directed", "does not go with a network whose first line says \"sym\""));
        }
        let counts = match preamble.second.split_whitespace().collect::<Vec<_>>()[..] {
            ["%", _, left, right] => {
                count(left.as_bytes()).ok().zip(count(right.as_bytes()).ok()).map(<[u32; 2]>::from)
            }
            _ => None,
        };
        Ok(Self {
            is_bipartite: structure == "bip",
            is_directed: structure == "asym" && options.network,
            weights: weights.into(),
            counts,
        })
    }

    /// The options that read rows of this width as the first line says.
    pub fn options(&self, width: usize, given: &ReadOptions) -> ReadOptions {
        let mut options = ReadOptions { header: Some(false), ..given.clone() };
        options.two_tables |= self.is_bipartite;
        if !given.picks_columns() {
            options.unweighted = self.weights == "unweighted" || width < 3;
            options.weight_column = (!options.unweighted).then(|| "3".into());
        }
        options.id_columns.get_or_insert(["1".into(), "2".into()]);
        options
    }

    pub fn finish(&self, listing: &mut Listing) -> Result<()> {
        (listing.bipartite, listing.is_directed) = (self.is_bipartite, self.is_directed);
        listing.has_ratings = matches!(&*self.weights, "weighted" | "multiweighted");
        listing.repeats = (self.weights == "positive" || self.weights.starts_with("multi")).then_some(Repeats::Sum);
        listing.unlisted = (self.weights == "positive").then_some(-1.0);
        let Some(counts) = self.counts else { return Ok(()) };
        let counted = ids_of(counts.map(|count| count as usize), 1, listing.ids.has_sources())?;
        if counted.len() > listing.ids.len() {
            listing.unite(&mut Listing::of_vertices(listing.format, counted, Vec::new(), None))?;
        }
        Ok(())
    }
}
