//! Which columns of a table of pairs hold the ids, their sources and the weight.

use super::vocabulary::{HIT_SCORES, MAY_BE_LOW, MAY_BE_REMARKS, VERDICTS, each};
use super::{Content, Description, Notation, ids};
use crate::error::{bail, quote};
use crate::ids::{Collector, IdTypes, TWO_TABLES};
use crate::{Error, Format, Listing, ReadOptions, Result, Scale};

/// The columns of a table of pairs, numbered from 0.
#[derive(Clone, Debug)]
pub struct Columns {
    pub ids: [usize; 2],
    pub sources: Option<[usize; 2]>,
    /// Whether the two columns of ids are the sources [`TWO_TABLES`].
    pub two_tables: bool,
    pub weights: Option<Weights>,
    pub layer: Option<usize>,
}

/// The column of weights, and how to read it.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub column: usize,
    pub scale: Scale,
    pub notation: Notation,
}

impl Columns {
    /// Takes what the options choose, then what has a known name, then the only columns that are left.
    pub fn find(table: &Description, options: &ReadOptions) -> Result<Self> {
        Self::decide(table, options).map_err(|error| table.with_rows(error))
    }

    fn decide(table: &Description, options: &ReadOptions) -> Result<Self> {
        let names = &table.names;
        let chosen = options.weight_column.as_ref().map(|choice| names.chosen(choice)).transpose()?;
        let layer = options.layer_column.as_ref().map(|choice| names.chosen(choice)).transpose()?;
        let mut values = chosen.map_or_else(|| names.weights(), |one| vec![one]);
        values.extend(layer);
        let (ids, sources) = ids::find(table, &values, options)?;
        let mut columns = Self { ids, sources, two_tables: options.two_tables, weights: None, layer };
        let column = match chosen {
            None if !options.unweighted => {
                let unused = (0..names.given.len()).filter(|&column| columns.used().all(|used| used != column));
                weight_column(table, &unused.collect::<Vec<_>>(), options)?
            }
            chosen => chosen,
        };
        if let Some(column) = column {
            let (scale, notation) = (scale(table, column, options)?, table.content(column).notation());
            columns.weights = Some(Weights { column, scale, notation });
        }
        if columns.two_tables && sources.is_some() {
            return Err(Error::in_option("two_tables", "is for tables that have no columns of sources"));
        }
        if let Some(twice) = columns.used().find(|&one| columns.used().filter(|&other| other == one).count() > 1) {
            bail!("the column {} is chosen for two things", quote(&names.given[twice]));
        }
        Ok(columns)
    }

    /// The ids, then the sources, the weight and the layer.
    pub fn used(&self) -> impl Iterator<Item = usize> + use<> {
        self.ids
            .into_iter()
            .chain(self.sources.into_iter().flatten())
            .chain(self.weights.map(|weights| weights.column))
            .chain(self.layer)
    }

    /// The source of the first or second records, if it is not in a column.
    #[inline]
    pub fn fixed_source(&self, side: usize) -> Option<&'static [u8]> {
        self.two_tables.then(|| TWO_TABLES[side].as_bytes())
    }

    /// The listing of the pairs that were read from these columns.
    pub fn listing(
        &self,
        format: Format,
        table: &Description,
        pairs: Collector,
        mut types: IdTypes,
    ) -> Result<Listing> {
        let names = &table.names;
        let stem = |columns| names.twins().into_iter().find(|twins| Some(twins.columns) == columns);
        types.columns = [Some(self.ids), self.sources].map(|two| Some(stem(two)?.stem).filter(|stem| !stem.is_empty()));
        let types = if self.two_tables { types.of_two_tables() } else { types };
        let mut listing = Listing::new(format, pairs, types, self.weights.map(|weights| weights.scale))?;
        listing.columns = self.used().map(|column| names.given[column].clone()).collect();
        listing.hints_at_two_tables = names.are_of_two_kinds(self.ids);
        let calls_directed = |column| (table.sample)(column).iter().any(|cell| cell.eq_ignore_ascii_case("directed"));
        listing.hints_at_directions = names.position("type").is_some_and(calls_directed);
        listing.is_read_by_place = matches!(format, Format::Table | Format::Parquet)
            && self.used().eq(0..3)
            && self.weights.is_some()
            && names.weights().is_empty()
            && !names.name_pairs()
            && !listing.hints_at_two_tables;
        listing.has_percentages = self.weights.is_some_and(|weights| weights.notation == Notation::Percentage);
        listing.has_verdicts =
            self.weights.is_some_and(|it| names.is(it.column, VERDICTS) || names.is(it.column, "label"));
        // Splink's deterministic links are certain, and say nothing against the pairs that they leave out.
        if self.weights.is_none() && names.position("matchweight").is_none() && !ids::splink_twins(table).is_empty() {
            listing.unlisted = Some(0.0);
        }
        listing.are_hits = format == Format::Blast || !names.among(HIT_SCORES).is_empty();
        Ok(listing)
    }
}

