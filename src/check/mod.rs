//! `corobench check`

mod oracle;
mod outcome;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use corobench_benches::RunStatus;
use corobench_conformance::check::{Check, Selection};
use corobench_conformance::{Subject, rules, scenario};

use crate::{console, subjects, success_if};

const AFTER_HELP: &str = "\
Examples:
  corobench check                               every rule, on every backend
  corobench check --seed 7 --cases 1000000      many more generated scenarios
  corobench check cases.jsonl --backend async   your own scenarios
  corobench check --oracle kotlin               fresh scenarios against real Kotlin";

/// Check that the backends behave as Kotlin does
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Check these scenario files instead of the rules, each scenario against its `expect` or else the model
    #[arg(value_name = "FILE", conflicts_with_all = ["rule", "case", "cases", "seed"])]
    files: Vec<PathBuf>,
    /// Check only this backend (repeatable)
    #[arg(long, value_name = "NAME", value_parser = subjects::parser())]
    backend: Vec<Subject>,
    /// Generated scenarios for each backend [default: 20000, or 200 with --oracle]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000_000))]
    cases: Option<u64>,
    /// Choose the generated scenarios [default: 1, or a fresh one with --oracle]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Check only the rule with this number or name, or this group of rules
    #[arg(long, conflicts_with_all = ["case", "oracle"])]
    rule: Option<String>,
    /// Run only the case of this name, as a failure prints it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["cases", "seed", "oracle"])]
    case: Option<String>,
    /// Seconds after which a case counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = Check::default().timeout.as_secs(),
        value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Take the expected traces from this implementation instead of the model
    #[arg(long)]
    oracle: Option<Oracle>,
    /// Save the scenarios with the oracle's traces in this new .jsonl file
    #[arg(long, value_name = "FILE", requires = "oracle")]
    record: Option<PathBuf>,
    /// Check nothing, and print the rules as Markdown
    #[arg(long, exclusive = true)]
    list_rules: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Oracle {
    /// Compile and run the scenarios with `kotlinc` from the PATH
    Kotlin,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        if self.list_rules {
            write!(out, "{}", rules::markdown())?;
            return Ok(ExitCode::SUCCESS);
        }
        let defaults = Check::default();
        let mut check = Check {
            seed: self.seed.unwrap_or(defaults.seed),
            cases: self.cases.unwrap_or(defaults.cases),
            timeout: Duration::from_secs(self.timeout),
            ..defaults
        };
        let mut given = Vec::new();
        for file in &self.files {
            given.extend(scenario::load(file)?);
        }
        let mut oracle_passed = true;
        check.selection = match (self.oracle, self.rule.clone(), self.case.clone()) {
            (Some(Oracle::Kotlin), ..) => {
                let Some(verdict) = oracle::run_oracle(&self, given, out)? else {
                    return Ok(RunStatus::Interrupted.exit_status().into());
                };
                // A few scenarios of the user's own may well all be left out; generated ones may not.
                oracle_passed = verdict.contradicted.is_empty()
                    && !(self.files.is_empty() && verdict.left_out_too_many());
                Selection::Scenarios(verdict.recorded)
            }
            (_, Some(rule), _) => Selection::Rules(rule),
            (_, _, Some(case)) => Selection::Case(case),
            _ if given.is_empty() => Selection::Everything,
            _ => Selection::Scenarios(given),
        };
        let subjects = match (&self.backend[..], self.oracle) {
            ([], None) => Subject::built_in(),
            ([], Some(_)) => subjects::all(),
            (chosen, _) => chosen.to_vec(),
        };

        let bar = console::progress_bar("checking", 0);
        let outcome = check.run(&subjects, |progress| {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
        })?;
        drop(bar);
        outcome::print(&outcome, &check.selection, out)?;
        Ok(success_if(outcome.passed() && oracle_passed))
    }
}
