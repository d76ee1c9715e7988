//! The hard rules that the options name, and why they contradict each other if they do.

use corrclust::{Pair, Problem, Rules, Vertex};
use corrclust_io::{Error, Ids, Listing, Records, Result, quote, read_groups, read_links};
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::labels::{Label, Labels};
use crate::later::{Digest, EarlierTables, Frozen, Previous};
use crate::{Options, limits};

/// How many steps of a contradiction, or sources of an input, a message lists.
const MOST_LISTED: usize = 12;

/// The tables that may bring records of their own, read before the vertices are final.
pub(crate) struct RuleTables {
    all_same: Records,
    all_distinct: Records,
    pub earlier: EarlierTables,
}

/// Everything that binds the clusters.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Binding {
    #[serde(with = "crate::stored")]
    rules: Rules,
    pub labels: Labels,
    pub previous: Option<Previous>,
    pub frozen: Option<Frozen>,
    /// The digest of the whole job, if this is a part of one.
    pub whole: Option<Digest>,
    pub has_opaque_names: bool,
    pub counts: RuleCounts,
}

/// How many rules of each kind were given.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RuleCounts {
    pub must_link: usize,
    pub cannot_link: usize,
    pub all_same: usize,
    pub all_distinct: usize,
    pub one_per_source: bool,
    pub distinct_sources: Vec<String>,
    pub has_labels: bool,
    pub is_frozen: bool,
}

impl RuleTables {
    /// Reads the tables, and makes vertices of the records that their rules bind.
    pub fn read(listing: &mut Listing, options: &Options) -> Result<Self> {
        let read = |table: &Option<_>| table.as_ref().map(|table| read_groups(table, &listing.ids)).transpose();
        let (all_same, all_distinct) =
            (read(&options.all_same)?.unwrap_or_default(), read(&options.all_distinct)?.unwrap_or_default());
        let earlier = EarlierTables::read(listing, options)?;
        [&all_same, &all_distinct].into_iter().try_for_each(|records| listing.add_records(records))?;
        Ok(Self { all_same, all_distinct, earlier })
    }

    /// Adds the rules of the options to those that the input itself states. [`Binding::settle`] completes them.
    pub fn bind(self, mut rules: Rules, ids: &Ids, options: &Options) -> Result<Binding> {
        let deleted: HashSet<_> = self.earlier.deleted().collect();
        let links = |table, same| read_links(table, ids)?.all_of_one_kind(ids, same, |name| deleted.contains(name));
        if let Some(table) = &options.must_link {
            rules.must_link.extend(links(table, true)?);
        }
        if let Some(table) = &options.cannot_link {
            rules.cannot_link.extend(links(table, false)?);
        }
        drop(deleted);
        rules.sources = sources(ids, options)?;
        let same = sets(&self.all_same, ids);
        (rules.all_distinct, rules.limits) = (sets(&self.all_distinct, ids), limits::of(options));
        let counts = RuleCounts {
            must_link: rules.must_link.len(),
            cannot_link: rules.cannot_link.len(),
            all_same: same.len(),
            all_distinct: rules.all_distinct.len(),
            one_per_source: options.one_per_source,
            distinct_sources: options.distinct_source.clone(),
            has_labels: !options.labels.is_empty(),
            is_frozen: options.freeze,
        };
        rules.must_link.extend(same.iter().flat_map(|set| set[1..].iter().map(|&v| (set[0], v))));

        let labels = Labels::read(&options.labels, ids)?;
        let (previous, frozen) = self.earlier.bind(ids, options)?;
        let has_opaque_names = options.opaque_names;
        Ok(Binding { rules, labels, previous, frozen, whole: None, has_opaque_names, counts })
    }
}

/// The sets of two or more records that have one value in a table. A record may be in several.
fn sets(records: &Records, ids: &Ids) -> Vec<Vec<Vertex>> {
    let mut by_value = HashMap::<&str, Vec<Vertex>>::new();
    for (name, value) in records.iter().filter(|(_, value)| !value.is_empty()) {
        by_value.entry(value).or_default().extend(ids.find(name));
    }
    let mut sets: Vec<_> = by_value.into_values().collect();
    for set in &mut sets {
        set.sort_unstable();
        set.dedup();
    }
    sets.retain(|set| set.len() > 1);
    sets.sort_unstable();
    sets
}

/// A number for each record whose source is free of duplicates.
fn sources(ids: &Ids, options: &Options) -> Result<Vec<u32>> {
    let named = &options.distinct_source;
    if !options.one_per_source && named.is_empty() {
        return Ok(Vec::new());
    }
    if !ids.has_sources() {
        let option = if options.one_per_source { "one_per_source" } else { "distinct_source" };
        return Err(Error::in_option(option, "needs each record's source")
            .advise("if two columns hold them", "source_columns")
            .advise("if each column of ids is one source", "two_tables"));
    }
    let (mut numbers, mut unused) = (HashMap::new(), 0..);
    let number = |v: Vertex| {
        *numbers.entry(ids.source(v).unwrap_or_default()).or_insert_with_key(|source| {
            let is_distinct = options.one_per_source || named.iter().any(|name| name == source);
            if is_distinct { unused.next() } else { None }.unwrap_or(Rules::NO_SOURCE)
        })
    };
    let sources = (0..ids.len() as Vertex).map(number).collect();
    if let Some(unknown) = named.iter().find(|name| !numbers.contains_key(name.as_str())) {
        let mut known: Vec<_> = numbers.keys().map(|source| quote(&**source)).collect();
        known.sort_unstable();
        known.truncate(MOST_LISTED);
        let cause = format_args!("names {}, but the sources are {}", quote(unknown), known.join(", "));
        return Err(Error::in_option("distinct_source", cause));
    }
    Ok(sources)
}

