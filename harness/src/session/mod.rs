//! The parent's side of a measurement: which processes run, and in what order.
//!
//! Every round passes through all rotation groups, so an interval over rounds spans the whole run,
//! while a ratio compares slices that are milliseconds apart.

mod case;
mod environment;
mod launcher;
mod preparation;
mod progress;
mod reference_loop;
mod sampler;
mod table;

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use corobench_reports::{self as reports, Results, Run};

use self::case::CaseState;
use self::environment::SystemSnapshot;
use self::launcher::Launcher;
use self::progress::Progress;
use self::sampler::Sampler;
use self::table::CaseTable;
use crate::contender::Contender;
use crate::effort::COLD_ROUND_FACTOR;
use crate::error::Error;
use crate::outcome::Failure;
use crate::plan::Plan;
use crate::workload::Method;

/// The interval at which the results so far are offered for saving.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(15);

/// The rounds that ignore the total time limit: one round gives no interval.
const GUARANTEED_ROUND_COUNT: usize = 2;

/// One measurement of a [`Plan`].
pub struct Session<'a> {
    plan: &'a Plan,
    table: CaseTable<'a>,
    /// The selected contenders, with the versions of external ones once they are known.
    contenders: Vec<(&'a Contender, reports::Contender)>,
    launcher: Launcher<'a>,
    sampler: Sampler,
    snapshot: SystemSnapshot,
    start_time: SystemTime,
    start: Instant,
    last_checkpoint: Instant,
    round_index: usize,
    warnings: Vec<String>,
}

impl<'a> Session<'a> {
    /// Selects the cases of `plan`, and starts the clock of its total time limit.
    ///
    /// A worker is a copy of this program with `worker_arguments`, which must make it call
    /// [`run_worker_if_requested`](crate::run_worker_if_requested) with the same `contenders`.
    ///
    /// # Errors
    /// If the plan selects nothing, or a name is not unique.
    pub fn new(
        contenders: &'a [Contender],
        worker_arguments: &'a [String],
        plan: &'a Plan,
    ) -> Result<Self, Error> {
        let table = CaseTable::new(contenders, plan)?;
        let selected = contenders.iter().filter(|contender| table.includes(contender));
        Ok(Self {
            plan,
            contenders: selected.map(|contender| (contender, contender.info.clone())).collect(),
            table,
            launcher: Launcher::new(plan, worker_arguments)?,
            sampler: Sampler::new(plan.effort),
            snapshot: SystemSnapshot::take(),
            start_time: SystemTime::now(),
            start: Instant::now(),
            last_checkpoint: Instant::now(),
            round_index: 0,
            warnings: Vec::new(),
        })
    }

    /// Whether the contender named `name` has a selected case.
    pub fn includes_contender(&self, name: &str) -> bool {
        self.contenders.iter().any(|(contender, _)| contender.name() == name)
    }

    /// Measures every case, and periodically passes the results so far to `checkpoint`.
    pub fn run(mut self, checkpoint: &mut dyn FnMut(Results)) -> Results {
        let mut progress = Progress::new(self.plan.show_progress);
        self.build_externals(&progress);
        self.run_rounds(&mut progress, checkpoint);
        let short_count = self.table.iter().filter(|case| case.is_active()).count();
        if short_count > 0 && !self.is_interrupted() {
            self.warnings.push(format!(
                "The time limit was reached, so {short_count} cases had fewer processes than planned."
            ));
        } else if !self.is_interrupted() {
            self.schedule_extra_rounds();
            self.run_rounds(&mut progress, checkpoint);
        }
        self.collect_results()
    }

    /// Runs criterion itself on each selected Rust case that is timed warm, with the contender's
    /// default variant and allocator. `arguments` are criterion's flags, and it saves its data in
    /// `output_directory`. Each item is `workload/contender` with criterion's output for it.
    pub fn run_criterion(
        &self,
        arguments: &[String],
        output_directory: &Path,
    ) -> impl Iterator<Item = (String, Result<String, Failure>)> {
        self.table.rows.iter().filter_map(move |&(workload, contender)| {
            let case = self.table.find_case(workload, contender)?;
            (case.is_paired() && workload.method() == Method::Warm).then(|| {
                let name = format!("{}/{}", workload.name(), contender.name());
                if self.plan.show_progress {
                    _ = writeln!(io::stderr(), "Benchmarking {name}");
                }
                (
                    name,
                    self.launcher.run_criterion(case, workload.name(), arguments, output_directory),
                )
            })
        })
    }

    fn is_interrupted(&self) -> bool {
        self.plan.stop.load(Ordering::Relaxed)
    }

    fn compute_time_until_limit(&self) -> Duration {
        let limit = self.plan.effort.total_time_limit.unwrap_or(Duration::MAX);
        limit.saturating_sub(self.start.elapsed())
    }

    fn build_externals(&mut self, progress: &Progress) {
        for (index, (contender, info)) in self.contenders.iter_mut().enumerate() {
            let Some(program) = contender.as_external() else { continue };
            progress.show_message(&format!("building {}", contender.name()));
            match self.launcher.build_external(program, index) {
                Ok(version) => info.version = version,
                Err(failure) => (self.table.iter_mut())
                    .filter(|case| std::ptr::eq(case.contender, *contender))
                    .for_each(|case| case.fail(failure.clone())),
            }
        }
    }

