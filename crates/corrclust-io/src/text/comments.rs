//! Comment lines.

/// Whether a line starts as comments do. So do some ids, such as `#7`.
#[inline]
pub(crate) fn has_comment_mark(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..])
}

/// Whether a line starts with a comment mark that is doubled or stands alone.
#[inline]
pub(crate) fn is_plain_comment(line: &[u8]) -> bool {
    match line {
        [b'#', b'#', ..] | [b'%', b'%', ..] => true,
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] => rest.first().is_none_or(u8::is_ascii_whitespace),
        _ => false,
    }
}
