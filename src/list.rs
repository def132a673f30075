//! `corobench list`

use std::io::Write;
use std::process::ExitCode;

use corobench_benches::Suite;

const AFTER_HELP: &str = "\
Examples:
  corobench list          the names that --workload and --contender match
  corobench list --full   with the largest sizes";

/// List the workloads and contenders, and why any is unavailable
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// List the workloads of `run --full`
    #[arg(long)]
    full: bool,
    /// Add a program of your own that speaks the peer protocol (repeatable)
    #[arg(long, value_name = "NAME=COMMAND")]
    peer: Vec<String>,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        Suite::standard().with_peers(&self.peer)?.list(self.full, out)?;
        Ok(ExitCode::SUCCESS)
    }
}
