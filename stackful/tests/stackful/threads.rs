//! Stacks and threads.

use std::cell::RefCell;
use std::rc::Rc;

use corobench_continuation::home::run_pending;
use corobench_continuation::{Continuation, Suspended, inspect, park, start_coroutine};
use corobench_stackful::{body, local, migrating};
use corobench_testkit::{Log, Name, Slot, elsewhere};

/// If the stack moved, an optimised build would go on using the first thread's vector from the second.
#[test]
fn a_thread_local_is_the_same_on_both_sides_of_a_suspension() {
    thread_local!(static ITEMS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });
    let (log, k) = (Log::new(), Slot::new());
    let (park, inside) = (k.park(), log.clone());
    log.start_body(body(move |co| {
        ITEMS.with_borrow_mut(|items| items.push(1));
        let item = co.suspend(park)?;
        ITEMS.with_borrow_mut(|items| items.push(item));
        inside.push("pushed");
        Ok(())
    }));
    elsewhere(|| {
        k.take().resume(2);
        assert_eq!(ITEMS.take(), []);
    });
    assert_eq!(ITEMS.with_borrow(Vec::clone), [1]);
    run_pending();
    assert_eq!(ITEMS.take(), [1, 2]);
    log.expect(&["pushed", "done ()"]);
}

#[test]
fn a_result_that_is_not_send_never_leaves_home() {
    let log = Log::new();
    let shared = Rc::new(log.local("shared"));
    log.start_body(local(|co| {
        co.suspend(park(|k: Suspended<Rc<_>>| {
            let runnable = k.prepare(Ok(shared));
            elsewhere(|| drop(runnable));
        }))?;
        Ok(())
    }));
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["drop shared", "drop completion"]);
}

#[allow(unsafe_code)]
fn migrant(log: &Log) -> Slot<Suspended<String>> {
    let k = Slot::new();
    let (slot, local) = (k.clone(), log.local("local"));
    // SAFETY: everything on the stack is `Send`, and it touches no thread-local.
    let body = unsafe {
        migrating(move |co| {
            let _local = local;
            let first = co.suspend(slot.park())?;
            let ready = co.suspend(inspect(|_| Ok("and")))?;
            let second = co.suspend(slot.park())?;
            Ok((first, ready, second, Name::of(co.context())))
        })
    };
    start_coroutine(body, log.completion(Name("root")));
    k
}

#[test]
fn a_migrating_stack_goes_on_wherever_it_is_resumed() {
    let log = Log::new();
    let k = elsewhere(|| migrant(&log));
    k.take().resume("here".to_owned());
    elsewhere(|| k.take().resume("there".to_owned()));
    log.expect(&["drop local elsewhere", r#"done ("here", "and", "there", "root") elsewhere"#]);
}

#[test]
fn a_migrating_stack_is_destroyed_wherever_it_is_dropped() {
    let log = Log::new();
    let k = migrant(&log).take();
    assert_eq!(k.home(), None);
    elsewhere(|| drop(k));
    log.expect(&["drop local elsewhere", "drop completion elsewhere"]);
}
