//! `corobench run`

use std::io::Write;
use std::process::ExitCode;

use corobench_benches::{RunOptions, Suite};

const AFTER_HELP: &str = "\
Examples:
  corobench run --open                                   everything in Rust, in under three minutes
  corobench run --workload 'switch|depth/.*'             some workloads
  corobench run --contender 'stackless|stackful|go'      some contenders, in any language
  corobench run --targets                                each speed target beside its ratio";

/// Check the backends, measure them beside their peers, and write the report
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    options: RunOptions,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        Ok(Suite::standard().run(&self.options, out)?.exit_status().into())
    }
}
