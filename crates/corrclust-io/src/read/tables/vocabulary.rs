//! The whole names of columns that are known. All are in lower case, without spaces and punctuation, and a list is
//! parted by spaces.

use crate::Scale;

/// The two ids of a pair.
pub const ID_PAIRS: &str = "source/target src/dst src/tgt source/destination from/to fromnodeid/tonodeid left/right \
    query/target query/subject query/reference query/neighbor query/neighbour \
    qseqid/sseqid qaccver/saccver qacc/sacc queryaccver/subjectaccver u/v i/j";
/// As reclin2 and fastLink spell them, with their dots: the rows of one table, or of two.
pub const ROW_NUMBERS: &str = ".x/.y inds.a/inds.b";
/// The id of a record. Two of these, with the marks of [`SIDES`], are the ids of a pair.
pub const IDS: &str = "uniqueid id recordid recid nodeid";
/// The same, in a table that has none of those.
pub const OTHER_IDS: &str = "key node vertex record protein gene item";
/// What marks the two sides, before or after a shared stem.
pub const SIDES: &str =
    "l/r 1/2 a/b left/right x/y ltable/rtable first/second source/target src/dst from/to query/subject query/target";
pub const SOURCES: &str = "sourcedataset source dataset zsource";
/// What pandas and PyArrow call a row index that has no name.
pub const INDEXES: &str = "index unnamed0 unnamed1 indexlevel0 indexlevel1 indexlevel2";

/// The columns of weights, by what their numbers mean.
pub const WEIGHTS: &[(Scale, &str)] = &[
    (Scale::Linear, "weight score similarity sim sign rating value w bitscore bits pident fident"),
    (Scale::LogOdds, "matchweight"),
    (Scale::Probability, "matchprobability probability prob"),
    (Scale::Distance, "distance dist dissimilarity"),
    (Scale::EValue, "evalue expectedvalue"),
    (Scale::Boundary, "boundary"),
];
/// Those of them that only a search of sequences writes.
pub const HIT_SCORES: &str = "evalue expectedvalue bitscore pident fident";
/// A column that says of each pair whether it is the same.
pub const VERDICTS: &str = "match ismatch clericalmatchscore zismatch decision verdict same isduplicate";
pub const CLUSTERS: &str =
    "clusterid cluster zcluster entityid entity group groupid community modularityclass family component";

/// The twelve columns that BLAST, DIAMOND and MMseqs2 write by default, with no header.
pub const BLAST: &str = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore";
/// The five that `mash dist` writes.
pub const MASH: &str = "reference query distance p-value shared-hashes";
/// The four of SNAP's rated networks.
pub const SNAP: &str = "source target rating time";

/// A hunch: with one of these within its name, low may mean the same.
pub const MAY_BE_LOW: &str = "dist dissim diverg levenshtein hamming euclid manhattan mismatch snp rmsd diff error \
    rank evalue pval qval padj fdr boundary";
/// A hunch: a column of such a name may say when or where a pair was found, and weigh nothing.
pub const MAY_BE_REMARKS: &str = "time timestamp date day month year created createdat updated updatedat id pairid \
    edgeid pairno row key matchkey block layer type";
/// A hunch: with one of these within their name, two columns may hold the sources of the records.
pub const MAY_BE_SOURCES: &str = "source src dataset table tbl";

/// The words of a list.
pub fn each(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.split(' ')
}

/// The two halves of each word of a list.
pub fn each_two(list: &str) -> impl Iterator<Item = [&str; 2]> + Clone {
    each(list).filter_map(|two| two.split_once('/')).map(<[&str; 2]>::from)
}
