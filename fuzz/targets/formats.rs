//! The formats that announce themselves. The first byte picks the opening, which a fuzzer would seldom find.

#![no_main]

use corrclust_app::Options;
use corrclust_io::Input;

const OPENINGS: [&str; 15] = [
    "p cep 4 2 -0.5\nm 1 ",
    "# a\nb 1\n# ",
    "q\ts\t90.5\t100\t1\t0\t1\t100\t1\t100\t1e-30\t",
    "%%MatrixMarket matrix coordinate real general\n",
    "%%MatrixMarket matrix coordinate pattern symmetric\n",
    "%%MatrixMarket matrix array real symmetric\n",
    "%%MatrixMarket matrix array real general\n",
    "% bip signed\n",
    "% sym positive\n",
    "// dataSetFormat = RowSimDataSetFormat\n",
    "MULTICUT\n",
    "3\na\nb\t1\n",
    "2\na 0 1\n",
    "# Fields: query acc.ver, subject acc.ver, evalue\n",
    "match_weight,match_probability,a_l,a_r,b_l,b_r\n",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, rest)) = data.split_first() else { return };
    let text = [OPENINGS[usize::from(choice) % OPENINGS.len()].as_bytes(), rest].concat();
    let options = Options {
        two_tables: choice >= 128,
        threshold: Some(0.5),
        memory_limit: Some(corrclust_app::memory::Bytes(100 << 20)),
        ..Options::default()
    };
    _ = corrclust_app::read(Input::Bytes(&text), &options);
});