impl Binding {
    /// The sources that are free of duplicates, as [`Rules::sources`] has them.
    pub fn sources(&self) -> &[u32] {
        &self.rules.sources
    }

    /// The earlier clusters, if they are frozen.
    pub fn frozen(&self) -> Option<&Frozen> {
        self.frozen.as_ref()
    }

    /// Makes rules of the labels and of the frozen clusters, which give way to them. `weigh` gives the plain weights of
    /// some of the `pairs`. Returns a note if the scores could not tell how to split a cluster.
    pub fn settle(
        &mut self,
        ids: &Ids,
        pairs: &[Pair],
        weigh: impl FnOnce(Vec<Pair>) -> Vec<Pair>,
    ) -> Result<Option<String>> {
        let is_revised = self.frozen.is_some() && !self.labels.answers.is_empty();
        if is_revised {
            // Only labels outrank the frozen clusters, so any other contradiction must show before those do.
            let mut rules = self.rules.clone();
            let heads = self.frozen.as_ref().map(|frozen| frozen.hold_together(&mut rules.must_link));
            rules.all_distinct.extend(heads);
            let checked = Problem::builder(ids.len(), Vec::new()).build()?.with_rules(rules);
            if let Err(corrclust::Error::Contradiction { chain, same_source }) = checked {
                return Err(self.contradiction(&chain, same_source, ids));
            }
        }
        let rules = &mut self.rules;
        for &Label { records, is_match } in &self.labels.answers {
            if is_match { &mut rules.must_link } else { &mut rules.cannot_link }.push(records);
        }
        let Some(frozen) = &mut self.frozen else { return Ok(None) };
        let labelled = self.labels.answers.iter().flat_map(|label| <[_; 2]>::from(label.records));
        let undecided = if is_revised { frozen.revise(rules, labelled, pairs, weigh) } else { 0 };
        let heads = frozen.hold_together(&mut rules.must_link);
        rules.all_distinct.push(heads);
        Ok((undecided > 0).then(|| {
            format!(
                "labels split frozen clusters, and no pair says where {undecided} of their other records belong; those \
                 stay with one part, unless the input is given the pairs of those clusters"
            )
        }))
    }

    /// Gives a problem its rules.
    pub fn impose(&self, problem: Problem, ids: &Ids) -> Result<Problem> {
        if self.rules.is_empty() {
            return Ok(problem);
        }
        problem.with_rules(self.rules.clone()).map_err(|error| match error {
            corrclust::Error::Contradiction { chain, same_source } => self.contradiction(&chain, same_source, ids),
            corrclust::Error::Disconnected(u, v) => Error::new(format_args!(
                "rules join {} and {}, but with lifted pairs, main pairs must connect the records that rules join",
                quote(&*ids.name(u)),
                quote(&*ids.name(v))
            )),
            corrclust::Error::Infeasible(cause) => limits::refusal(cause, ids),
            other => other.into(),
        })
    }

    /// Shows a contradiction with the user's ids, and says where its steps come from.
    fn contradiction(&self, chain: &[Vertex], same_source: bool, ids: &Ids) -> Error {
        let name = |v: Vertex| quote(&*ids.name(v));
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        let in_one_set = |set: &Vec<Vertex>| set.contains(&first) && set.contains(&last);
        // Once labels have revised the frozen clusters, those cause no contradiction.
        let is_frozen = |v: Vertex| self.frozen().is_some_and(|frozen| frozen.has(v) && frozen.revised == 0);
        let earlier = |v: Vertex| self.previous.as_ref().filter(|_| is_frozen(v))?.name_of(v).map(quote);
        let clash = match (earlier(first), earlier(last)) {
            (Some(one), Some(other)) if one != other => format!("are in the frozen clusters {one} and {other}"),
            _ if self.rules.all_distinct.iter().any(in_one_set) => {
                "are in a group whose records are all distinct".into()
            }
            _ if same_source => "come from one source".into(),
            _ => "are a cannot-link pair".into(),
        };
        let joined = chain.iter().map(|&v| name(v)).collect::<Vec<_>>().join(" = ");
        let mut text = match chain.len() {
            1 => format!("the rules contradict each other: {joined} cannot link to itself"),
            _ => format!(
                "the rules contradict each other: must-links join {joined}, but {} and {} {clash}",
                name(first),
                name(last)
            ),
        };
        let steps = chain.windows(2).map(|step| (step[0], step[1], true)).take(MOST_LISTED);
        for (u, v, is_match) in steps.chain([(first, last, false)]) {
            let labelled = self.labels.origin(Label { records: (u.min(v), u.max(v)), is_match }, ids);
            let frozen = earlier(u).filter(|name| is_match && earlier(v).as_ref() == Some(name));
            if let Some(origin) = labelled.or(frozen.map(|name| format!("both are in the frozen cluster {name}"))) {
                text += &format!("\n  {} {} {}: {origin}", name(u), if is_match { "=" } else { "≠" }, name(v));
            }
        }
        Error::new(text)
    }
}
