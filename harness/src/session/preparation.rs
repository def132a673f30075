//! What precedes a case's first round: the processes that count, and the pilot.
//!
//! The pilot selects a variant and an allocator from samples that are not reported. Selecting on
//! the reported samples would bias them in favour of the contender with more candidates.

use std::time::{Duration, Instant};

use corobench_reports::Group;

use super::case::CaseState;
use super::launcher::Launcher;
use super::sampler::Sampler;
use crate::allocator::Allocator;
use crate::contender::Candidate;
use crate::effort::Effort;
use crate::outcome::Failure;
use crate::protocol::Mode;
use crate::workload::Method;

const PILOT_SLICE_COUNT: usize = 4;

/// The pilot's rounds on a cold workload, each of which gives only one sample.
const COLD_PILOT_ROUND_COUNT: usize = 3;

/// A candidate replaces an earlier one only below this ratio of times, so that equally fast
/// candidates do not alternate between runs.
const MAX_TIME_RATIO: f64 = 0.97;

/// With fewer allocator calls in its set-up and three iterations, a pilot would select by noise.
const NEGLIGIBLE_CALL_COUNT: u64 = 64;

/// A process that takes longer is too slow for a pilot that cannot change its time.
const SLOW_PROCESS_THRESHOLD: Duration = Duration::from_millis(25);

/// With this much time for each allocator call, of about 50 ns, the allocator's share is below 3%.
const NEGLIGIBLE_ALLOCATION_INTERVAL: Duration = Duration::from_micros(2);

/// Selects the candidate of `case` and counts its resources, as far as `effort` asks for either.
pub(super) fn prepare_case<'a>(launcher: &Launcher<'a>, effort: Effort, case: &mut CaseState<'a>) {
    let mut candidates = case.contender.list_candidates(case.workload);
    let run_count = |case: &CaseState| {
        launcher.run_process(case, Mode::Count)?.verify(case.workload.expected())
    };
    // Computed first, so that it is no part of `time`.
    case.workload.expected();
    let start = Instant::now();
    let mut counts = (effort.count && case.is_paired()).then(|| run_count(case));
    let time = start.elapsed();
    let is_allocator_irrelevant = match &counts {
        Some(Ok(result)) => {
            let call_count = result.total_allocator_calls;
            let min_time = NEGLIGIBLE_ALLOCATION_INTERVAL.mul_f64(call_count as f64);
            // A task's process spends most of `time` starting threads and counting their shares.
            let is_slow = time > min_time.max(SLOW_PROCESS_THRESHOLD)
                && case.workload.description().group != Group::Tasks;
            call_count < NEGLIGIBLE_CALL_COUNT || is_slow
        }
        Some(Err(failure)) => matches!(failure, Failure::Skipped(_)),
        None => false,
    };
    candidates
        .retain(|candidate| candidate.allocator == Allocator::System || !is_allocator_irrelevant);

    let has_pilot =
        effort.pilot && effort.processes > 0 && case.workload.method() != Method::Memory;
    if has_pilot && candidates.len() > 1 {
        let counted_variant = case.candidate.variant_index;
        run_pilot(launcher, effort, case, candidates);
        let is_wrong = matches!(counts, Some(Err(Failure::WrongChecksum(_))));
        if case.candidate.variant_index != counted_variant && !is_wrong {
            counts = counts.map(|_| run_count(case));
        }
    }
    if let Some(result) = counts {
        case.record_process(result);
    }
    if effort.count && case.workload.method() != Method::Latency {
        count_pool_usage(launcher, case);
    }
}

fn count_pool_usage(launcher: &Launcher, case: &mut CaseState) {
    if case.contender.has_pool_counters() && case.failure.is_none() {
        let result = launcher.run_process(case, Mode::CountPools).map(|mut result| {
            // The counters may distort the other figures of this process.
            result.samples.retain(|(metric, _)| case.contender.has_pool_counter(metric));
            result
        });
        case.record_process(result);
    }
}

/// Sets `case.candidate` to the fastest of `candidates`. A wrong checksum from any fails the case.
fn run_pilot<'a>(
    launcher: &Launcher<'a>,
    effort: Effort,
    case: &mut CaseState<'a>,
    candidates: Vec<Candidate>,
) {
    let mut trials: Vec<CaseState> = (candidates.into_iter())
        .map(|candidate| CaseState::new(case.workload, case.contender, candidate))
        .collect();
    let sampling_time = effort.sampling_time / 2;
    let mut sampler =
        Sampler::new(Effort { slice_count: PILOT_SLICE_COUNT, sampling_time, ..effort });
    let is_cold = case.workload.method() == Method::Cold;
    for round_index in 0..if is_cold { COLD_PILOT_ROUND_COUNT } else { 1 } {
        sampler.run_round(launcher, &mut trials, round_index);
    }

    let mut failures = trials.iter().filter_map(|trial| trial.failure.clone());
    let wrong_checksum =
        failures.clone().find(|failure| matches!(failure, Failure::WrongChecksum(_)));
    let fastest = (trials.iter().filter(|trial| trial.failure.is_none()))
        .filter_map(|trial| Some((trial.candidate, trial.first_figure()?)))
        .reduce(|best, next| {
            let ratio = next.1.estimate_ratio(best.1);
            if ratio.is_some_and(|ratio| ratio.value < MAX_TIME_RATIO) { next } else { best }
        });
    match (wrong_checksum, fastest) {
        (Some(failure), _) => case.fail(failure),
        (None, Some((candidate, _))) => case.candidate = candidate,
        (None, None) => case.failure = failures.next(),
    }
}
