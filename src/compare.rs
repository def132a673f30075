//! `corobench compare`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use corobench_benches::Pattern;
use corobench_reports::{Results, compare_selected};

use crate::{console, success_if};

const AFTER_HELP: &str = "\
Examples:
  corobench compare before/results.json after/results.json
  corobench compare before after --threshold 10 --markdown
  corobench compare before after --workload 'switch|create' --json

The exit status is 1 if a backend regressed, or if a backend's case that the old run measured is
missing or skipped in the new one.";

/// List what changed beyond noise between two runs
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The earlier results file, or its directory
    old: PathBuf,
    /// The later results file, or its directory
    new: PathBuf,
    /// How much worse a figure must be to count as a regression
    #[arg(long, value_name = "PERCENT", default_value = "20", value_parser = parse_percentage)]
    threshold: f64,
    /// Compare only the workloads whose whole name matches
    #[arg(long, value_name = "REGEX")]
    workload: Option<Pattern>,
    /// Compare only the contenders whose whole name matches
    #[arg(long, value_name = "REGEX")]
    contender: Option<Pattern>,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let (old, new) = (Results::read(&self.old)?, Results::read(&self.new)?);
        let comparison = compare_selected(
            &old,
            &new,
            self.threshold / 100.0,
            |name| self.workload.as_ref().is_none_or(|pattern| pattern.matches_whole(name)),
            |name| self.contender.as_ref().is_none_or(|pattern| pattern.matches_whole(name)),
        );
        let is_filtered = self.workload.is_some() || self.contender.is_some();
        ensure!(
            !comparison.is_vacuous(),
            "{} and {} have no case of the same size in common{}",
            self.old.display(),
            self.new.display(),
            if is_filtered { " that --workload and --contender select" } else { "" }
        );
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?)?;
        } else {
            console::print(out, &comparison.document(), self.markdown)?;
        }
        Ok(success_if(comparison.passed))
    }
}

fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    let percentage = number.filter(|number| (0.0..f64::INFINITY).contains(number));
    percentage.ok_or("expected a percentage, such as 10")
}
