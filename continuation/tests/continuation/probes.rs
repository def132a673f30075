//! Probes. They see the whole process, so each test has one to itself.

use corobench_continuation::home::run_pending;
use corobench_continuation::{
    Context, Continuation, Probe, call, create_coroutine_unintercepted, inspect, start_coroutine,
};
use corobench_testkit::{Adapted, Backend, Log, Name, PANICKED, Slot, elsewhere, isolated};

use crate::{pinned, waiting};

fn probe(log: &Log) -> Probe {
    let log = log.clone();
    Probe::install(move |event, _, context| log.push(format!("{event:?} {}", Name::of(context))))
}

#[test]
fn calls_and_ready_operations_are_not_reported() {
    isolated(|| {
        let (log, k) = (Log::new(), Slot::new());
        let _probe = probe(&log);
        let b = Adapted::body(log.script("b").suspend(inspect(|_| Ok(1))).suspend(k.park()));
        let a = Adapted::body(log.script("a").suspend(call(b)));
        let start = create_coroutine_unintercepted(a, log.completion(Name("c")));
        log.expect(&["Created c"]);
        start.resume(());
        log.expect(&["Resumed c", "b got 1", "Suspended c"]);
        k.take().resume(2);
        log.expect(&[
            "Resumed c",
            "b got 2",
            "drop b",
            "a got 3",
            "drop a",
            "Completed c",
            "done 3",
        ]);
    });
}

#[test]
fn every_ending_is_reported_once() {
    isolated(|| {
        let log = Log::new();
        let _probe = probe(&log);
        drop(waiting::<u32>(&log, Name("c")));
        log.expect(&["Created c", "Resumed c", "Suspended c", "Completed c", "drop completion"]);

        let panics = Adapted::body(log.script("a").run(|| panic!("oops")));
        start_coroutine(panics, log.completion(Name("c")));
        log.expect(&["Created c", "Resumed c", "drop a", "Completed c", PANICKED]);

        let lost = elsewhere(|| pinned::<u32>(Name("c"), drop));
        log.take();
        drop(lost);
        log.expect(&["Completed c"]);
    });
}

#[test]
fn a_probed_coroutine_is_still_pinned() {
    isolated(|| {
        let log = Log::new();
        let _probe = probe(&log);
        let k = pinned(Name("c"), drop);
        log.expect(&["Created c", "Resumed c", "Suspended c"]);
        elsewhere(|| k.resume(1));
        log.expect(&[]);
        run_pending();
        log.expect(&["Resumed c", "Completed c"]);
    });
}

#[test]
fn a_probe_sees_coroutines_made_under_some_probe_while_it_is_installed() {
    isolated(|| {
        let (first, second, results) = (Log::new(), Log::new(), Log::new());
        let before = waiting::<u32>(&results, Name("before"));
        let first_probe = probe(&first);
        let during = waiting::<u32>(&results, Name("during"));
        let second_probe = probe(&second);
        drop((first_probe, before, during, second_probe));
        let after = waiting::<u32>(&results, Name("after"));
        let _again = probe(&second);
        drop(after);
        first.expect(&["Created during", "Resumed during", "Suspended during"]);
        second.expect(&["Completed during"]);
    });
}

#[test]
fn a_hook_that_panics_disturbs_neither_the_coroutine_nor_other_hooks() {
    isolated(|| {
        let (log, ids) = (Log::new(), Log::new());
        let seen = ids.clone();
        let _panics = Probe::install(|_, _, _| panic!("oops"));
        let _records = Probe::install(move |_, id, _| seen.push(format!("{id:?}")));
        let k = waiting(&log, Context::empty());
        let id = format!("{:?}", k.id());
        k.resume(1);
        log.expect(&["done 1"]);
        ids.expect(&[id.as_str(); 5]);
    });
}
