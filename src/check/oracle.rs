//! `corobench check --oracle kotlin`: expected traces from real Kotlin.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use corobench_conformance::oracle::Verdict;
use corobench_conformance::scenario::{Layer, Scenario};
use corobench_conformance::{generate, kotlin};
use signal_hook::consts::TERM_SIGNALS;

use super::Args;
use crate::console;

/// Kotlin compiles a few dozen scenarios a second.
const DEFAULT_CASES: u64 = 200;

/// Runs `given_scenarios` in Kotlin, or generated ones if it is empty. Returns `None` if interrupted.
pub fn run_oracle(
    args: &Args,
    given_scenarios: Vec<Scenario>,
    out: &mut dyn Write,
) -> anyhow::Result<Option<Verdict>> {
    ensure!(args.cases != Some(0), "--oracle with --cases 0 would check nothing");
    run_interruptibly(|interrupt_flag| record_scenarios(interrupt_flag, args, given_scenarios, out))
}

fn record_scenarios(
    interrupt_flag: &Arc<AtomicBool>,
    args: &Args,
    given_scenarios: Vec<Scenario>,
    out: &mut dyn Write,
) -> anyhow::Result<Verdict> {
    let toolchain = kotlin::Toolchain::find()?;
    // Created first, so that an unwritable directory is reported before the compilation.
    let staging_file = args.record.as_deref().map(create_staging_file).transpose()?;
    let scenarios =
        if given_scenarios.is_empty() { generate_scenarios(args, out)? } else { given_scenarios };

    let progress_bar = console::progress_bar("running Kotlin", scenarios.len() as u64);
    let verdict =
        Verdict::of(&toolchain, scenarios, interrupt_flag, |count| progress_bar.inc(count as u64))?;
    drop(progress_bar);
    writeln!(out, "{verdict}")?;
    if let (Some(path), Some(mut file)) = (&args.record, staging_file) {
        let written = verdict.recorded.iter().try_for_each(|scenario| writeln!(file, "{scenario}"));
        written
            .and_then(|()| Ok(file.persist_noclobber(path)?))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(verdict)
}

/// Runs `work` with a flag that the termination signals set, so that it can clean up, and returns `None` if one
/// arrived. Afterwards those signals have their default action again.
fn run_interruptibly<T>(
    work: impl FnOnce(&Arc<AtomicBool>) -> anyhow::Result<T>,
) -> anyhow::Result<Option<T>> {
    let [interrupt_flag, is_finished] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, is_finished.clone())
            .and_then(|_| signal_hook::flag::register(signal, interrupt_flag.clone()))
            .context("cannot install the handler for termination signals")?;
    }
    let result = work(&interrupt_flag);
    is_finished.store(true, SeqCst);
    (!interrupt_flag.load(SeqCst)).then_some(result).transpose()
}

/// Generates scenarios of alternating layers, and prints the seed so that a failure can be reproduced.
fn generate_scenarios(args: &Args, out: &mut dyn Write) -> anyhow::Result<Vec<Scenario>> {
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    let (seed, count) = (args.seed.unwrap_or_else(now), args.cases.unwrap_or(DEFAULT_CASES));
    writeln!(out, "Generated {count} scenarios with --seed {seed}.")?;
    let layers = [Layer::Core, Layer::Structured].into_iter().cycle();
    let scenario = |(index, layer)| generate::scenario(layer, seed, index / 2);
    Ok((0..count).zip(layers).map(scenario).collect())
}

/// Creates a temporary file that can be renamed to `path`, which must not exist.
fn create_staging_file(path: &Path) -> anyhow::Result<tempfile::NamedTempFile> {
    ensure!(
        fs::symlink_metadata(path).is_err(),
        "{} exists, and --record does not replace files",
        path.display()
    );
    // `create_new` gives the default permissions, where `tempfile` would give 0600.
    tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(path), |staging_path| fs::File::create_new(staging_path))
        .with_context(|| format!("cannot write {}", path.display()))
}
