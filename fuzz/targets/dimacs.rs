//! The sources of the hardness reductions. What reads must build its instance or be refused.

#![no_main]

use corrclust::hardness::Reduction;
use corrclust_fuzz::{has_large_count, with_file};
use corrclust_io::{read_formula, read_graph, read_multicut};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if has_large_count(text) {
        return;
    }
    let reductions = with_file(text, |path| {
        let mut built = Vec::from_iter(read_formula(path).map(|formula| Reduction::formula(&formula)));
        built.extend(read_graph(path).map(|graph| Reduction::star(&graph, 1)));
        if let Ok(multicut) = read_multicut(path, u32::MAX) {
            built.extend([Reduction::matching, Reduction::subdivided, Reduction::tree].map(|build| build(&multicut)));
        }
        built
    });
    for reduction in reductions.into_iter().flatten() {
        _ = reduction.map_back(&vec![0; reduction.problem().vertex_count()]);
    }
});
