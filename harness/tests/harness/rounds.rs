//! The number and the order of rounds, with external contenders that start no process.

use std::assert_matches;
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use corobench_harness::*;
use corobench_reports::{Metric, Outcome, Role};

use crate::fixtures::*;

type Log = Rc<RefCell<Vec<String>>>;

/// Logs each measurement. Its name selects any further behaviour.
struct Scripted {
    name: &'static str,
    log: Log,
    stop: Arc<AtomicBool>,
}

impl External for Scripted {
    fn supports(&self, _: &AnyWorkload) -> bool {
        true
    }

    fn read_version(&self, _: &Supervisor) -> Result<String, Failure> {
        if self.name == "absent" {
            Err(Failure::Skipped("install it".into()))
        } else {
            Ok("1.2".into())
        }
    }

    fn build(&self, _: &Path, _: &Supervisor) -> Result<(), Failure> {
        Ok(())
    }

    fn measure(&self, workload: &AnyWorkload, _: &Supervisor) -> MeasureResult {
        self.log.borrow_mut().push(self.name.to_owned());
        if self.name == "interrupting" {
            self.stop.store(true, Ordering::Relaxed);
            return Err(Failure::Interrupted);
        }
        let (checksum, samples) = (workload.expected(), vec![(Metric::TIME, vec![7.0])]);
        Ok(ProcessResult { iterations: 1, checksum, samples, ..ProcessResult::default() })
    }
}

fn create_scripted(names: &[&'static str], effort: Effort) -> (Vec<Contender>, Plan, Log) {
    let (mut plan, log) = (create_plan([Probe::new("probe/1", 1)], effort), Log::default());
    plan.selection.include_optional = true;
    let create = |&name: &&'static str| {
        let program = Scripted { name, log: log.clone(), stop: plan.stop.clone() };
        Contender::external(create_info(name, Role::Peer), program)
    };
    (names.iter().map(create).collect(), plan, log)
}

fn create_effort(case_time: Duration) -> Effort {
    Effort { processes: 5, min_processes: 3, case_time, ..timing_effort() }
}

#[test]
fn external_programs_run_unpaired_in_rotating_order() {
    let (contenders, plan, log) =
        create_scripted(&["a", "b"], timing_effort().with_exact_processes(3));
    let results = measure(&contenders, &plan);
    assert_eq!(log.borrow().concat(), "abbaab");
    assert!(!get_times(&results, "probe/1", "a").is_paired());
}

#[test]
fn round_count_depends_on_the_cost_of_a_round() {
    for (case_time, expected) in [(Duration::ZERO, 3), (Duration::from_hours(1), 5)] {
        let (contenders, plan, log) = create_scripted(&["a"], create_effort(case_time));
        measure(&contenders, &plan);
        assert_eq!(log.borrow().len(), expected);
    }
}

#[test]
fn total_time_limit_leaves_two_rounds_and_a_warning() {
    let effort = Effort { total_time_limit: Some(Duration::ZERO), ..create_effort(Duration::ZERO) };
    let (contenders, plan, log) = create_scripted(&["a"], effort);
    let warnings = measure(&contenders, &plan).environment.warnings;
    assert_eq!(log.borrow().len(), 2);
    assert!(warnings.iter().any(|warning| warning.starts_with("The time limit")), "{warnings:?}");
}

#[test]
fn selected_workloads_get_one_batch_of_extra_rounds_if_it_fits() {
    for (extra_time, expected) in [(Duration::from_hours(1), 10), (Duration::from_nanos(1), 5)] {
        let effort = Effort { extra_time, ..create_effort(Duration::ZERO) };
        let mut plan = create_plan([Probe::new("wide", 1), Probe::new("narrow", 2)], effort);
        plan.select_extra_workloads = |_| vec!["wide".into()];
        let results = measure(&[create_backend("a", CORRECT)], &plan);
        let counts = ["wide", "narrow"].map(|name| get_times(&results, name, "a").samples.len());
        assert_eq!(counts, [expected, 5]);
    }
}

#[test]
fn missing_toolchain_is_a_skipped_row() {
    let (contenders, plan, _) = create_scripted(&["absent", "present"], timing_effort());
    let results = measure(&contenders, &plan);
    let absent = get_case(&results, "probe/1", "absent");
    assert_eq!((absent.outcome, absent.note.as_str()), (Outcome::Skipped, "install it"));
    assert_eq!(results.contenders[1].version, "1.2");
}

#[test]
fn interruption_keeps_what_was_measured() {
    let (contenders, plan, _) =
        create_scripted(&["a", "interrupting"], create_effort(Duration::ZERO));
    let results = measure(&contenders, &plan);
    assert!(results.run.interrupted);
    assert_eq!(results.cases.len(), 1);
    assert_eq!(get_times(&results, "probe/1", "a").samples, [[7.0]]);
}

#[test]
fn empty_selection_names_its_cause() {
    let (contenders, mut plan, _) = create_scripted(&["a"], timing_effort());
    let mut get_message = |workloads: &str, names: &str| {
        plan.selection.workloads = Some(workloads.parse().unwrap());
        plan.selection.contenders = Some(names.parse().unwrap());
        Session::new(&contenders, &[], &plan).err().unwrap().to_string()
    };
    let expected = "`probe` matches the whole name of no workload (it matches a part of `probe/1`)";
    assert!(get_message("probe", "a").starts_with(expected));
    assert!(get_message(".*", "b").starts_with("`b` matches the whole name of no contender;"));
}

#[test]
fn duplicate_contender_name_is_an_error() {
    let (contenders, plan, _) = create_scripted(&["a", "a"], timing_effort());
    let error = Session::new(&contenders, &[], &plan).err();
    assert_matches!(error, Some(Error::DuplicateName { kind: "contender", .. }));
}
