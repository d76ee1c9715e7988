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
    // Right-aligned, neighbours combine into two, four and eight digits.
    let ones = digits.checked_shl(64 - 8 * length)?;
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, length as usize))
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
    match leading_digits(&bytes[sign..]) {
        Some((value, length)) if bytes.get(sign + length).is_some_and(u8::is_ascii_whitespace) => {
            Some((f64::from_bits(f64::from(value).to_bits() | (sign as u64) << 63), sign + length))
        }
        _ => fast_float2::parse_partial(bytes).ok(),
    }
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
    matches!(cell, b"" | b"NA" | b"N/A" | b"n/a" | b"#N/A" | b"NaN" | b"nan" | b"NULL" | b"null")
}

/// A number with a decimal comma, grouped digits or a typographic minus.
#[cold]
fn local_number(text: &[u8], delimiter: Delimiter) -> Result<f64> {
    if text.is_empty() {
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
