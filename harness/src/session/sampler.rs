//! One round: a new process for each case, with time slices in rotation.

use std::time::{Duration, Instant};

use corobench_reports::{Figure, Metric};
use corobench_supervisor::{Worker, read_resident_bytes};

use super::case::{CaseState, Isolation};
use super::launcher::{Launcher, receive_response};
use super::reference_loop::time_reference_loop;
use crate::effort::Effort;
use crate::outcome::Failure;
use crate::protocol::{Mode, Response};
use crate::system::{self, CpuPin};
use crate::workload::Method;

/// The slices of a process, however slow it is.
const MIN_SLICE_COUNT: usize = 2;

/// Runs rounds, numbers their rotations, and times the reference loop in each.
pub(super) struct Sampler {
    effort: Effort,
    cpus: Vec<usize>,
    /// The number of rotations so far.
    rotation_count: u64,
    pub reference_loop: Figure,
}

/// A worker that has warmed up, and is stopped except during its slices.
struct LiveWorker {
    case_index: usize,
    worker: Worker,
    resident_bytes: u64,
    set_up_time: Duration,
    sampling_time: Duration,
    slices: Vec<(u64, f64)>,
}

/// What one round works on.
struct Round<'r, 'a> {
    launcher: &'r Launcher<'a>,
    cases: &'r mut [CaseState<'a>],
    index: usize,
    cpu: Option<usize>,
}

impl Sampler {
    pub fn new(effort: Effort) -> Self {
        let reference_loop = Figure::new(Metric::TIME, Vec::new());
        Self { effort, cpus: system::list_allowed_cpus(), rotation_count: 0, reference_loop }
    }

    /// Gives each active case one process. The cases of a configuration must be adjacent.
    pub fn run_round<'a>(
        &mut self,
        launcher: &Launcher<'a>,
        cases: &mut [CaseState<'a>],
        round_index: usize,
    ) {
        // Rounds alternate between CPUs, so that one contended core affects only some of them.
        let cpu = self.cpus.iter().rev().cycle().nth(round_index).copied();
        let mut round = Round { launcher, cases, index: round_index, cpu };
        self.run_paired(&mut round);
        self.run_unpaired(&mut round);
    }

    fn run_paired(&mut self, round: &mut Round) {
        let mut workers = Vec::new();
        for index in round.list_paired(Isolation::Shared) {
            self.add_worker(round, &mut workers, index, Isolation::WithReference);
        }
        let shared: Vec<usize> = workers.iter().map(|worker| worker.case_index).collect();
        self.run_rotations(round, workers);

        for index in round.list_paired(Isolation::WithReference) {
            let workload = round.cases[index].workload;
            let candidates = shared.iter().filter(|&&other| round.cases[other].failure.is_none());
            let reference =
                candidates.min_by_key(|&&other| !round.cases[other].has_configuration_of(workload));
            let mut workers = Vec::new();
            if let Some(&reference) = reference {
                self.add_worker(round, &mut workers, reference, Isolation::Alone);
            }
            if self.add_worker(round, &mut workers, index, Isolation::Alone) {
                self.run_rotations(round, workers);
            }
        }

        for index in round.list_paired(Isolation::Alone) {
            let mut workers = Vec::new();
            self.add_worker(round, &mut workers, index, Isolation::Alone);
            self.run_rotations(round, workers);
        }
    }

    fn run_unpaired(&self, round: &mut Round) {
        let mut indices: Vec<usize> = (0..round.cases.len())
            .filter(|&index| round.cases[index].is_active() && !round.cases[index].is_paired())
            .collect();
        rotate(&mut indices, round.index);
        for index in indices {
            let case = &mut round.cases[index];
            let is_memory = case.workload.method() == Method::Memory;
            let mode = if is_memory { Mode::Count } else { self.create_sample_mode() };
            let start = Instant::now();
            case.record_process(round.launcher.run_process(case, mode));
            case.round_time = Some(start.elapsed());
        }
    }

    fn create_sample_mode(&self) -> Mode {
        Mode::Sample { slice_time: self.effort.slice_time, slice_count: self.effort.slice_count }
    }

    /// Starts the worker of `case_index` in the memory that `workers` leave, and returns whether
    /// it has joined them. If that memory is too little, the case's isolation becomes `fallback`.
    fn add_worker(
        &self,
        round: &mut Round,
        workers: &mut Vec<LiveWorker>,
        case_index: usize,
        fallback: Isolation,
    ) -> bool {
        let used_bytes: u64 = workers.iter().map(|worker| worker.resident_bytes).sum();
        let memory_limit = self.effort.memory_limit.saturating_sub(used_bytes);
        match self.start_worker(round, case_index, memory_limit) {
            Ok(worker) => {
                workers.push(worker);
                return true;
            }
            Err(Failure::InsufficientMemory(_) | Failure::MemoryLimitExceeded(_))
                if !workers.is_empty() =>
            {
                round.cases[case_index].isolation = fallback;
            }
            Err(failure) => round.cases[case_index].fail(failure),
        }
        false
    }

