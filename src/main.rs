//! The `corobench` command line, which only parses and delegates.

mod advise;
mod check;
mod compare;
mod console;
mod list;
mod report;
mod run;
mod subjects;
mod targets;
mod trace;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  corobench run --open                      check, measure and show the report
  corobench advise --calls 8 --live 10000   which design suits this program?
  corobench check                           do the backends behave like Kotlin?
  corobench compare old.json new.json       what changed beyond noise?

Exit status:
    0  fine
    1  a conformance failure, a wrong checksum, a backend's failed case, nothing measured,
       a regression or a missed target
    2  bad usage or input
  130  Ctrl-C stopped it; a run keeps what it had measured";

/// Benchmarks and conformance checks that compare stackless and stackful coroutines.
#[derive(Parser)]
#[command(bin_name = "corobench", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Advise(advise::Args),
    List(list::Args),
    Check(check::Args),
    Trace(trace::Args),
    Report(report::Args),
    Compare(compare::Args),
    Targets(targets::Args),
}

impl Command {
    fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => args.execute(out),
            Self::Advise(args) => args.execute(out),
            Self::List(args) => args.execute(out),
            Self::Check(args) => args.execute(out),
            Self::Trace(args) => args.execute(out),
            Self::Report(args) => args.execute(out),
            Self::Compare(args) => args.execute(out),
            Self::Targets(args) => args.execute(out),
        }
    }
}

/// The exit status of a command that could do its work. One that could not returns an error.
fn success_if(fine: bool) -> ExitCode {
    if fine { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn main() -> ExitCode {
    // Checks and measurements run in copies of this program, which never return from these.
    corobench_conformance::check::serve(&subjects::all());
    corobench_benches::Suite::standard().serve();
    Cli::parse().command.execute(&mut console::stdout()).unwrap_or_else(|error| {
        console::error(&error);
        ExitCode::from(2)
    })
}
