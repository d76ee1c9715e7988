//! Keeping text as it is on a trip through a spreadsheet.

use std::borrow::Cow;

use crate::spreadsheet_text;

/// A spreadsheet rounds a number of more digits.
const MOST_DIGITS: usize = 15;

/// Puts an apostrophe before a text that a spreadsheet would run as a formula, or would save as another value:
/// `007`, `1e5`, `1.10`, `3-4`, `SEPT2`, `50%`, `1 PM`, `true`. [`unguarded_cell`] undoes it.
pub fn guarded_cell(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that [`guarded_cell`] was given.
pub fn unguarded_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// A text that looks guarded already is guarded again, so that no two texts give one cell.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_altered =
        |number: f64| number.to_string() != text || text.bytes().filter(u8::is_ascii_digit).count() > MOST_DIGITS;
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_flag = ["true", "false"].iter().any(|flag| text.trim().eq_ignore_ascii_case(flag));
    spreadsheet_text(text) != text
        || is_flag
        || has_digit && text.parse().map_or_else(|_| is_like_a_value(text), is_altered)
}

/// Whether all words among the digits and marks are those of dates, times or exponents.
fn is_like_a_value(text: &str) -> bool {
    const NAMES: &str = "january february march april may june july august september october november december \
                         monday tuesday wednesday thursday friday saturday sunday";
    let (text, is_mark) = (text.to_ascii_lowercase(), |c: char| !c.is_alphabetic());
    let is_known = |word: &str| {
        let is_name = word.len() >= 3 && NAMES.split(' ').any(|name| name.starts_with(word));
        is_name || text.starts_with(is_mark) && matches!(word, "am" | "pm" | "a" | "p" | "e" | "t" | "z")
    };
    text.split(is_mark).filter(|word| !word.is_empty()).all(is_known)
}

#[test]
fn a_guarded_cell_reads_back_and_plain_ids_stay_plain() {
    for text in [
        "=1+1",
        "@x",
        "-x",
        "007",
        "1e5",
        "1.10",
        "+5",
        "1234567890123456",
        "'=x",
        "''007",
        "3-4",
        "1/2",
        "SEPT2",
        "true",
        "50%",
        "1 PM",
        "$5",
        "(5)",
        "2024-01-31T10:00",
    ] {
        assert_eq!((&*guarded_cell(text), unguarded_cell(&guarded_cell(text))), (&*format!("'{text}"), text));
    }
    for text in ["", "7", "-7", "1.5", "crm/007", "'t Hooft", "nan", "r1", "may", "mark2"] {
        assert_eq!((&*guarded_cell(text), unguarded_cell(text)), (text, text));
    }
}
