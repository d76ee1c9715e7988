//! `corrclust completions`

use std::path::Path;

use clap::CommandFactory;
use corrclust_io::{Output, Result};

use crate::{Cli, Outcome};

const EXAMPLES: &str = "\
Examples:
  corrclust completions bash > ~/.local/share/bash-completion/completions/corrclust
  corrclust completions zsh > \"${fpath[1]}/_corrclust\"
  corrclust completions fish > ~/.config/fish/completions/corrclust.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "corrclust", &mut script);
    Output::write(Path::new("-"), |out| Ok(out.write_all(&script)?))?;
    Ok(Outcome::Answered)
}
