//! The `corrclust` command.

fn main() -> std::process::ExitCode {
    corrclust_cli::run(std::env::args_os()).into()
}
