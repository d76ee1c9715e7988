//! The hits of a sequence search. It has compared all pairs, so a pair that it does not report is evidence too.

use corrclust::{Pair, Repeats};
use corrclust_io::{Error, Format, Listing, Result, Scale};

use crate::Options;

/// Fewer targets for each query are a graph of nearest neighbours, or chance.
const LEAST_CUT: usize = 5;
/// Fewer than one in this many are exceptions: hits at the search's own cut-off that lack their reverse, or queries
/// that had a second search.
const RARE: usize = 10;

/// Whether these pairs are to be weighed as hits, which earlier releases did not do.
pub(crate) fn are_hits(listing: &Listing, options: &Options) -> bool {
    (listing.are_hits || options.format == Some(Format::Blast) || listing.scale == Some(Scale::EValue))
        && !crate::maths::is_as_released()
}

/// How the input wants repeated pairs combined. A search reports a pair once for each stretch that aligns, and the
/// best of those speaks for it.
pub(crate) fn repeats(listing: &Listing, options: &Options) -> Option<Repeats> {
    listing.repeats.or((listing.are_hits || are_hits(listing, options)).then_some(Repeats::Max))
}

/// Refuses weighed hits of which each query kept only its best few, since those that are missing may be good ones.
///
/// Such a cut leaves more queries with some number of targets than that number, and hardly any with more. They often
/// fail to list each other in return.
pub(crate) fn check_complete(hits: &[Pair], sequences: usize) -> Result<()> {
    let mut listed: Vec<_> = hits.iter().map(|hit| (hit.u, hit.v)).collect();
    listed.sort_unstable();
    listed.dedup();
    let mut targets = vec![0; sequences];
    listed.iter().for_each(|&(query, _)| targets[query as usize] += 1);
    let mut queries_with = vec![0; targets.iter().max().map_or(0, |most| most + 1)];
    targets.iter().for_each(|&count| queries_with[count] += 1);
    let cut = (LEAST_CUT..queries_with.len()).rev().find(|&count| queries_with[count] > count);
    let Some(most) = cut.filter(|&cut| RARE * queries_with[cut + 1..].iter().sum::<usize>() < queries_with[cut]) else {
        return Ok(());
    };
    let is_full = |sequence: u32| targets[sequence as usize] == most;
    let among_full =
        || hits.iter().filter(|hit| hit.weight > 0.0 && hit.u != hit.v && is_full(hit.u) && is_full(hit.v));
    let (all, one_way) =
        (among_full().count(), among_full().filter(|hit| listed.binary_search(&(hit.v, hit.u)).is_err()).count());
    // If no hit is returned, the file has only one direction of each.
    if one_way == all || RARE * one_way < all {
        return Ok(());
    }
    let cause = format_args!(
        "the search seems to have kept only the best {most} hits of each query, so a larger family would fall apart; \
         search again with no such limit, as with DIAMOND's -k 0"
    );
    Err(Error::ambiguous(cause)
        .advise("to let a missing hit count a little against a family", "unlisted=-1")
        .advise("to let it count for nothing", "unlisted=0"))
}
