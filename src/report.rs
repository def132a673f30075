//! `corobench report`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use corobench_benches::define_targets;
use corobench_reports::{Output, Results, summary, write_chart, write_markdown};

/// More than this are unreadable side by side, and too large for one page.
const MAX_RUNS: usize = 6;

const AFTER_HELP: &str = "\
Examples:
  corobench report corobench-report --open
  corobench report laptop.json server.json --out both
  corobench report results.json --markdown docs/results.md --svg docs/chart.svg";

/// Rebuild the report from results files; several appear side by side
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A results file, or a folder that holds a results.json
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "corobench-report")]
    out: PathBuf,
    /// Show the report in a browser
    #[arg(long)]
    open: bool,
    /// Also write the verdicts and figures as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Also write one chart as an SVG file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// The chart for --svg, by its name in the report
    #[arg(long, value_name = "NAME", default_value = "shape/calls", requires = "svg")]
    chart: String,
}

impl Args {
    pub fn execute(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let count = self.results.len();
        ensure!(
            count <= MAX_RUNS,
            "{count} results files, and at most {MAX_RUNS} fit side by side"
        );
        ensure!(
            count == 1 || self.markdown.is_none() && self.svg.is_none(),
            "--markdown and --svg take one results file, not {count}"
        );
        let runs =
            self.results.iter().map(|path| Results::read(path)).collect::<Result<Vec<_>, _>>()?;
        let output = Output::prepare(&self.out)?.with_targets(define_targets());
        let written = if let [results] = &runs[..] {
            if let Some(path) = &self.svg {
                write_chart(results, &self.chart, path)?;
            }
            if let Some(path) = &self.markdown {
                write_markdown(results, &define_targets(), path)?;
            }
            let written = output.publish(results)?;
            write!(out, "{}", summary(results))?;
            written
        } else {
            let labels = labels(&self.results);
            output.publish_side_by_side(&Vec::from_iter(
                labels.iter().map(String::as_str).zip(&runs),
            ))?
        };
        write!(out, "{written}")?;
        if self.open {
            written.open()?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// `A: laptop` for `laptop.json` or `laptop/results.json`. A page that is passed around should not
/// give away whole paths.
fn labels(paths: &[PathBuf]) -> Vec<String> {
    let label = |(letter, path): (char, &PathBuf)| {
        let in_folder = path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("results"));
        let folder = path.parent().and_then(Path::file_name).filter(|_| in_folder);
        match folder.or(if path.is_dir() { path.file_name() } else { path.file_stem() }) {
            Some(name) => format!("{letter}: {}", name.display()),
            None => letter.to_string(),
        }
    };
    ('A'..).zip(paths).map(label).collect()
}