    fn start_worker(
        &self,
        round: &Round,
        case_index: usize,
        memory_limit: u64,
    ) -> Result<LiveWorker, Failure> {
        let start = Instant::now();
        let (case, mode) = (&round.cases[case_index], self.create_sample_mode());
        let mut worker = round.launcher.spawn_worker(case, mode, memory_limit, round.cpu)?;
        match receive_response(&mut worker)? {
            Response::Ready => worker.pause(),
            response => return Err(convert_unexpected(response)),
        }
        let resident_bytes = read_resident_bytes(worker.id()).unwrap_or(0);
        // The supervisor polls too rarely to notice a short set-up.
        if resident_bytes > memory_limit {
            return Err(corobench_supervisor::Error::MemoryLimit(memory_limit).into());
        }
        Ok(LiveWorker {
            case_index,
            worker,
            resident_bytes,
            set_up_time: start.elapsed(),
            sampling_time: Duration::ZERO,
            slices: Vec::new(),
        })
    }

    /// Gives `workers` their slices, records the samples, and kills the workers.
    fn run_rotations(&mut self, round: &mut Round, mut workers: Vec<LiveWorker>) {
        // Sharing the workers' CPU keeps it from idling between slices.
        let pin = round.cpu.map(CpuPin::new);
        let mut reference_times = Vec::new();
        for slice_index in 0..self.effort.slice_count {
            let order = self.order_workers(round, &workers, slice_index);
            if order.is_empty() {
                break;
            }
            let rotation = self.rotation_count;
            self.rotation_count += 1;
            reference_times.push((rotation, round_sample(time_reference_loop())));
            for index in order {
                let worker = &mut workers[index];
                let case = &mut round.cases[worker.case_index];
                if let Err(failure) = worker.run_slice(case, rotation) {
                    case.fail(failure);
                }
            }
        }
        drop(pin);
        if !reference_times.is_empty() {
            self.reference_loop.push_paired_round(reference_times);
        }
        for LiveWorker { case_index, worker, set_up_time, sampling_time, slices, .. } in workers {
            let start = Instant::now();
            drop(worker);
            round.cases[case_index].round_time =
                Some(set_up_time + sampling_time + start.elapsed());
            round.cases[case_index].record_slices(slices);
        }
    }

    /// The indices of the workers that get slice `slice_index`. Those of one configuration stay
    /// adjacent. Both the configurations and the workers of each rotate by one with every slice.
    fn order_workers(
        &self,
        round: &Round,
        workers: &[LiveWorker],
        slice_index: usize,
    ) -> Vec<usize> {
        let get_case = |index: usize| &round.cases[workers[index].case_index];
        let needs_slice = |&index: &usize| {
            let has_time = workers[index].sampling_time < self.effort.sampling_time;
            get_case(index).failure.is_none()
                && match get_case(index).workload.method() {
                    Method::Cold => slice_index == 0,
                    _ => slice_index < MIN_SLICE_COUNT || has_time,
                }
        };
        let mut indices: Vec<usize> = (0..workers.len()).filter(needs_slice).collect();
        let mut configurations: Vec<&mut [usize]> = indices
            .chunk_by_mut(|&a, &b| get_case(a).has_configuration_of(get_case(b).workload))
            .collect();
        let offset = round.index + slice_index;
        rotate(&mut configurations, offset);
        configurations.iter_mut().for_each(|indices| rotate(indices, offset));
        configurations.into_iter().flatten().map(|index| *index).collect()
    }
}

impl Round<'_, '_> {
    fn list_paired(&self, isolation: Isolation) -> Vec<usize> {
        let is_selected =
            |case: &CaseState| case.is_active() && case.is_paired() && case.isolation == isolation;
        (0..self.cases.len()).filter(|&index| is_selected(&self.cases[index])).collect()
    }
}

impl LiveWorker {
    fn run_slice(&mut self, case: &CaseState, rotation: u64) -> Result<(), Failure> {
        let start = Instant::now();
        self.worker.send("");
        self.worker.resume();
        let response = receive_response(&mut self.worker);
        // A scheduler's idle threads would otherwise spin during the next worker's slice.
        self.worker.pause();
        self.sampling_time += start.elapsed();
        let result = match response? {
            Response::Slice(result) => result.verify(case.workload.expected())?,
            response => return Err(convert_unexpected(response)),
        };
        let times = result.samples.into_iter().flat_map(|(_, times)| times);
        self.slices.extend(times.map(|time| (rotation, round_sample(time))));
        Ok(())
    }
}

fn convert_unexpected(response: Response) -> Failure {
    match response {
        Response::Finished(Err(failure)) => failure,
        _ => Failure::Failed("the implementation did not call `Bencher::iter` once".into()),
    }
}

fn rotate<T>(items: &mut [T], offset: usize) {
    items.rotate_left(offset.checked_rem(items.len()).unwrap_or(0));
}

/// Rounds to five significant digits, which halves the size of a results file.
fn round_sample(sample: f64) -> f64 {
    format!("{sample:.4e}").parse().unwrap_or(sample)
}
