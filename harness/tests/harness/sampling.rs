//! Slices, rotations, pinning, the memory fallback and the pilot.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::thread;
use std::time::Duration;

use corobench_harness::*;
use corobench_reports::{Figure, Outcome};
use tempfile::NamedTempFile;

use crate::fixtures::*;

/// An effort that gives every process `slice_count` slices, however slow the machine is.
fn create_effort(processes: usize, slice_count: usize) -> Effort {
    let effort = Effort { slice_count, sampling_time: Duration::MAX, ..timing_effort() };
    effort.with_exact_processes(processes)
}

fn append_to_log(probe: &Probe, text: &str) {
    File::options().append(true).open(&probe.log).unwrap().write_all(text.as_bytes()).unwrap();
}

/// Appends `NAME` to the log in each iteration.
fn log_iterations<const NAME: char>(probe: Probe, bencher: &Bencher) -> MeasureResult {
    bencher.iter(|| {
        append_to_log(&probe, &NAME.to_string());
        probe.expected()
    })
}

fn sleep_in_iterations<const MILLISECONDS: u64>(probe: Probe, bencher: &Bencher) -> MeasureResult {
    bencher.iter(|| {
        thread::sleep(Duration::from_millis(MILLISECONDS));
        probe.expected()
    })
}

fn hold_memory<const MEBIBYTES: usize>(probe: Probe, bencher: &Bencher) -> MeasureResult {
    let _held = black_box(vec![1_u8; MEBIBYTES << 20]);
    CORRECT(probe, bencher)
}

fn are_paired(a: &Figure, b: &Figure) -> bool {
    a.rotations.iter().any(|round| b.rotations.contains(round))
}

#[test]
fn slices_alternate_in_rotating_order() {
    let log = NamedTempFile::new().unwrap();
    let contenders = [
        create_backend("a", log_iterations::<'a'>),
        create_backend("b", log_iterations::<'b'>),
        create_backend("c", log_iterations::<'c'>),
    ];
    let probe = Probe { log: log.path().into(), ..Probe::new("probe", 1) };
    let results = measure(&contenders, &create_plan([probe], create_effort(2, 2)));

    let mut order: Vec<char> = fs::read_to_string(&log).unwrap().chars().collect();
    order.dedup();
    // Each round is the warm-up of three new processes, then two rotations.
    let expected = ["abc", "abc", "bca", "abc", "bca", "cab"].concat().replace("aa", "a");
    assert_eq!(String::from_iter(order), expected);
    let reference_loop = results.reference_loop.as_ref().unwrap();
    for figure in ["a", "b", "c"].map(|name| get_times(&results, "probe", name)) {
        assert_eq!(figure.rotations, [[0, 1], [2, 3]]);
        assert_eq!(figure.rotations, reference_loop.rotations);
    }
}

#[test]
fn only_one_thread_workloads_are_pinned() {
    fn log_cpus(probe: Probe, bencher: &Bencher) -> MeasureResult {
        let status = fs::read_to_string("/proc/thread-self/status").unwrap();
        let cpus = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        append_to_log(&probe, cpus.unwrap());
        CORRECT(probe, bencher)
    }
    let log = NamedTempFile::new().unwrap();
    let probes = [("probe/1t", 1), ("probe/2t", 2)].map(|(name, threads)| Probe {
        name,
        threads,
        size: 1,
        log: log.path().into(),
    });
    let contenders = [create_backend("a", log_cpus), create_backend("b", log_cpus)];
    let results = measure(&contenders, &create_plan(probes, create_effort(1, 2)));

    let log = fs::read_to_string(&log).unwrap();
    let cpus: Vec<&str> = log.split_whitespace().collect();
    assert!(cpus[0].parse::<u32>().is_ok() && cpus[0] == cpus[1], "{cpus:?}");
    let own_status = fs::read_to_string("/proc/self/status").unwrap();
    assert!(own_status.contains(&format!("Cpus_allowed_list:\t{}\n", cpus[2])), "{cpus:?}");
    let [one, two] = ["probe/1t", "probe/2t"].map(|name| get_times(&results, name, "a"));
    assert_eq!(one.rotations, two.rotations);
}

#[test]
fn waiting_worker_is_stopped() {
    let publish_id: Measure = |probe, bencher| {
        append_to_log(&probe, &std::process::id().to_string());
        CORRECT(probe, bencher)
    };
    let wait_until_stopped: Measure = |probe, bencher| {
        let path = format!("/proc/{}/status", fs::read_to_string(&probe.log).unwrap());
        bencher.iter(|| {
            while !fs::read_to_string(&path).unwrap().contains("T (stopped)") {
                thread::yield_now();
            }
            probe.expected()
        })
    };
    let log = NamedTempFile::new().unwrap();
    let probe = Probe { log: log.path().into(), ..Probe::new("probe", 1) };
    let contenders = [create_backend("a", publish_id), create_backend("b", wait_until_stopped)];
    let results = measure(&contenders, &create_plan([probe], create_effort(1, 3)));
    assert_eq!(get_times(&results, "probe", "b").samples[0].len(), 3);
}

