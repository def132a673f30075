//! `corobench trace`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use corobench_conformance::scenario::{self, Scenario};
use corobench_conformance::{Subject, kotlin, on_a_large_stack};
use serde_json::json;

use crate::subjects;

const AFTER_HELP: &str = "\
Examples:
  corobench trace login.json --backend stackful
  corobench trace cases.jsonl --json
  corobench trace login.json --kotlin > Login.kt";

/// Run the scenarios of a file and print their traces
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A .json file with one scenario, or a .jsonl file with one on each line
    file: PathBuf,
    /// The backend that runs them
    #[arg(long, value_name = "NAME", default_value = "stackless", value_parser = subjects::parser())]
    backend: Subject,
    /// Print a line {"name":…,"trace":[…]} for each scenario
    #[arg(long)]
    json: bool,
    /// Run nothing, and print the scenarios as a Kotlin program
    #[arg(long, conflicts_with_all = ["backend", "json"])]
    kotlin: bool,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let scenarios = scenario::load(&self.file)?;
        if self.kotlin {
            write!(out, "{}", kotlin::program(&scenarios))?;
            return Ok(ExitCode::SUCCESS);
        }
        for scenario @ Scenario { name, .. } in &scenarios {
            let trace = on_a_large_stack(|| self.backend.trace(scenario))
                .map_err(|_| anyhow!("{} panicked on {name:?}", self.backend.name()))?;
            if self.json {
                writeln!(out, "{}", json!({ "name": name, "trace": trace }))?;
            } else if scenarios.len() > 1 {
                writeln!(out, "# {}\n{trace}", name.escape_debug())?;
            } else {
                write!(out, "{trace}")?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
