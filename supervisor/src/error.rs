//! The ways in which a supervised process can fail.

use std::ffi::OsString;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

/// The most that a child may print on one pipe, or a worker in one line.
pub(crate) const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// The number of output lines that the message of [`Error::Exited`] quotes.
pub(crate) const QUOTED_LINE_COUNT: usize = 3;

/// Why a child process gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system could not start the program.
    #[error("cannot start {}: {cause}", program.display())]
    Spawn {
        /// The program of the command.
        program: OsString,
        /// The operating system's error.
        cause: io::Error,
    },
    /// A command exited unsuccessfully, or a worker exited while a message was expected.
    #[error("{}", format_exit(*status, output))]
    Exited {
        /// The exit code or the signal.
        status: ExitStatus,
        /// A command's whole standard error, or the last lines that a worker printed.
        output: String,
    },
    /// The timeout elapsed.
    #[error("the process timed out after {0:?}")]
    TimedOut(Duration),
    /// The process exceeded this limit on resident bytes.
    #[error("the process exceeded the memory limit of {} MiB", .0 >> 20)]
    MemoryLimit(u64),
    /// The process printed too much.
    #[error("the process printed over {} MiB", MAX_OUTPUT_BYTES >> 20)]
    OutputLimit,
    /// The process exited, but a descendant outside its process group still holds its pipes.
    #[error("the process exited, but a descendant still holds its output open")]
    OutputLeftOpen,
    /// The interrupt flag was set.
    #[error("interrupted")]
    Interrupted,
    /// A system call failed while the process was supervised.
    #[error("cannot supervise the process: {0}")]
    Io(#[from] io::Error),
}

/// Whether `line` is neither blank nor a hint such as the one on `RUST_BACKTRACE`.
pub(crate) fn is_diagnostic(line: &str) -> bool {
    !line.trim().is_empty() && !line.starts_with("note:")
}

fn format_exit(status: ExitStatus, output: &str) -> String {
    let lines = output.lines().filter(|line| is_diagnostic(line)).map(str::trim);
    let excerpt = lines.take(QUOTED_LINE_COUNT).collect::<Vec<_>>().join(" ");
    if excerpt.is_empty() {
        format!("the process ended with {status}")
    } else {
        format!("{excerpt} ({status})")
    }
}
