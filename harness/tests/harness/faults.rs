//! A contender that misbehaves loses one row, which gives the reason.

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use corobench_harness::*;
use corobench_reports::Outcome;

use crate::fixtures::*;

#[track_caller]
fn assert_outcome(faulty: Measure, effort: Effort, outcome: Outcome, reason: &str) {
    let contenders = [create_backend("faulty", faulty), create_backend("correct", CORRECT)];
    let results = measure_probe(&contenders, effort);
    assert_eq!(get_case(&results, "probe", "correct").outcome, Outcome::Measured);
    let case = get_case(&results, "probe", "faulty");
    assert!(case.outcome == outcome && case.note.contains(reason), "{case:?}");
    assert!(case.figures.is_empty());
}

fn park_forever() -> ! {
    loop {
        thread::park();
    }
}

#[test]
fn panic_is_quoted() {
    let measure: Measure = |probe, bencher| {
        let mut iterations = 0..1;
        // The second iteration is below criterion's frames.
        bencher.iter(|| iterations.next().map(|_| probe.expected()).expect("the message"))
    };
    assert_outcome(measure, timing_effort(), Outcome::Failed, "the message");
}

#[test]
fn crash_names_its_signal() {
    assert_outcome(|_, _| std::process::abort(), timing_effort(), Outcome::Failed, "SIGABRT");
}

#[test]
fn early_exit_is_a_failure() {
    let exit: Measure = |_, _| std::process::exit(0);
    assert_outcome(exit, timing_effort(), Outcome::Failed, "exited without a result");
}

#[test]
fn implementation_that_never_iterates_is_a_failure() {
    let measure: Measure = |_, _| Ok(ProcessResult::default());
    assert_outcome(measure, timing_effort(), Outcome::Failed, "`Bencher::iter`");
}

#[test]
fn hang_times_out() {
    let effort = Effort { timeout: Duration::from_secs(3), ..timing_effort() };
    assert_outcome(|_, _| park_forever(), effort, Outcome::Failed, "timed out after 3s");
}

#[test]
fn memory_limit_is_enforced() {
    let allocate: Measure = |_, _| {
        let _held = black_box(vec![1_u8; 200 << 20]);
        park_forever()
    };
    let effort = Effort { memory_limit: 100 << 20, ..timing_effort() };
    assert_outcome(allocate, effort, Outcome::Failed, "memory limit of 100 MiB");
}

#[test]
fn live_set_stops_before_the_memory_limit() {
    let allocate: Measure = |probe, bencher| {
        bencher.create_live_set(1000, |_| vec![1_u8; 1 << 20]).require_all()?;
        CORRECT(probe, bencher)
    };
    let effort = Effort { memory_limit: 100 << 20, ..timing_effort() };
    assert_outcome(allocate, effort, Outcome::Skipped, "not fit in the memory limit of 100 MiB");
}

#[test]
fn wrong_sum_in_the_warm_up_is_detected() {
    let measure: Measure = |probe, bencher| {
        let mut error = Checksum { sum: 1, count: 0 };
        bencher.iter(|| probe.expected() + std::mem::take(&mut error))
    };
    assert_outcome(measure, timing_effort(), Outcome::Wrong, "expected");
}

#[test]
fn wrong_count_is_detected() {
    let measure: Measure =
        |probe, bencher| bencher.iter(|| Checksum { count: 0, ..probe.expected() });
    assert_outcome(measure, Effort::at(Scale::Small), Outcome::Wrong, "count 0");
}
