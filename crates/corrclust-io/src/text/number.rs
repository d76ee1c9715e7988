//! Numbers as programs and spreadsheets write them.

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
    number(text, Delimiter::Byte(b';')).is_ok()
}

/// A number with a decimal comma or a typographic minus.
#[cold]
fn local_number(text: &[u8], delimiter: Delimiter) -> Result<f64> {
    if text.is_empty() {
        bail!("the weight is missing");
    }
    let spelled = String::from_utf8_lossy(text).trim().replace('\u{2212}', "-");
    let Ok(value) = fast_float2::parse(spelled.replace(',', ".")) else {
        bail!("the weight {} is not a number", quote(text));
    };
    // Spreadsheets use semicolons where the comma is the decimal mark. Elsewhere 1,234 can be either.
    let may_group = |(whole, rest): (&str, &str)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && whole_number(rest.as_bytes()).is_some()
    };
    if delimiter != Delimiter::Byte(b';')
        && spelled.trim_start_matches(['-', '+']).split_once(',').is_some_and(may_group)
    {
        bail!("the comma in {} may mark decimals or thousands; write the number with a decimal point", quote(text));
    }
    Ok(value)
}
