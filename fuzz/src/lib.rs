//! What the fuzz targets share.

use std::path::Path;

/// Calls `read` with a temporary file that holds these bytes.
pub fn with_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let path = std::env::temp_dir().join(format!("corrclust-fuzz-{}", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    let result = read(&path);
    std::fs::remove_file(path).unwrap();
    result
}

/// A header may rightly declare millions of isolated vertices, which would only slow the search.
pub fn has_large_count(text: &[u8]) -> bool {
    let numbers = text.split(|&byte| !byte.is_ascii_digit() && byte != 0);
    let digits = |number: &[u8]| number.iter().filter(|&&byte| byte != 0).skip_while(|&&byte| byte == b'0').count();
    numbers.map(digits).any(|count| (5..=9).contains(&count))
}
