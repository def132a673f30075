//! A thread's stacks are unwound before its per-thread state is destroyed, or else never.

use std::any::Any;
use std::cell::Cell;
use std::mem::{self, DropGuard};

use corobench_continuation::home;
use corobench_stackful::sequence::{Yielder, scoped, sequence};
use corobench_testkit::OnDrop;

use crate::prelude::*;

#[test]
fn a_stack_that_outlives_its_pool_is_unwound_on_a_live_rayon_worker() {
    let (pool, parked, worker_index) = (Pool::new(1), Slot::new(), Slot::new());
    let (park, report) = (parked.clone(), worker_index.clone());
    let job = pool.dispatcher().launch(corobench_stackful::body(move |co| {
        rayon::in_place_scope(|scope| {
            let _cleanup = DropGuard::new((), |()| {
                scope.spawn(|_| report.put(rayon::current_thread_index()));
            });
            co.suspend(park.park())
        })
    }));
    let continuation = parked.take_when_full();
    drop(pool);
    drop(continuation);
    assert!(is_cancellation(outcome(&job)));
    assert_eq!(worker_index.take(), Some(0));
}

#[test]
fn a_library_thread_unwinds_its_sequences_before_any_thread_local_is_destroyed() {
    type Block = Box<dyn FnOnce(&mut Yielder<'_, ()>)>;
    thread_local! {
        static OWNER: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
        static BORROWED: Cell<Option<Value>> = const { Cell::new(None) };
    }
    for (context, owner) in threaded(1) {
        let log = Log::default();
        let job = context.launch(body!(Style::Stackful, [log], {
            OWNER.set(None);
            let [stored, leaked] = ["stored", "leaked"].map(|name| {
                let local = log.value(name);
                let mut items = sequence(move |out| {
                    let _local = local;
                    out.yield_(());
                });
                items.next();
                items
            });
            // A scoped sequence that borrows nothing can be moved out of its scope.
            let local = log.value("scoped");
            let block: Block = Box::new(move |out| {
                let _local = local;
                out.yield_(());
            });
            mem::forget(scoped(block, |lent| {
                lent.next();
                mem::replace(lent, sequence(Box::new(|_| ())))
            }));
            BORROWED.set(Some(log.value("thread-local")));
            OWNER.set(Some(Box::new(stored)));
            mem::forget(leaked);
            Ok(())
        }));
        outcome(&job).unwrap();
        drop(owner);
        assert_eq!(log.take(), "drop stored, drop leaked, drop scoped, drop thread-local");
    }
}

#[test]
fn a_lost_coroutine_is_not_in_the_census() {
    thread_local!(static AT_EXIT: Cell<Option<OnDrop>> = const { Cell::new(None) });
    let context_count = Slot::new();
    let report = context_count.clone();
    let job = elsewhere(|| {
        // This order destroys the mailbox, then `AT_EXIT`, and the census last.
        home::keep_census();
        assert_eq!(home::resident_count(), 0);
        AT_EXIT.set(Some(OnDrop::new(move || report.put(home::resident_contexts().len()))));
        let job = unconfined().launch(body!(Style::Stackful, { wait!(await_cancellation()) }));
        assert_eq!(home::resident_count(), 1);
        elsewhere(|| job.cancel());
        job
    });
    assert_eq!((job.state(), context_count.take()), (JobState::Cancelled, 0));
}
