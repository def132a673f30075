//! A coroutine with its result stored.

use corobench_continuation::home::run_pending;
use corobench_continuation::{Context, Exception, Runnable, Suspended};
use corobench_testkit::{Log, Name, OnDrop, boom, elsewhere};

use crate::{pinned, waiting};

#[test]
fn handles_and_exceptions_are_one_word() {
    let sizes =
        [size_of::<Option<Runnable>>(), size_of::<Suspended<String>>(), size_of::<Exception>()];
    assert_eq!(sizes, [size_of::<usize>(); 3]);
}

#[test]
fn nothing_runs_until_it_is_run() {
    let log = Log::new();
    let runnable = waiting(&log, Name("root")).prepare(Ok(1));
    assert_eq!(Name::of(runnable.context()), "root");
    assert_eq!((runnable.home(), runnable.is_failure()), (None, false));
    log.expect(&[]);
    runnable.run();
    log.expect(&["done 1"]);
}

#[test]
fn dropping_it_drops_the_value_first() {
    let log = Log::new();
    drop(waiting(&log, Context::empty()).prepare(Ok(log.local("value"))));
    log.expect(&["drop value", "drop completion"]);
}

#[test]
fn fail_replaces_a_value_or_a_failure() {
    let log = Log::new();
    let mut runnable = waiting(&log, Context::empty()).prepare(Ok(log.local("value")));
    runnable.fail(Exception::message("first"));
    assert!(runnable.is_failure());
    log.expect(&["drop value"]);
    runnable.fail(boom());
    runnable.run();
    log.expect(&["failed: boom"]);
}

#[test]
fn a_value_whose_destructor_panics_harms_nothing() {
    let log = Log::new();
    let prepare = || waiting(&log, Context::empty()).prepare(Ok(OnDrop::new(|| panic!("oops"))));
    let mut runnable = prepare();
    runnable.fail(boom());
    runnable.run();
    drop(prepare());
    log.expect(&["failed: boom", "drop completion"]);
}

#[test]
fn a_value_that_is_replaced_elsewhere_is_dropped_at_home() {
    let log = Log::new();
    let outcome = log.clone();
    let k = pinned(Context::empty(), move |result| outcome.push(format!("{result:?}")));
    let mut runnable = k.prepare(Ok(log.local("value")));
    elsewhere(|| {
        runnable.fail(Exception::message("first"));
        runnable.fail(boom());
        runnable.run();
    });
    log.expect(&[]);
    assert_eq!(run_pending(), 2);
    log.expect(&["drop value", "Err(boom)"]);
}

#[test]
fn a_value_whose_home_has_exited_is_never_dropped() {
    let log = Log::new();
    let mut runnable = elsewhere(|| pinned(log.clone(), drop).prepare(Ok(log.local("value"))));
    runnable.fail(boom());
    drop(runnable);
    log.expect(&["lost"]);
}

#[test]
fn post_home_waits_for_the_mailbox_only_if_it_is_pinned() {
    let log = Log::new();
    let fail_and_run = |mut runnable: Runnable| {
        runnable.fail(boom());
        runnable.run();
    };
    waiting(&log, Context::empty()).prepare(Ok(1)).post_home(fail_and_run);
    log.expect(&["failed: boom"]);

    let outcome = log.clone();
    let k = pinned(Context::empty(), move |result| outcome.push(format!("{result:?}")));
    k.prepare(Ok(1)).post_home(fail_and_run);
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["Err(boom)"]);
}
