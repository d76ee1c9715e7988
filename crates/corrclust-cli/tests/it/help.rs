//! `-h`, `--help` and `completions`.

use crate::{Folder, finish};

#[test]
fn completions_name_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::with(&[]).ok(&format!("completions {shell}"));
        assert!(script.contains("kernelize") && script.contains("one-per-source"), "{shell}");
    }
}

#[test]
fn the_short_help_is_one_screen_and_points_to_the_long_one() {
    let folder = Folder::with(&[]);
    for name in ["solve", "verify", "explain", "review", "evaluate", "sweep", "stats", "kernelize"] {
        let short = finish(folder.command(&format!("{name} -h")).env("COLUMNS", "80").spawn().unwrap()).1;
        assert!(short.lines().count() <= 24 && short.lines().all(|line| line.len() <= 80), "{short}");
        assert!(short.contains("--id-columns") && short.contains(&format!("corrclust {name} --help")), "{short}");
        assert!(!short.contains("--side-columns") && folder.ok(&format!("{name} --help")).contains("--side-columns"));
    }
}

#[test]
fn every_command_has_examples_whose_options_exist() {
    let folder = Folder::with(&[]);
    let overview = folder.ok("--help");
    let listed = overview.lines().skip_while(|&line| line != "Commands:").take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(names.contains(&"solve") && names.contains(&"completions"));
    for (name, flag) in names.into_iter().flat_map(|name| [(name, "-h"), (name, "--help")]) {
        let help = folder.ok(&format!("{name} {flag}"));
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  corrclust ")).collect();
        assert!(examples.iter().any(|example| example.starts_with(name)), "{name} has no example");
        for example in examples {
            // Two spaces start a remark. The files are missing, but that is found only after the arguments parse.
            let args = example.split("  ").next().unwrap().split(['<', '>']).next().unwrap().trim();
            let (_, _, stderr) = Folder::with(&[]).run(args);
            assert!(!stderr.contains("try '--help'"), "{example}: {stderr}");
        }
    }
}