/// `None` only if no column is left that could be evidence.
fn weight_column(table: &Description, unused: &[usize], options: &ReadOptions) -> Result<Option<usize>> {
    let names = &table.names;
    let mut named: Vec<_> = unused.iter().copied().filter(|&column| names.scale_of(column).is_some()).collect();
    let wanted = options.scale.or((options.format == Some(Format::Blast)).then_some(Scale::EValue));
    if let [only] = named.iter().filter(|&&column| names.scale_of(column) == wanted).collect::<Vec<_>>()[..] {
        return Ok(Some(*only));
    }
    // Splink's two scores say the same, and the log-odds say it to more digits.
    if names.position("matchweight").is_some() {
        named.retain(|&column| !names.is(column, "matchprobability"));
    }
    // Splink's `name_l` and `name_r` describe the two records, and its `match_key` the rule that paired them.
    let is_splink = !ids::splink_twins(table).is_empty();
    let twins = names.twins().into_iter().filter(|twins| twins.mark == "l").flat_map(|twins| twins.columns);
    let described: Vec<_> = twins.collect();
    let is_evidence = |column: &usize| match described.contains(column) {
        true => !is_splink && named.is_empty() && table.content(*column) == Content::Fractions,
        false => !(table.index.contains(column) || is_splink && names.is(*column, "matchkey")),
    };
    let others: Vec<_> = unused.iter().copied().filter(is_evidence).collect();
    let may_be_remark = |column: usize| names.is(column, MAY_BE_REMARKS) || table.holds_times(column);
    let cause = match (&named[..], &others[..]) {
        ([], []) => return Ok(None),
        _ if options.format == Some(Format::Blast) && options.scale.is_none() => {
            "these hits have no column of e-values".into()
        }
        (&[only], _) => return Ok(Some(only)),
        ([], &[only]) if table.content(only) == Content::Text => format!(
            "{} may say which pairs are the same, but holds neither numbers nor words such as \"yes\" and \"no\"",
            table.show(only)
        ),
        ([], &[only]) if may_be_remark(only) => format!("{} may hold no weights", table.show(only)),
        ([], &[only]) => return Ok(Some(only)),
        _ => "it is not certain which column holds the weights".into(),
    };
    let candidates = others.into_iter().filter(|&column| table.content(column).can_weigh() && table.is_filled(column));
    let error = candidates.fold(Error::ambiguous(cause), |error, column| {
        error.advise_values(
            format_args!("for {}", table.show(column)),
            [("weight_column", Some(&*names.choice(column)))],
        )
    });
    Err(error.advise("if every row is a pair that is the same", "unweighted"))
}

fn scale(table: &Description, column: usize, options: &ReadOptions) -> Result<Scale> {
    let name = &table.names.plain[column];
    let may_be_low = each(MAY_BE_LOW).any(|part| name.contains(part)) || table.names.is(column, "d e p q");
    match options.scale.or(table.names.scale_of(column)) {
        Some(scale) => Ok(scale),
        None if may_be_low && table.content(column) != Content::Verdicts => {
            let values: Vec<f64> = (table.sample)(column).iter().filter_map(|cell| cell.parse().ok()).collect();
            let range = [values.iter().copied().fold(0.0, f64::min), values.iter().copied().fold(0.0, f64::max)];
            let error = Error::ambiguous(format_args!("in {}, low may mean \"the same\"", table.show(column)));
            let error = crate::checks::ask_scale(error, range[0], options);
            let may_be_boundary = name.contains("boundary") && range[1] <= 1.0;
            Err(if may_be_boundary {
                error.advise("if they are probabilities of a boundary", "scale=boundary")
            } else {
                error
            })
        }
        None => Ok(Scale::Linear),
    }
}