#[test]
fn samples_are_per_operation() {
    // A slice holds many iterations of ten operations, which must all be divided out.
    let effort = Effort { slice_time: Duration::from_millis(40), ..create_effort(1, 5) };
    let results = measure_probe(&[create_backend("a", sleep_in_iterations::<1>)], effort);
    let samples = &get_times(&results, "probe", "a").samples[0];
    let fastest = samples.iter().copied().fold(f64::MAX, f64::min);
    assert!((100_000.0..1_000_000.0).contains(&fastest), "{samples:?}");
}

#[test]
fn slow_case_gets_two_slices() {
    let effort = Effort { sampling_time: Duration::from_millis(5), ..create_effort(1, 8) };
    let results = measure_probe(&[create_backend("a", sleep_in_iterations::<10>)], effort);
    assert_eq!(get_times(&results, "probe", "a").samples[0].len(), 2);
}

#[test]
fn configuration_with_two_names_is_measured_once() {
    let probes = [Probe::new("first", 1), Probe::new("other", 2), Probe::new("alias", 1)];
    let results = measure(&[create_backend("a", CORRECT)], &create_plan(probes, timing_effort()));
    let [first, other, alias] =
        ["first", "other", "alias"].map(|name| get_times(&results, name, "a"));
    assert_eq!(first, alias);
    assert_ne!(first.samples, other.samples);
    assert_eq!(first.samples.len(), 1);
}

#[test]
fn workers_that_do_not_fit_together_are_paired_with_a_reference() {
    let contenders = [
        create_backend("reference", hold_memory::<40>),
        create_backend("a", hold_memory::<80>),
        create_backend("b", hold_memory::<80>),
        create_backend("large", hold_memory::<140>),
    ];
    let effort = Effort { memory_limit: 170 << 20, ..create_effort(2, 2) };
    let results = measure_probe(&contenders, effort);
    let [reference, a, b, large] =
        ["reference", "a", "b", "large"].map(|name| get_times(&results, "probe", name));
    assert!(are_paired(reference, a) && are_paired(reference, b));
    assert!(!are_paired(a, b) && !are_paired(reference, large));
    assert_eq!([a, b, large].map(|figure| figure.samples.len()), [2, 2, 2]);
}

#[test]
fn pilot_selects_the_variant_and_the_allocator_and_is_not_reported() {
    let fast_on_mimalloc: Measure = |probe, bencher| match Allocator::current() {
        Allocator::Mimalloc => CORRECT(probe, bencher),
        Allocator::System => sleep_in_iterations::<10>(probe, bencher),
    };
    let contenders = [
        create_backend("backend", fast_on_mimalloc),
        create_peer("peer", sleep_in_iterations::<10>)
            .with_variant("broken", Implementations::default().with::<Probe>(|_, _| panic!()))
            .with_variant("fast", Implementations::default().with(fast_on_mimalloc)),
    ];
    let results = measure_probe(&contenders, Effort { pilot: true, ..create_effort(1, 2) });
    let peer = get_case(&results, "probe", "peer");
    assert_eq!((peer.variant.as_str(), peer.allocator.as_str()), ("fast", "mimalloc"));
    assert_eq!(get_times(&results, "probe", "peer").rotations, [[0, 1]]);
    assert_eq!(get_case(&results, "probe", "backend").allocator, "system");
}

#[test]
fn wrong_checksum_in_an_unselected_variant_fails_the_case() {
    let wrong =
        Implementations::default().with::<Probe>(|_, bencher| bencher.iter(Checksum::default));
    let contenders = [create_peer("peer", CORRECT).with_variant("wrong", wrong)];
    let results = measure_probe(&contenders, Effort { pilot: true, ..timing_effort() });
    assert_eq!(results.cases[0].outcome, Outcome::Wrong);
}

#[test]
fn slice_starts_with_the_requested_warm_up_time() {
    const WARM_UP_TIME: Duration = Duration::from_millis(300);
    let warm_up: Measure =
        |probe, bencher| CORRECT(probe, &bencher.with_min_warm_up_time(WARM_UP_TIME));
    let results = measure_probe(&[create_backend("a", warm_up)], create_effort(1, 2));
    assert!(results.run.seconds >= 2.0 * WARM_UP_TIME.as_secs_f64());
    // The warm-up is no part of a sample.
    assert!(get_times(&results, "probe", "a").samples[0].iter().all(|&time| time < 1e6));
}
