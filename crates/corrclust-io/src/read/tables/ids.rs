//! Which columns of a table of pairs hold the ids, and which their sources.

use hashbrown::HashSet;

use super::names::Twins;
use super::vocabulary::{IDS, MAY_BE_SOURCES, SOURCES, each};
use super::{Content, Description};
use crate::error::bail;
use crate::{Error, ReadOptions, Result};

type Two = [usize; 2];

/// The ids and the sources. `values` are the columns that are known to hold something else.
pub fn find(table: &Description, values: &[usize], options: &ReadOptions) -> Result<(Two, Option<Two>)> {
    let names = &table.names;
    let both = |choice: &Option<[String; 2]>| -> Result<_> {
        choice.as_ref().map(|[left, right]| Ok([names.chosen(left)?, names.chosen(right)?])).transpose()
    };
    let (chosen_ids, chosen_sources) = (both(&options.id_columns)?, both(&options.source_columns)?);
    let splink = splink_twins(table);
    if chosen_sources.is_none()
        && let Some(found) = of_splink(table, &splink, chosen_ids)?
    {
        return Ok(found);
    }
    let sources = chosen_sources.or_else(|| names.sides(SOURCES).into_iter().find(|&two| Some(two) != chosen_ids));
    let after_sources = splink.iter().map(|twins| twins.columns).find(|&two| Some(two) != sources);
    if let Some(ids) = chosen_ids.or(after_sources) {
        return Ok((ids, sources));
    }
    let mut free = table.columns();
    free.retain(|column| !sources.iter().flatten().chain(values).any(|used| used == column));
    let ids = match (&names.id_pairs()[..], &table.index[..]) {
        (&[only], _) => Some(only),
        ([], &[left, right]) => Some([left, right]),
        ([], _) if free.len() < 2 => bail!("a pair needs two ids, but there are too few columns for them"),
        ([], _) => by_place(table, &free, values.is_empty()),
        _ => None,
    };
    let Some(ids) = ids.filter(|&ids| free.len() < 4 || !has_few_values(table, ids) || names.sides(IDS) == [ids])
    else {
        let error = Error::ambiguous("it is not certain which two columns hold the ids");
        return Err(table.id_candidates(&free).into_iter().fold(error, |error, two| {
            let (shown, choice) = (table.show_all(&two), table.choose(&two));
            let error = error.advise_values(format_args!("for {shown}"), [("id_columns", Some(&*choice))]);
            if sources.is_some() || options.two_tables || options.directed || !names.are_of_two_kinds(two) {
                return error;
            }
            let both = [("id_columns", Some(&*choice)), ("two_tables", None)];
            error.advise_values(format_args!("if {shown} count the records of two tables"), both)
        }));
    };
    if sources.is_none() && !options.two_tables {
        check_no_sources(table, ids)?;
    }
    Ok((ids, sources))
}

/// The first two columns, if no others could be the ids.
fn by_place(table: &Description, free: &[usize], lacks_weight: bool) -> Option<Two> {
    let (&first_two, rest) = free.split_first_chunk::<2>()?;
    let (twins, contents) = (table.names.twins(), first_two.map(|column| table.content(column)));
    let can_be_ids = |two: &Two| two.iter().all(|&column| free.contains(&column) && table.content(column).can_name());
    let mut twins = twins.iter().filter(|twins| can_be_ids(&twins.columns));
    if twins.clone().filter(|twins| twins.is_id).map(|twins| twins.columns).eq([first_two]) {
        return Some(first_two);
    }
    let others: Vec<_> = rest.iter().map(|&column| table.content(column)).collect();
    let are_needed = match others[..] {
        [] => true,
        // `1 pp 2` is a line of SIF, and an index may be an id or not.
        [Content::WholeNumbers] if contents == [Content::WholeNumbers, Content::Text] || table.index.len() == 1 => {
            false
        }
        [third] => lacks_weight && third != Content::Text,
        _ => false,
    };
    let are_only_texts = contents == [Content::Text; 2] && !others.contains(&Content::Text);
    let is_certain = are_needed || are_only_texts || !others.iter().any(|other| other.can_name());
    let has_scores = contents.iter().any(|content| matches!(content, Content::Fractions | Content::Percentages));
    (is_certain && !has_scores && twins.all(|twins| twins.columns == first_two)).then_some(first_two)
}

