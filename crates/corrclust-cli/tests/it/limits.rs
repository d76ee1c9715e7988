//! Limits of time and memory, and the statistics of a run.

use std::fmt::Write;
use std::process::Command;

use crate::{Folder, assert_fails, finish, hard_problem};

/// Many hubs with light unlisted pairs, whose relaxations would take gigabytes.
fn hubs(count: u32, pairs_each: u32) -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(0), String::from("id_l,id_r,weight\n"));
    for i in 0..count * pairs_each {
        let [u, v] = [(); 2].map(|()| i / pairs_each * 500 + (500.0 * rng.f64().powi(4)) as u32);
        writeln!(text, "{u},{v},{}", rng.i32(-2..9)).unwrap();
    }
    text
}

#[test]
fn a_time_limit_ends_a_run_that_would_never_end() {
    let folder = Folder::with(&[("hard", &hard_problem())]);
    let costs = ["--exact --time-limit 0", "--exact --time-limit 0.2", "--fast --no-bound"].map(|effort| {
        folder.ok(&format!("solve hard {effort} -o out.csv --summary s.json"));
        assert_eq!(folder.json("s.json")["status"], "feasible");
        folder.json("s.json")["cost"].as_f64().unwrap()
    });
    assert!(costs.iter().all(|&cost| cost <= 1.05 * costs[2]), "{costs:?}");
}

#[test]
fn an_input_that_cannot_fit_is_refused() {
    let folder = Folder::with(&[("hubs.csv", &hubs(4, 1000))]);
    assert_fails(folder.run("solve hubs.csv --memory-limit 10MB -o out.csv"), 2, "MB of memory");
    assert_fails(folder.run("solve hubs.csv --memory-limit 10 -o out.csv"), 2, "with its unit");
    assert!(!folder.has("out.csv"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_bound_makes_do_with_what_the_system_allows() {
    let folder = Folder::with(&[("hubs.csv", &hubs(20, 1000))]);
    let script = r#"ulimit -v 300000 && exec "$0" solve hubs.csv --unlisted -0.1 --time-limit 2 -o out.csv"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_corrclust")]).current_dir(folder.0.path());
    let (status, _, stderr) = finish(shell.stderr(std::process::Stdio::piped()).spawn().unwrap());
    assert_eq!(status, 0, "{stderr}");
    folder.ok("verify hubs.csv out.csv --unlisted -0.1");
}

#[test]
fn the_statistics_account_for_every_vertex_that_was_removed() {
    // A pair that agrees, a triangle with a conflict, and a must-link.
    let pairs = "id_l,id_r,weight\na,b,1\nc,d,2\nd,e,2\nc,e,-1\nf,g,1\nh,i,1\n";
    let folder = Folder::with(&[("pairs.csv", pairs), ("must.csv", "id_l,id_r\nf,g\n")]);
    let (status, _, stderr) = folder.run("solve pairs.csv --must-link must.csv --verbose --summary s.json");
    let statistics = &folder.json("s.json")["statistics"];
    let removed = ["by_must_links", "as_conflict_free", "by_enumeration"];
    assert_eq!(removed.map(|how| statistics["counts"][format!("removed_{how}")].as_u64().unwrap()), [1, 5, 3]);
    assert!(statistics["phases"]["components"]["seconds"].as_f64() <= statistics["total"]["seconds"].as_f64());
    assert!(status == 0 && stderr.contains("removed by enumeration      3"), "{stderr}");
}

#[test]
#[cfg(unix)]
fn a_limit_on_the_size_of_files_is_an_error_that_leaves_nothing_behind() {
    let folder = Folder::with(&[("hubs.csv", &hubs(4, 1000)), ("out.csv", "kept")]);
    let script = r#"ulimit -f 1 && exec "$0" solve hubs.csv --fast --no-bound -o out.csv"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_corrclust")]).current_dir(folder.0.path());
    assert_fails(finish(shell.stderr(std::process::Stdio::piped()).spawn().unwrap()), 2, "out.csv");
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 2);
    assert_eq!(std::fs::read_to_string(folder.0.path().join("out.csv")).unwrap(), "kept");
}
