//! The `main` of a `cargo bench` target.

use std::error::Error as _;
use std::io::{self, ErrorKind, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::Parser;
use corobench_harness::{Effort, Failure, Pattern, Plan};
use corobench_reports::Outcome;

use super::options::RunOptions;
use super::run::RunStatus;
use super::signals::stop_on_signals;
use super::target_directory::find_target_directory;
use crate::error::Error;
use crate::suite::Suite;

/// Check, measure and report.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// Select only the cases where this regular expression matches a part of WORKLOAD/CONTENDER
    filter: Option<String>,
    /// Match FILTER literally against the whole of WORKLOAD/CONTENDER
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    options: RunOptions,
    /// List the workloads and contenders, and measure nothing
    #[arg(long, conflicts_with_all = ["test", "CriterionFlags"])]
    list: bool,
    /// With --list, `terse` prints a line `WORKLOAD/CONTENDER: benchmark` for each selected case
    #[arg(long, value_parser = ["pretty", "terse"], default_value = "pretty")]
    format: String,
    /// Run each selected case to verify its checksum, and write no report
    #[arg(long, conflicts_with = "CriterionFlags")]
    test: bool,
    /// Print no progress
    #[arg(long, short)]
    quiet: bool,
    /// When to colour the output
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    color: clap::ColorChoice,
    /// Selects the ignored cases, of which there are none.
    #[arg(long, hide = true)]
    ignored: bool,
    /// Flags of Cargo and libtest that have no effect here.
    #[arg(long, hide = true, overrides_with = "bench")]
    #[arg(aliases = ["nocapture", "no-capture", "show-output", "include-ignored", "noplot"])]
    bench: bool,
    #[command(flatten)]
    criterion: CriterionFlags,
}

/// Any of these runs criterion itself instead of the paired run.
#[derive(clap::Args)]
#[command(next_help_heading = "Run criterion itself, with its output in target/criterion")]
#[group(conflicts_with_all = ["out", "open", "processes", "peer"])]
struct CriterionFlags {
    /// Save the results under this name
    #[arg(long, short, value_name = "NAME")]
    save_baseline: Option<String>,
    /// Compare with the results saved under this name, which must exist
    #[arg(long, short, value_name = "NAME", conflicts_with = "save_baseline")]
    baseline: Option<String>,
    /// The same, for the cases that have such results
    #[arg(long, value_name = "NAME", conflicts_with_all = ["save_baseline", "baseline"])]
    baseline_lenient: Option<String>,
    /// Run each case for this long without analysis, for a profiler
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds::<1000>)]
    profile_time: Option<f64>,
    /// The warm-up of each case [default: 3]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds::<1>)]
    warm_up_time: Option<f64>,
    /// The sampling time of each case [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds::<1>)]
    measurement_time: Option<f64>,
    /// The samples of each case [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..))]
    sample_size: Option<u32>,
}

fn parse_seconds<const MIN_MILLISECONDS: u32>(text: &str) -> Result<f64, String> {
    let range = f64::from(MIN_MILLISECONDS) / 1000.0..=1e6;
    let seconds = text.parse().ok().filter(|seconds| range.contains(seconds));
    seconds.ok_or(format!("expected a number from {} to {}", range.start(), range.end()))
}

impl CriterionFlags {
    fn to_arguments(&self) -> Vec<String> {
        let format_number = |number: Option<f64>| number.map(|number| number.to_string());
        let flags = [
            ("save-baseline", self.save_baseline.clone()),
            ("baseline", self.baseline.clone()),
            ("baseline-lenient", self.baseline_lenient.clone()),
            ("profile-time", format_number(self.profile_time)),
            ("warm-up-time", format_number(self.warm_up_time)),
            ("measurement-time", format_number(self.measurement_time)),
            ("sample-size", format_number(self.sample_size.map(f64::from))),
        ];
        flags.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))).collect()
    }
}

impl Suite {
    /// The whole `main` of a bench target with `harness = false`. It takes a filter and the flags
    /// of `corobench run` and of criterion, and writes the report to `target/corobench`.
    #[track_caller]
    pub fn main(self) -> ExitCode {
        self.serve();
        // `cargo test --all-targets` runs bench targets too, with a test harness's arguments.
        if !std::env::args_os().any(|argument| argument == "--bench") {
            return ExitCode::SUCCESS;
        }
        let mut arguments = Arguments::parse();
        arguments.options.bench_target = get_target_name(Path::new(Location::caller().file()));
        match arguments.color {
            clap::ColorChoice::Always => ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => ColorChoice::Never.write_global(),
            clap::ColorChoice::Auto => {}
        }
        ExitCode::from(self.execute(arguments).map_or_else(
            |error| {
                let causes = std::iter::successors(error.source(), |&cause| cause.source());
                let causes: String = causes.map(|cause| format!(": {cause}")).collect();
                _ = writeln!(io::stderr(), "error: {error}{causes}");
                2
            },
            RunStatus::exit_status,
        ))
    }

