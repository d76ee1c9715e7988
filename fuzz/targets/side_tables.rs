//! Lists of vertices, rules, labels and clusters, against a plain input and a link job.

#![no_main]

use std::path::Path;

use corrclust_app::{Options, read};
use corrclust_io::{Input, Table, read_answer, read_clusters, read_masses};

libfuzzer_sys::fuzz_target!(|text: &[u8]| corrclust_fuzz::with_file(text, read_as_each));

fn read_as_each(path: &Path) {
    let (table, plain) = (Table::File(path.into()), Options::default());
    for pairs in ["a 1 -1\n1 2 1\n", "source_l,id_l,source_r,id_r,w\na,1,b,1,-1\n"] {
        let read = |options: &Options| read(Input::Bytes(pairs.as_bytes()), options);
        _ = read(&Options { vertices: Some(table.clone()), ..plain.clone() });
        _ = read(&Options { must_link: Some(table.clone()), cannot_link: Some(table.clone()), ..plain.clone() });
        _ = read(&Options { labels: vec![table.clone()], ..plain.clone() });
        _ = read(&Options { all_distinct: Some(table.clone()), ..plain.clone() });
        _ = read(&Options { lifted: Some(table.clone()), ..plain.clone() });
        let frozen = Options { previous: Some(table.clone()), freeze: true, ..plain.clone() };
        let side_columns = vec!["id=1".parse().unwrap()];
        _ = read(&Options { updated: Some(table.clone()), side_columns, ..frozen.clone() });
        _ = read(&frozen);
        let ids = read(&plain).unwrap().ids;
        _ = (read_clusters(&table, &ids), read_answer(&table, &ids), read_masses(&table, &ids));
    }
}
