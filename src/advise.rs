//! `corobench advise`

use std::io::Write;
use std::process::ExitCode;

use bytesize::ByteSize;
use clap::builder::RangedU64ValueParser;
use corobench_benches::Suite;
use corobench_benches::workloads::Shape;
use corobench_reports::Question;
use corobench_reports::names::Parameter;

const AFTER_HELP: &str = "\
Examples:
  corobench advise --calls 8 --live 10000                a server with layered handlers
  corobench advise --depth 30 --foreign-frames           an interpreter that yields through C
  corobench advise --live 1000000 --memory-cap 1GiB      many idle connections";

/// Measure a program's shape on each backend, and recommend one
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true)]
pub struct Args {
    /// Calls that a coroutine descends once, before its first suspension
    #[arg(long, value_name = "N", value_parser = within(Parameter::Depth), default_value_t = usual(Parameter::Depth))]
    depth: u64,
    /// Further calls made and returned from around each suspension
    #[arg(long, value_name = "N", value_parser = within(Parameter::Calls), default_value_t = usual(Parameter::Calls))]
    calls: u64,
    /// Bytes that each call keeps alive across a suspension, rounded up to a power of two
    #[arg(long, value_name = "N", value_parser = within(Parameter::FrameBytes), default_value_t = usual(Parameter::FrameBytes))]
    frame_bytes: u64,
    /// Coroutines alive at once
    #[arg(long, value_name = "N", value_parser = within(Parameter::Live), default_value_t = usual(Parameter::Live))]
    live: u64,
    /// Suspensions in a coroutine's life
    #[arg(long, value_name = "N", value_parser = within(Parameter::Suspensions), default_value_t = usual(Parameter::Suspensions))]
    suspensions: u64,
    /// Nanoseconds of work after each resume
    #[arg(long, value_name = "N", value_parser = within(Parameter::WorkNs), default_value_t = usual(Parameter::WorkNs))]
    work_ns: u64,
    /// Threads that share the coroutines
    #[arg(long, value_name = "N", value_parser = within(Parameter::Threads), default_value_t = usual(Parameter::Threads))]
    threads: u64,
    /// It must suspend through ordinary functions or C callbacks
    #[arg(long, help_heading = "Hard needs")]
    foreign_frames: bool,
    /// A started coroutine must be able to move to another thread
    #[arg(long, help_heading = "Hard needs")]
    moves_between_threads: bool,
    /// The most memory that all live coroutines may take, such as 512MiB or 2GB
    #[arg(long, value_name = "SIZE", help_heading = "Hard needs")]
    memory_cap: Option<ByteSize>,
    /// Print JSON, with a backend's name, `tie` or `inconclusive` under `recommendation`
    #[arg(long)]
    json: bool,
}

fn within(parameter: Parameter) -> RangedU64ValueParser {
    RangedU64ValueParser::new().range(Shape::range(parameter))
}

fn usual(parameter: Parameter) -> u64 {
    Shape::default().get(parameter)
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let advice = Suite::standard().advise(&Question {
            shape: vec![
                (Parameter::Depth, self.depth),
                (Parameter::Calls, self.calls),
                (Parameter::FrameBytes, self.frame_bytes),
                (Parameter::Live, self.live),
                (Parameter::Suspensions, self.suspensions),
                (Parameter::WorkNs, self.work_ns),
                (Parameter::Threads, self.threads),
            ],
            foreign_frames: self.foreign_frames,
            moves_between_threads: self.moves_between_threads,
            memory_cap: self.memory_cap.map(|cap| cap.as_u64()),
        })?;
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&advice)?)?;
        } else {
            write!(out, "{advice}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
