//! `corobench targets`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use corobench_benches::define_targets;
use corobench_reports::{Results, evaluate_targets};

use crate::{console, success_if};

const AFTER_HELP: &str = "\
Examples:
  corobench run --full && corobench targets
  corobench targets target/corobench --markdown

The exit status is 1 if a target is missed or inconclusive.";

/// Print each speed and memory target beside what a run measured
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A results file, or a directory that holds a results.json
    #[arg(default_value = "corobench-report")]
    results: PathBuf,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let report = evaluate_targets(&Results::read(&self.results)?, &define_targets());
        ensure!(
            report.measured_count() > 0,
            "{} has the figures for no target",
            self.results.display()
        );
        console::print(out, &report.document(), self.markdown)?;
        Ok(success_if(report.unmet_count() == 0))
    }
}
