//! `solve --certificate` and `verify --certificate`, run as a user runs them.

use std::fs;
use std::process::Command;

#[test]
fn verify_accepts_true_claims_and_refuses_false_ones() {
    let folder = tempfile::TempDir::new().unwrap();
    let write = |name: &str, content: &[u8]| fs::write(folder.path().join(name), content).unwrap();
    let expect = |args: &str, status: i32, text: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corrclust"));
        let output = command.args(args.split(' ')).current_dir(&folder).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(status) && said.contains(text), "{args}: {}, {said}", output.status);
    };
    write("pairs", b"u,v,weight\na,b,0.5\na,c,0.25\nb,c,-0.4\n");
    write("alone", b"id,cluster_id\na,a\nb,b\nc,c\n");
    write("rule", b"u,v\na,b\n");
    expect("solve pairs -o best --certificate proof", 0, "optimal");
    expect("verify pairs best --certificate proof", 0, "cost 0.25\nlower_bound 0.25\nstatus optimal\n");
    expect("verify pairs alone --certificate proof", 0, "cost 0.75\nlower_bound 0.25\nstatus feasible\n");
    expect("verify pairs best --certificate proof --threshold 0.1", 1, "for another problem");

    expect("solve pairs --cannot-link rule -o ruled --certificate strict", 0, "optimal");
    expect("verify pairs ruled --cannot-link rule --certificate strict", 0, "lower_bound 0.5\nstatus optimal\n");
    expect("verify pairs ruled --certificate strict", 1, "for another problem");

    write("lopsided", b"u,v,weight\na,b,1e16\na,c,0.00003\nb,c,-0.00002\n");
    expect("solve lopsided -o fine --certificate capped", 0, "optimal");
    expect("verify lopsided fine --certificate capped", 0, "cost 0.00002\nlower_bound 0.00002\nstatus optimal\n");
    expect("verify lopsided alone --certificate capped", 0, "status feasible");

    write("short", fs::read(folder.path().join("proof")).unwrap().split_last().unwrap().1);
    expect("verify pairs best --certificate short", 1, "ends before the proof does");
    expect("verify pairs best --certificate best", 1, "not a corrclust certificate");
    expect("verify pairs best --certificate absent", 2, "absent: ");
}
