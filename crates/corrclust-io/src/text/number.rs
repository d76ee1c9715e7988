//! Numbers as programs and spreadsheets write them.

use std::ops::RangeInclusive;

use super::Delimiter;
use crate::Result;
use crate::error::{bail, quote};

/// Up to 18 digits and nothing else.
#[inline]
pub(crate) fn whole_number(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 18 {
        return None;
    }
    text.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0')))
}

/// The value and the count of the digits among the first eight bytes, found without a branch for each.
#[inline(always)]
fn leading_digits(bytes: &[u8]) -> Option<(u32, usize)> {
    let digits = u64::from_le_bytes(*bytes.first_chunk()?) ^ 0x3030_3030_3030_3030;
    let others = (digits | digits.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
    let length = others.trailing_zeros() / 8;
    Some((eight_digits(digits.checked_shl(64 - 8 * length)?), length as usize))
}

/// The value of eight bytes that are each a digit's value. Neighbours combine into two, four and eight digits.
#[inline(always)]
fn eight_digits(ones: u64) -> u32 {
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// Parts a text into a stem and the number that its last digits spell: at most eight, with no leading zero.
#[inline(always)]
pub(crate) fn trailing_number(text: &[u8]) -> Option<(&[u8], u32)> {
    let last = match text.last_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => text.iter().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    };
    let digits = last ^ 0x3030_3030_3030_3030;
    let others = (digits | ((digits & 0x7f7f_7f7f_7f7f_7f7f) + 0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
    let ones = digits & u64::MAX.checked_shl(64 - others.leading_zeros() / 8 * 8)?;
    let length = 8 - (ones | 1 << 56).trailing_zeros() as usize / 8;
    Some((&text[..text.len() - length], eight_digits(ones)))
}

/// Up to eight digits with no leading zero, and what follows them. Declines near the end of the bytes.
#[inline(always)]
pub(super) fn leading_id(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (value, length) = leading_digits(bytes)?;
    (bytes[0] != b'0' || length == 1).then(|| (value, &bytes[length..]))
}

/// The number that some bytes start with, and its length.
#[inline(always)]
pub(super) fn leading_number(bytes: &[u8]) -> Option<(f64, usize)> {
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let signed = |value: f64| f64::from_bits(value.to_bits() | (sign as u64) << 63);
    let is_end = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_whitespace);
    if let Some((whole, length)) = leading_digits(&bytes[sign..]) {
        let point = sign + length;
        if is_end(point) {
            return Some((signed(whole.into()), point));
        }
        // Up to 15 digits and a power of ten are both exact, so their quotient is rounded rightly.
        if bytes.get(point) == Some(&b'.')
            && let Some((fraction, decimals)) = leading_digits(&bytes[point + 1..])
            && is_end(point + 1 + decimals)
            && length + decimals <= 15
        {
            let unit = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8][decimals];
            return Some((signed((f64::from(whole) * unit + f64::from(fraction)) / unit), point + 1 + decimals));
        }
    }
    fast_float2::parse_partial(bytes).ok()
}

/// The number of vertices that a header declares.
pub(crate) fn count(text: &[u8]) -> Result<u32> {
    const MOST: usize = corrclust::model::MAX_VERTICES;
    match whole_number(text) {
        Some(count) if count <= MOST as u64 => Ok(count as u32),
        _ => bail!("the number of vertices must be a whole number up to the limit of {MOST}, not {}", quote(text)),
    }
}

/// Any number, NaN and the infinities included.
#[inline]
pub(crate) fn number(text: &[u8], delimiter: Delimiter) -> Result<f64> {
    fast_float2::parse(text).or_else(|_| local_number(text, delimiter))
}

/// Whether a cell holds a number and not a name, though it may be one that [`number`] finds ambiguous.
pub(crate) fn is_number(text: &[u8]) -> bool {
    let has_digit = text.iter().any(u8::is_ascii_digit);
    fast_float2::parse::<f64, _>(text).is_ok() || has_digit && local_number(text, Delimiter::Byte(b';')).is_ok()
}

/// Whether a cell is one of the ways in which programs write a missing number.
#[inline]
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    matches!(
        cell,
        b"" | b"NA" | b"N/A" | b"n/a" | b"#N/A" | b"NaN" | b"nan" | b"NULL" | b"null" | b"None" | b"<NA>" | b"\\N"
    )
}

