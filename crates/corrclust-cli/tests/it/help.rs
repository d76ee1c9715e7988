//! `--help` and `completions`.

use crate::Folder;

#[test]
fn completions_name_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::with(&[]).ok(&format!("completions {shell}"));
        assert!(script.contains("kernelize") && script.contains("one-per-source"), "{shell}");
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
    for name in names {
        let help = folder.ok(&format!("{name} --help"));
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