    /// Runs rounds until no case has any left, the time limit is reached or the user interrupts.
    fn run_rounds(&mut self, progress: &mut Progress, checkpoint: &mut dyn FnMut(Results)) {
        while self.table.iter().any(CaseState::is_active) {
            for group_index in 0..self.table.groups.len() {
                let is_over_limit = self.round_index >= GUARANTEED_ROUND_COUNT
                    && self.compute_time_until_limit().is_zero();
                if is_over_limit || self.is_interrupted() {
                    return;
                }
                let Some(case) =
                    self.table.groups[group_index].iter().find(|case| case.is_active())
                else {
                    continue;
                };
                let label = format!("round {}: {}", self.round_index + 1, case.workload.name());
                progress.update(&label, self.start.elapsed(), self.estimate_remaining_time());
                self.run_group(group_index);
                if self.last_checkpoint.elapsed() > CHECKPOINT_INTERVAL {
                    checkpoint(self.collect_results());
                    self.last_checkpoint = Instant::now();
                }
            }
            self.round_index += 1;
        }
    }

    fn run_group(&mut self, group_index: usize) {
        let (effort, cases) = (self.plan.effort, &mut self.table.groups[group_index]);
        let is_first_round = self.round_index == 0;
        for case in cases.iter_mut().filter(|case| is_first_round && case.is_active()) {
            preparation::prepare_case(&self.launcher, effort, case);
            // Without rounds, a case that has no counting process needs one to be verified.
            if effort.processes == 0 && case.is_paired() {
                case.remaining_rounds = 0;
            }
        }
        let is_cold = cases[0].workload.method() == Method::Cold;
        let repetitions = if is_cold && !is_first_round { COLD_ROUND_FACTOR } else { 1 };
        for repetition in 0..repetitions {
            self.sampler.run_round(&self.launcher, cases, self.round_index + repetition);
            for case in cases.iter_mut().filter(|case| case.is_active()) {
                if is_first_round {
                    case.remaining_rounds = plan_round_count(self.plan, case);
                }
                case.remaining_rounds = case.remaining_rounds.saturating_sub(1);
            }
        }
    }

    /// Repeats the regular number of rounds for the plan's extra workloads, as far as they fit in
    /// the extra time. The batch is fixed in advance: stopping once an interval is narrow enough
    /// would make intervals too narrow.
    fn schedule_extra_rounds(&mut self) {
        let mut spare_time = self.plan.effort.extra_time.min(self.compute_time_until_limit());
        if spare_time.is_zero() {
            return;
        }
        for name in (self.plan.select_extra_workloads)(&self.collect_results()) {
            let Some(workload) = self.plan.workloads.iter().find(|other| other.name() == name)
            else {
                continue;
            };
            let cases: Vec<_> = (self.table.iter_mut())
                .filter(|case| case.has_configuration_of(workload) && case.is_paired())
                .filter(|case| case.failure.is_none() && case.remaining_rounds == 0)
                .map(|case| (plan_round_count(self.plan, case), case))
                .collect();
            let times =
                cases.iter().filter_map(|(count, case)| Some(case.round_time? * *count as u32));
            if let Some(remainder) = spare_time.checked_sub(times.sum()) {
                spare_time = remainder;
                cases.into_iter().for_each(|(count, case)| case.remaining_rounds = count);
            }
        }
    }

    /// An estimate from the latest process of each case, or from the mean for one that has had none.
    fn estimate_remaining_time(&self) -> Duration {
        let times: Vec<Duration> = self.table.iter().filter_map(|case| case.round_time).collect();
        let mean_time = times.iter().sum::<Duration>() / times.len().max(1) as u32;
        let estimate_case = |case: &CaseState| match case.round_time {
            Some(time) => time * case.remaining_rounds as u32,
            None => mean_time * self.plan.effort.processes as u32,
        };
        let total: Duration =
            self.table.iter().filter(|case| case.is_active()).map(estimate_case).sum();
        total.min(self.compute_time_until_limit())
    }

    fn collect_results(&self) -> Results {
        let since_epoch = self.start_time.duration_since(SystemTime::UNIX_EPOCH);
        let run = Run {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started: since_epoch.unwrap_or_default().as_secs(),
            seconds: self.start.elapsed().as_secs_f64(),
            command: String::new(),
            interrupted: self.is_interrupted(),
        };
        let mut results = Results::new(run, self.snapshot.describe_environment());
        results.environment.warnings.extend(self.warnings.iter().cloned());
        results.contenders = self.contenders.iter().map(|(_, info)| info.clone()).collect();
        results.workloads = self.table.list_workloads();
        results.cases = self.table.list_cases();
        let reference_loop = &self.sampler.reference_loop;
        results.reference_loop = reference_loop.is_paired().then(|| reference_loop.clone());
        results
    }
}

/// The regular number of rounds of `case`, which has had its first.
fn plan_round_count(plan: &Plan, case: &CaseState) -> usize {
    let (method, is_backend) = (case.workload.method(), case.contender.is_backend());
    plan.effort.compute_round_count(method, is_backend, case.round_time.unwrap_or_default())
}
