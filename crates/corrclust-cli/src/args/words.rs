//! The command line, as the report repeats it.

use std::ffi::OsString;
use std::path::Path;

/// The words of a command, without one option and its value. Reports get passed around, so no folder outside the
/// present one is named.
pub fn shareable_words(args: &[OsString], omitted: &str) -> Vec<String> {
    let here = std::env::current_dir().unwrap_or_default();
    let without_folder = |word: &str| match Path::new(word) {
        path if !path.is_absolute() => word.into(),
        path => match path.strip_prefix(&here) {
            Ok(within) => within.to_string_lossy().into(),
            Err(_) => format!("…/{}", path.file_name().unwrap_or_default().to_string_lossy()),
        },
    };
    let mut words = vec!["corrclust".to_owned()];
    for word in args.iter().skip(1).map(|word| word.to_string_lossy()) {
        let joined = word.split_once('=').filter(|_| word.starts_with("--"));
        match joined.or_else(|| Some(("-o", word.strip_prefix("-o").filter(|path| !path.is_empty())?))) {
            // Apart from its option, it would be read as one.
            Some((_, value)) if value.starts_with('-') => words.push(word.into()),
            Some((option, value)) => words.extend([option.into(), without_folder(value.trim_start_matches('='))]),
            None => words.push(without_folder(&word)),
        }
    }
    if let Some(at) = words.windows(2).position(|two| two[0] == omitted) {
        words.drain(at..at + 2);
    }
    words
}
