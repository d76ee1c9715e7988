//! Graphs of other libraries, whose edges have attributes in place of columns.

use corrclust_io::{Error, Result, quote};

use crate::Options;

impl Options {
    /// The attribute that weighs the edges of a network, given each one's name and whether it holds numbers.
    ///
    /// As igraph and NetworkX have it, that is `weight`. Other numbers, such as a betweenness, are never taken for it.
    pub fn weight_attribute<'a>(&self, attributes: &'a [(String, bool)]) -> Result<Option<&'a str>> {
        let wanted = self.weight_column.as_deref().unwrap_or("weight");
        let candidates = attributes.iter().filter(|(name, _)| Some(name) != self.layer_column.as_ref());
        if let Some((name, _)) = candidates.clone().find(|(name, _)| name == wanted) {
            return Ok(Some(name));
        }
        let numeric: Vec<_> = candidates.filter(|(_, is_numeric)| *is_numeric).map(|(name, _)| &**name).collect();
        if numeric.is_empty() || self.unweighted {
            return Ok(None);
        }
        let others = numeric.iter().map(quote).collect::<Vec<_>>().join(", ");
        let error = Error::ambiguous(format_args!("the edges have no {}, but they have {others}", quote(wanted)));
        let offer = |error: Error, name: &str| {
            error.advise_values(format_args!("to weigh them by {}", quote(name)), [("weight_column", Some(name))])
        };
        Err(numeric.into_iter().fold(error, offer).advise("to weigh each as 1", "unweighted"))
    }
}