/// Whether a cell could be the seconds since 1970, from 1980 to 2100.
pub(crate) fn is_time(cell: &str) -> bool {
    cell.parse().is_ok_and(|seconds: f64| (3e8..4.1e9).contains(&seconds))
}

/// A number with a decimal comma, grouped digits or a typographic minus.
#[cold]
fn local_number(text: &[u8], delimiter: Delimiter) -> Result<f64> {
    if is_missing(text) {
        bail!("the weight is missing");
    }
    let spelled = String::from_utf8_lossy(text).trim().replace('\u{2212}', "-");
    let is_digits = |text: &str, lengths: RangeInclusive<usize>| {
        lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_grouped = |whole: &str, marks: &[char]| {
        whole.trim_start_matches(['-', '+']).split_once(marks).is_some_and(|(first, rest)| {
            is_digits(first, 1..=3) && !first.starts_with('0') && rest.split(marks).all(|group| is_digits(group, 3..=3))
        })
    };
    // Spreadsheets use semicolons where the comma is the decimal mark. Elsewhere 1,234 can be either.
    if delimiter != Delimiter::Byte(b';') && is_grouped(&spelled, &[',']) {
        bail!("the comma in {} may mark decimals or thousands; write the number with a decimal point", quote(text));
    }
    let (whole, fraction) = spelled.split_at(spelled.rfind([',', '.']).unwrap_or(spelled.len()));
    let marks = [if fraction.starts_with(',') { '.' } else { ',' }, ' ', '\u{a0}', '\u{202f}', '\''];
    let whole = if is_grouped(whole, &marks) { whole.replace(marks, "") } else { whole.into() };
    match fast_float2::parse(whole + &fraction.replace(',', ".")) {
        Ok(value) => Ok(value),
        Err(_) => bail!("the weight {} is not a number", quote(text)),
    }
}

/// What a word for "the same" or "different" says.
pub(crate) fn verdict(cell: &[u8]) -> Option<bool> {
    const SAME: &str =
        "true t yes y + match matched matches same duplicate dup link linked positive pos accept accepted";
    const DIFFERENT: &str = "false f no n - nonmatch nomatch notmatch notamatch mismatch unmatch unmatched different diff \
                             distinct nonduplicate notduplicate nonlink negative neg reject rejected";
    let letters: Vec<u8> = cell.iter().filter(|byte| !b" -_".contains(byte)).copied().collect();
    let word = if cell.len() == 1 { cell } else { &letters };
    let is_among = |words: &str| words.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(word));
    if is_among(SAME) { Some(true) } else { is_among(DIFFERENT).then_some(false) }
}

/// The digits of a percentage such as `98.5 %`.
pub(crate) fn percentage(cell: &[u8]) -> Option<&[u8]> {
    cell.strip_suffix(b"%").filter(|digits| is_number(digits.trim_ascii_end())).map(<[u8]>::trim_ascii_end)
}

#[test]
fn quick_numbers_are_those_of_the_library() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut digits = |most| (0..rng.usize(1..=most)).map(|_| rng.digit(10)).collect::<String>();
        let text = format!("-{}.{}", digits(9), digits(9));
        assert_eq!(leading_number(format!("{text}\n        ").as_bytes()), Some((text.parse().unwrap(), text.len())));
        let (stem, number) = trailing_number(text.as_bytes()).unwrap();
        assert_eq!(format!("{}{number}", str::from_utf8(stem).unwrap()), text);
    }
    assert_eq!((trailing_number(b"7a"), trailing_number("é00".as_bytes())), (None, Some(("é0".as_bytes(), 0))));
}
