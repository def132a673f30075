//! Mailboxes. A thread collects its mail in batches, which must not show.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Wake, Waker};
use std::thread;

use corobench_continuation::home::{Mailbox, run_pending};
use corobench_continuation::{Context, Continuation, Runnable, Suspended};
use corobench_testkit::{Log, Slot, elsewhere, panic_message};

use crate::pinned;

/// Records the value that it is resumed with, and then its end.
fn recorder(log: &Log) -> Suspended<u32> {
    let (log, local) = (log.clone(), log.local("recorder"));
    pinned(Context::empty(), move |result| {
        log.push(result.unwrap());
        drop(local);
    })
}

fn post(k: Suspended<u32>, value: u32) {
    k.prepare(Ok(value)).post_home(Runnable::run);
}

/// Counts its wakes.
struct Count(AtomicUsize);

impl Wake for Count {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}

#[test]
fn mail_is_served_in_order_and_has_mail_follows_it() {
    let (log, mailbox) = (Log::new(), Mailbox::current());
    assert!(!mailbox.has_mail());
    for value in 1..=3 {
        let log = log.clone();
        let report = move |_| log.push(format!("{value} {}", Mailbox::current().has_mail()));
        post(pinned(Context::empty(), report), value);
    }
    assert!(mailbox.has_mail());
    assert_eq!(mailbox.serve(), 3);
    log.expect(&["1 true", "2 true", "3 false"]);
}

#[test]
fn mail_that_comes_while_serving_waits_for_the_next_round() {
    let log = Log::new();
    let later = recorder(&log);
    post(pinned(Context::empty(), |_| post(later, 2)), 1);
    assert_eq!(run_pending(), 1);
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["2", "drop recorder"]);
}

#[test]
fn a_nested_loop_serves_the_rest() {
    let log = Log::new();
    post(pinned(Context::empty(), |_| assert_eq!(run_pending(), 1)), 1);
    post(recorder(&log), 2);
    assert_eq!(run_pending(), 1);
    log.expect(&["2", "drop recorder"]);
}

#[test]
fn a_panic_while_serving_loses_no_mail() {
    let log = Log::new();
    post(pinned(Context::empty(), |_| panic!("oops")), 1);
    post(recorder(&log), 2);
    assert_eq!(panic_message(run_pending), "oops");
    assert_eq!(run_pending(), 1);
    log.expect(&["2", "drop recorder"]);
}

#[test]
fn destroy_all_runs_nothing() {
    let log = Log::new();
    post(recorder(&log), 1);
    post(recorder(&log), 2);
    assert_eq!(Mailbox::current().destroy_all(), 2);
    log.expect(&["drop recorder", "drop recorder"]);
}

#[test]
fn only_its_own_thread_serves_a_mailbox() {
    let (log, mailbox) = (Log::new(), Mailbox::current());
    post(recorder(&log), 1);
    for serve in [Mailbox::serve, Mailbox::destroy_all] {
        let message = elsewhere(|| panic_message(|| serve(&mailbox)));
        assert_eq!(message, "a mailbox can only be served by its own thread");
    }
    assert_eq!(mailbox.serve(), 1);
}

#[test]
fn new_mail_wakes_the_waker_until_it_is_removed() {
    let (log, count) = (Log::new(), Arc::new(Count(0.into())));
    for waker in [Some(Waker::from(count.clone())), None] {
        Mailbox::current().set_waker(waker);
        post(recorder(&log), 1);
        assert_eq!((count.0.load(Relaxed), run_pending()), (1, 1));
    }
}

#[test]
fn only_the_first_of_a_batch_wakes_and_so_does_mail_that_came_before_the_waker() {
    let (log, count) = (Log::new(), Arc::new(Count(0.into())));
    let wakes = || count.0.swap(0, Relaxed);
    post(recorder(&log), 1);
    Mailbox::current().set_waker(Some(count.clone().into()));
    assert_eq!(wakes(), 1);
    post(recorder(&log), 2);
    assert_eq!((wakes(), run_pending()), (0, 2));

    let later = recorder(&log);
    post(pinned(Context::empty(), |_| post(later, 4)), 3);
    post(recorder(&log), 5);
    assert_eq!((wakes(), run_pending()), (1, 2));
    assert_eq!((wakes(), Mailbox::current().has_mail(), run_pending()), (1, true, 1));
}

#[test]
fn what_a_panic_leaves_over_is_still_mail_and_comes_before_newer_mail() {
    let (log, mailbox) = (Log::new(), Mailbox::current());
    post(pinned(Context::empty(), |_| panic!("oops")), 1);
    post(recorder(&log), 2);
    assert_eq!(panic_message(run_pending), "oops");
    assert!(mailbox.has_mail());
    post(recorder(&log), 3);
    assert_eq!((run_pending(), mailbox.has_mail()), (2, false));
    log.expect(&["2", "drop recorder", "3", "drop recorder"]);
}

#[test]
fn mail_is_lost_at_exit_whether_or_not_it_has_been_collected() {
    let log = Log::new();
    elsewhere(|| {
        post(pinned(Context::empty(), |_| panic!("oops")), 1);
        post(pinned(log.clone(), drop), 2);
        assert_eq!(panic_message(run_pending), "oops");
        post(pinned(log.clone(), drop), 3);
    });
    log.expect(&["lost elsewhere"; 2]);
}

#[test]
fn a_sender_that_remembers_a_mailbox_finds_it_closed_and_still_finds_others() {
    let (log, handles, is_posted) = (Log::new(), Slot::new(), Slot::new());
    let (context, give, wait) = (log.clone(), handles.clone(), is_posted.clone());
    let home = thread::spawn(move || {
        give.put([(); 2].map(|()| pinned::<u32>(context.clone(), drop)));
        wait.take_when_full();
        run_pending()
    });
    let [early, late] = handles.take_when_full();
    early.resume(1);
    is_posted.put(());
    assert_eq!(home.join().unwrap(), 1);
    late.resume(2);
    post(recorder(&log), 3);
    assert_eq!(run_pending(), 1);
    log.expect(&["lost", "3", "drop recorder"]);
}
