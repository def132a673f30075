//! Checks that several runs on one machine give the same answers.
//!
//! ```text
//! cargo run -p corobench-benches --example repeatability -- RUN_DIRECTORY...
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use corobench_reports::names::Parameter;
use corobench_reports::{DesignOutcome, Results, Role, compare_designs, find_crossover};

/// Limits on a ratio's *movement*: its largest value over the runs, divided by its smallest.
const MAX_MEDIAN_MOVEMENT: f64 = 1.1;
const MAX_ONE_THREAD_MOVEMENT: f64 = 1.35;

const MAX_RUN_SECONDS: f64 = 180.0;

struct Run {
    results: Results,
    /// The times in `results.csv`, by workload and contender.
    times: BTreeMap<(String, String), f64>,
}

impl Run {
    fn read(directory: &Path) -> Result<Self, Box<dyn Error>> {
        let results = Results::read(&directory.join("results.json"))?;
        let mut times = BTreeMap::new();
        for line in fs::read_to_string(directory.join("results.csv"))?.lines() {
            if let [workload, contender, "time_ns", value, ..] = Vec::from_iter(line.split(','))[..]
                // A skipped case has no value.
                && !value.is_empty()
            {
                times.insert((workload.to_owned(), contender.to_owned()), value.parse()?);
            }
        }
        Ok(Self { results, times })
    }

    fn compute_ratio(&self, workload: &str, [a, b]: [&str; 2]) -> Option<f64> {
        let get_time = |name: &str| self.times.get(&(workload.to_owned(), name.to_owned()));
        Some(get_time(a)? / get_time(b)?)
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let directories = env::args_os().skip(1).map(PathBuf::from);
    let runs = directories.map(|path| Run::read(&path)).collect::<Result<Vec<_>, _>>()?;
    if runs.len() < 2 {
        return Err("expected the output directories of two or more runs".into());
    }
    let failures = [check_ratios, check_verdicts, check_crossover, check_durations]
        .map(|check| check(&runs))
        .concat();
    failures.iter().for_each(|failure| println!("FAILED: {failure}"));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Checks the movement of the ratio of each pair of backends, on each timed workload.
fn check_ratios(runs: &[Run]) -> Vec<String> {
    let Results { contenders, workloads, .. } = &runs[0].results;
    let backends: Vec<_> = contenders.iter().filter(|backend| backend.role != Role::Peer).collect();
    let pairs = (0..backends.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
    let mut failures = Vec::new();
    for pair in pairs.map(|pair| pair.map(|index| backends[index].name.as_str())) {
        let label = pair.join(" / ");
        let (mut movements, mut max_one_thread) = (Vec::new(), (1.0, ""));
        for workload in workloads {
            let name = workload.name.as_str();
            let ratios: Vec<f64> =
                runs.iter().filter_map(|run| run.compute_ratio(name, pair)).collect();
            if ratios.len() == runs.len() {
                let movement = ratios.iter().copied().fold(0.0, f64::max)
                    / ratios.iter().copied().fold(f64::MAX, f64::min);
                movements.push(movement);
                if workload.thread_count() == 1 && movement > max_one_thread.0 {
                    max_one_thread = (movement, name);
                }
                if workload.thread_count() == 1 && movement > MAX_ONE_THREAD_MOVEMENT {
                    failures
                        .push(format!("{label} on {name} moves by {movement:.2}: {ratios:.2?}"));
                }
            } else if !ratios.is_empty() {
                failures.push(format!("{label} on {name} is in only {} runs", ratios.len()));
            }
        }
        movements.sort_by(f64::total_cmp);
        let median = movements.get(movements.len() / 2).copied().unwrap_or(f64::INFINITY);
        let (max, name) = max_one_thread;
        println!("{label}: median movement {median:.3}; on one thread at most {max:.3} ({name})");
        if median > MAX_MEDIAN_MOVEMENT {
            failures.push(format!("{label} moves by a median of {median:.3}"));
        }
    }
    failures.extend((backends.len() < 2).then(|| "fewer than two backends ran".to_owned()));
    failures
}

/// Checks that no workload has two different conclusive verdicts.
fn check_verdicts(runs: &[Run]) -> Vec<String> {
    let (conclusive, inconclusive): (Vec<_>, Vec<_>) = (runs.iter())
        .flat_map(|run| compare_designs(&run.results))
        .partition(|(_, outcome)| *outcome != DesignOutcome::Inconclusive);
    println!("verdicts: {} conclusive, {} inconclusive", conclusive.len(), inconclusive.len());
    let mut outcomes = BTreeMap::<_, BTreeSet<_>>::new();
    for (workload, outcome) in conclusive {
        outcomes.entry(workload).or_default().insert(outcome);
    }
    let contradictions = outcomes.into_iter().filter(|(_, outcomes)| outcomes.len() > 1);
    contradictions
        .map(|(workload, outcomes)| format!("{workload} has the verdicts {outcomes:?}"))
        .collect()
}

/// Checks that each end of the crossover in calls moves by at most one point of the sweep.
fn check_crossover(runs: &[Run]) -> Vec<String> {
    let crossovers =
        Vec::from_iter(runs.iter().map(|run| find_crossover(&run.results, Parameter::Calls)));
    println!("crossovers in calls: {crossovers:?}");
    let name = Parameter::Calls.name();
    let sweep = runs[0].results.workloads.iter().filter(|workload| workload.swept == [name]);
    let points: Vec<u64> = sweep.map(|workload| workload.parameters[name]).collect();
    let count_steps =
        |a: u64, b: u64| points.iter().filter(|&&point| a < point && point <= b).count();
    let mut pairs = crossovers.iter().flat_map(|a| crossovers.iter().map(move |b| (a, b)));
    let is_stable = pairs.all(|pair| match pair {
        (Some(a), Some(b)) => {
            count_steps(*a.start(), *b.start()).max(count_steps(*a.end(), *b.end())) <= 1
        }
        (a, b) => a == b,
    });
    Vec::from_iter((!is_stable).then(|| "the crossover moves by more than one step".to_owned()))
}

fn check_durations(runs: &[Run]) -> Vec<String> {
    let seconds: Vec<f64> = runs.iter().map(|run| run.results.run.seconds).collect();
    println!("durations in seconds: {seconds:.0?}");
    let slow_runs = seconds.into_iter().filter(|&seconds| seconds > MAX_RUN_SECONDS);
    slow_runs.map(|seconds| format!("a run took {seconds:.0} s")).collect()
}