/// A hunch that two columns hold sources or kinds, and not ids.
fn has_few_values(table: &Description, two: Two) -> bool {
    let values = two.map(table.sample).concat();
    values.len() >= 16 && values.iter().collect::<HashSet<_>>().len() <= 3
}

/// Without their sources, records of different tables that share an id would become one.
fn check_no_sources(table: &Description, ids: Two) -> Result<()> {
    let may_be_sources = |twins: &Twins| {
        let is_named_so = each(MAY_BE_SOURCES).any(|part| twins.stem.contains(part));
        twins.columns != ids && (is_named_so || twins.columns[0] < ids[0] && has_few_values(table, twins.columns))
    };
    let error = match (table.names.twins().into_iter().find(may_be_sources), table.names.among(LONE_SOURCES).first()) {
        (Some(Twins { columns, .. }), _) => {
            Error::ambiguous(format_args!("{} may say which source each id is of", table.show_all(&columns)))
                .advise_values("if ids repeat between sources", [("source_columns", Some(&*table.choose(&columns)))])
        }
        (None, Some(&lone)) => Error::ambiguous(format_args!("only one side has a source, {}", table.show(lone))),
        (None, None) => return Ok(()),
    };
    Err(error.advise_values("if an id alone names a record", [("id_columns", Some(&*table.choose(&ids)))]))
}

const LONE_SOURCES: &str = "sourcedatasetl sourcedatasetr";

/// The twins that a table of Splink's starts with; none for any other table.
///
/// Users may rename its sources and ids, but it always writes them first: after its two scores, or at the very start
/// from `deterministic_link`. The compared columns follow in the same form.
pub fn splink_twins(table: &Description) -> Vec<Twins> {
    let names = &table.names;
    let start = match (names.position("matchweight"), names.position("matchprobability"), names.position("matchkey")) {
        (Some(weight), Some(probability), _) if probability == weight + 1 => probability + 1,
        (None, None, Some(_)) => table.columns().first().copied().unwrap_or(0),
        _ => return Vec::new(),
    };
    let twins = names.twins().into_iter().filter(|twins| twins.columns[0] >= start).zip((start..).step_by(2));
    let leading = twins.take_while(|(twins, left)| twins.mark == "l" && twins.columns == [*left, left + 1]);
    leading.map(|(twins, _)| twins).collect()
}

/// The first twins are the ids, or they are the sources and the second are.
fn of_splink(table: &Description, leading: &[Twins], chosen_ids: Option<Two>) -> Result<Option<(Two, Option<Two>)>> {
    let Some(first) = leading.first() else { return Ok(None) };
    let Some(second) = leading.get(1) else { return Ok(Some((chosen_ids.unwrap_or(first.columns), None))) };
    let is = |list| each(list).any(|name| name == first.stem);
    // No record is paired with itself, and no pair comes twice.
    let [left, right] = first.columns.map(table.sample);
    let repeats = left.iter().zip(&right).filter(|(l, r)| l != r).collect::<HashSet<_>>().len() < left.len();
    let is_compared = table.names.position(&format!("gamma{}", second.stem)).is_some();
    let has_sources = match chosen_ids {
        Some(ids) => ids != first.columns && (is(SOURCES) || ids == second.columns && !first.is_id),
        None if is(SOURCES) || is(IDS) || is_compared => is(SOURCES),
        None if first.is_id != repeats => repeats,
        None if !first.is_id && each(IDS).any(|name| name == second.stem) => true,
        None => {
            let (cause, [first, second]) =
                (table.show_all(&first.columns), [first, second].map(|twins| table.choose(&twins.columns)));
            return Err(Error::ambiguous(format_args!("{cause} can hold ids or their sources"))
                .advise_values("for ids", [("id_columns", Some(&*first))])
                .advise_values("for sources", [("source_columns", Some(&*first)), ("id_columns", Some(&*second))]));
        }
    };
    let ids = if has_sources { second } else { first };
    Ok(Some((chosen_ids.unwrap_or(ids.columns), has_sources.then_some(first.columns))))
}
