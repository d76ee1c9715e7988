//! `-h`: one screen with what a first run needs. `--help` has every option.

use clap::{Arg, ArgAction, Command};

/// The arguments that `-h` shows, in this order, wherever a command has them. Each text fits one line of 80 columns.
const FIRST_ARGUMENTS: &[(&str, &str)] = &[
    ("file", "The pairs: a table, graph or matrix; `-` is standard input"),
    ("clusters", "The clustering: an id and its cluster on each row"),
    ("output", "Write the result here"),
    ("trace", "Write the way back here, for `lift`"),
    ("truth", "The true clusters, to compare with"),
    ("id_columns", "The two columns of ids"),
    ("weight_column", "The column of scores"),
    ("threshold", "The score that parts same from different"),
    ("thresholds", "The thresholds to try"),
    ("objective", "For a network: modularity or cpm"),
    ("fast", "Stop at the first good answer"),
    ("exact", "Go on until the answer is proved optimal"),
    ("time_limit", "Work until proved, or for this long"),
    ("report", "Write a web page that shows the result"),
];

/// The commands that have too many options for one screen, and their first examples.
const FIRST_EXAMPLES: &[(&str, [&str; 2])] = &[
    ("solve", ["pairs.csv -o clusters.csv", "network.edges --objective modularity -o communities.csv"]),
    ("verify", ["pairs.csv clusters.csv", "pairs.csv clusters.csv --certificate proof"]),
    ("explain", ["pairs.csv clusters.csv ann", "pairs.csv clusters.csv ann anne"]),
    ("review", ["pairs.csv clusters.csv -o questions.csv", "pairs.csv clusters.csv --audit -o audit.csv"]),
    ("evaluate", ["pairs.csv clusters.csv --truth truth.csv", "pairs.csv clusters.csv --audit audit.csv"]),
    ("sweep", ["pairs.csv --truth truth.csv", "scores.tsv --thresholds 10,20,40"]),
    ("stats", ["pairs.csv", "network.edges --objective modularity"]),
    ("kernelize", ["graph.gr -o kernel.gr --trace kernel.trace", "graph.gr --budget 15 -o kernel.gr --trace k.trace"]),
];

/// The same command line with a short help. It parses just as the full one does.
pub fn shorten(cli: Command) -> Command {
    FIRST_EXAMPLES.iter().fold(cli, |cli, (name, [first, second])| {
        let ending = format!(
            "Examples:\n  corrclust {name} {first}\n  corrclust {name} {second}\n\n\
            `corrclust {name} --help` lists all options, with more examples."
        );
        let help = Arg::new("help").short('h').long("help").action(ArgAction::Help);
        cli.mut_subcommand(name, |command| {
            command.disable_help_flag(true).arg(help).mut_args(shorten_argument).after_help(ending)
        })
    })
}

fn shorten_argument(argument: Arg) -> Arg {
    match FIRST_ARGUMENTS.iter().position(|(id, _)| argument.get_id() == id) {
        Some(place) => {
            let has_value = argument.get_action().takes_values();
            let argument = argument.help(FIRST_ARGUMENTS[place].1).help_heading(None).display_order(place);
            argument.hide_default_value(has_value).hide_possible_values(has_value)
        }
        None if argument.is_positional() => argument,
        None => argument.hide(true),
    }
}

#[test]
fn every_first_argument_exists() {
    let cli = shorten(<crate::Cli as clap::CommandFactory>::command());
    for (id, _) in FIRST_ARGUMENTS {
        assert!(cli.get_subcommands().flat_map(Command::get_arguments).any(|argument| argument.get_id() == id), "{id}");
    }
    cli.debug_assert();
}
