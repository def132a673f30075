//! Standard output and error. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, ErrorKind, Write};

use clap::builder::styling::{AnsiColor, Style};
use corobench_reports::Document;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Standard output, which discards what is written after its reader has gone.
///
/// The command runs on, so `corobench check | head -1` still ends with the check's own status.
pub fn stdout() -> impl Write {
    IgnoreClosedPipe(anstream::stdout())
}

/// Prints a document for a terminal, or else as Markdown.
pub fn print(out: &mut dyn Write, document: &Document, markdown: bool) -> io::Result<()> {
    out.write_all(if markdown { document.markdown() } else { document.to_string() }.as_bytes())
}

/// Prints an error and its causes.
pub fn error(error: &anyhow::Error) {
    const RED: Style = AnsiColor::Red.on_default().bold();
    // There is nowhere left to report a failure of standard error itself.
    _ = writeln!(anstream::stderr(), "{RED}error:{RED:#} {error:#}");
}

/// A bar on standard error, which disappears when it is dropped.
pub fn progress_bar(message: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

struct IgnoreClosedPipe<W>(W);

impl<W: Write> Write for IgnoreClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(otherwise),
        result => result,
    }
}
