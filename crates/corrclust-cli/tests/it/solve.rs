//! `solve` and `verify`.

use std::fs;
use std::io::Write;
use std::process::{Child, Command};

use crate::{CLUSTERS, Folder, GRAPH, assert_fails, finish, hard_problem};

#[test]
fn solve_writes_clusters_that_verify_accepts() {
    let folder = Folder::with(&[("g.gr", GRAPH)]);
    let (status, stdout, stderr) = folder.run("solve g.gr -o out.csv --summary s.json");
    assert_eq!((status, stdout.as_str(), folder.text("out.csv").as_str()), (0, "", CLUSTERS));
    assert!(stderr.contains("1: optimal"), "{stderr}");
    let summary = folder.json("s.json");
    assert!(summary["cost"] == 1 && summary["lower_bound"] == 1 && summary["status"] == "optimal");
    assert!(summary["solve_seconds"].is_f64() && summary["input"]["format"] == "gr");
    assert_eq!(folder.run("solve g.gr -q -o out.parquet"), (0, String::new(), String::new()));
    for clusters in ["out.csv", "out.parquet"] {
        assert_eq!(folder.run(&format!("verify g.gr {clusters}")), (0, "clusters 3\ncost 1\n".into(), String::new()));
    }
}

#[test]
fn standard_input_gives_an_edit_list() {
    let folder = Folder::with(&[]);
    let mut child = folder.command("solve - --output-format edits").spawn().unwrap();
    child.stdin.take().unwrap().write_all(GRAPH.as_bytes()).unwrap();
    assert_eq!(finish(child).1, "3 4\n");
}

#[test]
fn standard_input_serves_one_input_only() {
    let folder = Folder::with(&[]);
    assert_fails(folder.run("solve - --cannot-link -"), 2, "only one input");
}

#[test]
fn rules_bind_solve_and_verify() {
    let folder = Folder::with(&[("g.gr", GRAPH), ("free.csv", CLUSTERS), ("must", "6 7\n"), ("cannot", "1 2\n")]);
    assert_eq!(folder.run("solve g.gr --must-link must --cannot-link cannot -o out.csv").0, 0);
    assert_eq!(folder.run("verify g.gr out.csv --must-link must --cannot-link cannot").0, 0);
    assert_fails(folder.run("verify g.gr free.csv --must-link must"), 1, "keeps \"6\" and \"7\" together");
    assert_fails(folder.run("verify g.gr free.csv --cannot-link cannot"), 1, "keeps \"1\" and \"2\" apart");
}

#[test]
fn verify_wants_exactly_the_vertices() {
    let (short, long) = (CLUSTERS.replace("7,7\n", ""), format!("{CLUSTERS}8,7\n"));
    let folder = Folder::with(&[("g.gr", GRAPH), ("short", &short), ("long", &long)]);
    assert_fails(folder.run("verify g.gr short"), 1, "\"7\" has no cluster");
    assert_fails(folder.run("verify g.gr long"), 1, "\"8\" is not in the input");
    assert_fails(folder.run("verify g.gr absent"), 2, "absent: ");
}

#[test]
fn a_start_is_never_made_worse() {
    let folder = Folder::with(&[("hard", &hard_problem()), ("other", "id,cluster_id\nx,1\n")]);
    folder.run("solve hard --no-bound -o best.csv --summary first.json");
    folder.write("best.csv", &(folder.text("best.csv") + "gone,1\n"));
    assert_eq!(folder.run("solve hard --time-limit 0 --start best.csv -o best.csv --summary second.json").0, 0);
    let (first, second) = (folder.json("first.json"), folder.json("second.json"));
    assert!(second["cost"].as_i64().unwrap() <= first["cost"].as_i64().unwrap());
    assert_eq!(second["start"]["vanished"], 1);
    assert_fails(folder.run("solve hard --start other"), 2, "none of these ids");
}

#[test]
fn a_failure_replaces_no_file() {
    let folder = Folder::with(&[("g.gr", GRAPH), ("bad.gr", "p cep 2 1\n1 3\n"), ("out.csv", "old")]);
    assert_fails(folder.run("solve bad.gr -o out.csv"), 2, "bad.gr, line 2: the vertex \"3\" is out of range");
    assert_fails(folder.run("solve g.gr -o out.csv --summary absent/s.json"), 2, "absent/s.json: ");
    assert_fails(folder.run("solve g.gr -o out.csv --summary ./out.csv"), 2, "two outputs");
    assert_fails(folder.run("solve g.gr -o ./g.gr"), 2, "also an input");
    assert_fails(folder.run("solve g.gr --start out.csv --summary out.csv"), 2, "also an input");
    assert_fails(folder.run("solve g.gr -o out.csv --fast --exact"), 2, "cannot be used with");
    assert_fails(folder.run("solve g.gr -o out.csv --time-limit -1"), 2, "number of seconds");
    let redirected =
        folder.command("solve - -o g.gr").stdin(fs::File::open(folder.0.path().join("g.gr")).unwrap()).spawn();
    assert_fails(finish(redirected.unwrap()), 2, "also an input");
    if cfg!(target_os = "linux") {
        assert_fails(folder.run("solve g.gr -o out.csv --summary /dev/full"), 2, "No space left");
    }
    assert_eq!((folder.text("g.gr").as_str(), folder.text("out.csv").as_str()), (GRAPH, "old"));
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_is_quiet_and_loses_no_other_output() {
    let folder = Folder::with(&[("g.gr", GRAPH)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let child = folder.command("solve g.gr -q --summary s.json").stdout(writer).spawn().unwrap();
    assert_eq!(finish(child), (0, String::new(), String::new()));
    assert_eq!(folder.json("s.json")["cost"], 1);
}

#[cfg(target_os = "linux")]
#[test]
fn dev_stdout_appends_to_the_shells_file() {
    let folder = Folder::with(&[("g.gr", GRAPH), ("log", "before\n")]);
    let log = fs::File::options().append(true).open(folder.0.path().join("log")).unwrap();
    assert_eq!(finish(folder.command("solve g.gr -o /dev/stdout").stdout(log).spawn().unwrap()).0, 0);
    assert_eq!(folder.text("log"), format!("before\n{CLUSTERS}"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_saves_the_best_so_far_or_ends_a_read() {
    let send = |signal, child: &Child| {
        Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap()
    };
    let catches_sigterm = |child: &Child| {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 1 << 14 != 0
    };
    let folder = Folder::with(&[("hard", &hard_problem())]);
    for signal in ["INT", "TERM", "HUP"] {
        // The tests themselves may run under `nohup`.
        let mut command = std::process::Command::new("env");
        command.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_corrclust")]).current_dir(folder.0.path());
        let mut child = command.args("solve hard --exact -q -o out.csv --summary s.json".split(' ')).spawn().unwrap();
        while child.try_wait().unwrap().is_none() && !catches_sigterm(&child) {
            std::thread::yield_now();
        }
        send(signal, &child);
        assert_eq!(finish(child).0, 0);
        let summary = folder.json("s.json");
        assert!(summary["interrupted"] == true && summary["status"] == "feasible");
        assert!(folder.run("verify hard out.csv").1.ends_with(&format!("cost {}\n", summary["cost"])));
    }
    let mut waiting = folder.command("solve - -o never.csv").spawn().unwrap();
    let _open_input = waiting.stdin.take();
    send("TERM", &waiting);
    assert_eq!(finish(waiting).0, -1);
    assert!(!folder.has("never.csv"));
}