    fn execute(self, arguments: Arguments) -> Result<RunStatus, Error> {
        let Arguments { filter, exact, mut options, quiet, .. } = arguments;
        let parse = |text: String| if exact { Pattern::exact(&text) } else { text.parse() };
        options.case =
            filter.map(parse).transpose().map_err(|error| Error::Filter(error.into()))?;
        options.is_quiet = quiet;
        let criterion_arguments = arguments.criterion.to_arguments();

        let mut text = Vec::new();
        let status = if arguments.ignored {
            Ok(RunStatus::Success)
        } else if arguments.list {
            let suite = self.with_peers(&options.peer)?;
            if arguments.format == "terse" {
                text = suite.format_terse_list(&options.create_plan()).into();
            } else {
                suite.list(options.full, &mut text)?;
            }
            Ok(RunStatus::Success)
        } else if arguments.test {
            self.with_peers(&options.peer)?.test_cases(options.create_plan())
        } else if !criterion_arguments.is_empty() {
            self.run_criterion(&options.create_plan(), criterion_arguments)
        } else {
            options.out = options.out.or_else(|| Some(find_target_directory()?.join("corobench")));
            self.run(&options, &mut text)
        };
        print(&String::from_utf8_lossy(&text)).and(status)
    }

    fn format_terse_list(&self, plan: &Plan) -> String {
        let mut text = String::new();
        for workload in &plan.workloads {
            for contender in &self.contenders {
                if plan.selection.includes(workload, contender) {
                    text += &format!("{}/{}: benchmark\n", workload.name(), contender.name());
                }
            }
        }
        text
    }

    /// Runs each case untimed, and prints its outcome in criterion's format.
    fn test_cases(&self, plan: Plan) -> Result<RunStatus, Error> {
        let effort = Effort { processes: 0, ..plan.effort };
        let results = self.measure(&Plan { effort, show_progress: false, ..plan })?;
        let mut status = RunStatus::Success;
        for case in &results.cases {
            let outcome = match case.outcome {
                Outcome::Measured => "Success".to_owned(),
                Outcome::Skipped => format!("Skipped: {}", case.note),
                Outcome::Failed | Outcome::Wrong => {
                    status = RunStatus::Failed;
                    format!("Failed: {}", case.note)
                }
            };
            print(&format!("Testing {}/{}\n{outcome}\n\n", case.workload, case.contender))?;
        }
        Ok(status)
    }

    fn run_criterion(&self, plan: &Plan, mut arguments: Vec<String>) -> Result<RunStatus, Error> {
        // criterion's output passes through a pipe, so it cannot detect the terminal itself.
        let is_coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        arguments.push(format!("--color={}", if is_coloured { "always" } else { "never" }));
        arguments.extend((!plan.show_progress).then(|| "--quiet".to_owned()));
        let output_directory = std::env::var_os("CRITERION_HOME").map_or_else(
            || find_target_directory().unwrap_or_else(|| "target".into()).join("criterion"),
            PathBuf::from,
        );

        let session = self.create_session(plan)?;
        stop_on_signals(&plan.stop)?;
        let (mut case_count, mut status) = (0, RunStatus::Success);
        for (name, result) in session.run_criterion(&arguments, &output_directory) {
            case_count += 1;
            match result {
                Ok(output) => print(&output)?,
                Err(Failure::Interrupted) => return Ok(RunStatus::Interrupted),
                Err(failure) => {
                    _ = writeln!(io::stderr(), "error: {name}: {failure}");
                    status = RunStatus::Failed;
                }
            }
        }
        if case_count == 0 { Err(Error::NoCriterionCase) } else { Ok(status) }
    }
}

/// Writes to standard output. A closed pipe is not an error, so it cannot change the exit status.
fn print(text: &str) -> Result<(), Error> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(Error::system("write to standard output")),
    }
}

/// The name that Cargo gives the target in `NAME.rs` or `NAME/main.rs`. The program's own file
/// name has `_` for each `-`.
fn get_target_name(source: &Path) -> Option<String> {
    let named = if source.ends_with("main.rs") { source.parent()? } else { source };
    Some(named.file_stem()?.to_str()?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(flags: &str) -> Result<Arguments, clap::Error> {
        Arguments::try_parse_from(["suite", "--bench"].into_iter().chain(flags.split(' ')))
    }

    #[test]
    fn only_criterion_flags_select_criterion() {
        let to_arguments = |flags| parse(flags).unwrap().criterion.to_arguments();
        assert!(to_arguments("switch --exact --quiet --nocapture --color never").is_empty());
        assert_eq!(
            to_arguments("switch --sample-size 20 --save-baseline before"),
            ["--save-baseline=before", "--sample-size=20"]
        );
    }

    #[test]
    fn invalid_criterion_flags_are_rejected() {
        for flags in
            ["--profile-time 0.5", "--warm-up-time NaN", "--baseline a --out b", "--test -b a"]
        {
            assert!(parse(flags).is_err(), "{flags}");
        }
    }

    #[test]
    fn exact_filter_selects_one_case() {
        for name in ["depth/1/async", "shape/depth/2/bare-async"] {
            let options = RunOptions { case: Pattern::exact(name).ok(), ..RunOptions::default() };
            let list = Suite::standard().format_terse_list(&options.create_plan());
            assert_eq!(list, format!("{name}: benchmark\n"));
        }
    }
}
