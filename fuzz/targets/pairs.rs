//! Every text format. The first byte picks the options. What reads must also write and read back.

#![no_main]

use corrclust_io::{Format, Input, Named, ReadOptions, Scale, Table, TableFormat};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, text)) = data.split_first() else { return };
    // A header may rightly declare millions of isolated vertices, which would only slow the search.
    if text.split(|byte| !byte.is_ascii_digit() && *byte != 0).any(|digits| (6..=9).contains(&digits.len())) {
        return;
    }
    let choice = usize::from(choice);
    let options = ReadOptions {
        format: Format::ALL.get(choice % 16).map(|&(_, format)| format),
        header: [None, None, Some(true), Some(false)][choice / 16 % 4],
        scale: (choice / 64 == 1).then_some(Scale::Probability),
        weight_column: (choice / 64 == 2).then(|| "3".into()),
        unlisted: Some(-1.0),
        ..ReadOptions::default()
    };
    let Ok(dataset) = corrclust_io::read(Input::Bytes(text), &options) else { return };
    if dataset.ids.len() > 100 {
        return;
    }
    let labels: Vec<u32> = (0..dataset.ids.len() as u32).map(|v| v / 2).collect();
    let path = std::env::temp_dir().join(format!("corrclust-fuzz-{}", std::process::id()));
    let mut file = std::fs::File::create(&path).unwrap();
    corrclust_io::write_clusters(&mut file, TableFormat::Csv, &dataset.ids, &labels).unwrap();
    let back = corrclust_io::read_clusters(&Table::File(path.clone()), &dataset.ids).unwrap();
    std::fs::remove_file(path).unwrap();
    assert_eq!((back.labels, back.missing, back.unknown), (labels, vec![], vec![]));
});
