//! Every text format. The first byte picks the options. What reads must also write and read back.

#![no_main]

use corrclust::Objective;
use corrclust_app::Options;
use corrclust_fuzz::{has_large_count, with_file};
use corrclust_io::{Format, Input, Named, Scale, Table, TableFormat};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, text)) = data.split_first() else { return };
    if has_large_count(text) {
        return;
    }
    let choice = usize::from(choice);
    let is_network = choice / 64 == 3;
    let options = Options {
        format: Format::ALL.get(choice % 16).map(|&(_, format)| format),
        header: [None, None, Some(true), Some(false)][choice / 16 % 4],
        scale: (choice / 64 == 1).then_some(Scale::Probability),
        weight_column: (choice / 64 == 2).then(|| "3".into()),
        objective: is_network.then_some(Objective::Modularity),
        directed: (is_network && choice % 2 == 0).then_some(true),
        layer_column: (is_network && choice / 16 % 2 == 0).then(|| "3".into()),
        unlisted: (!is_network).then_some(-1.0),
        ..Options::default()
    };
    let Ok(dataset) = corrclust_app::read(Input::Bytes(text), &options) else { return };
    if dataset.ids.len() > 100 {
        return;
    }
    let labels: Vec<u32> = (0..dataset.ids.len() as u32).map(|v| v / 2).collect();
    let mut written = Vec::new();
    corrclust_io::write_clusters(&mut written, TableFormat::Csv, &dataset.ids, &labels).unwrap();
    let back =
        with_file(&written, |path| corrclust_io::read_clusters(&Table::File(path.into()), &dataset.ids)).unwrap();
    assert_eq!((back.labels, back.missing, back.unknown), (labels, vec![], vec![]));
});
