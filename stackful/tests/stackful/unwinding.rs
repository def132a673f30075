//! Code that catches an unwind, or suspends during one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use corobench_continuation::{Continuation, Result, Suspended, block_on_with, inspect, park};
use corobench_stackful::{Co, SuspendedWhileUnwinding, body};
use corobench_testkit::{
    Enclosure, Log, Name, OnDrop, PANICKED, Slot, boom, isolated, panic_message,
};

/// Suspends in its destructor, and records how that went.
struct Finally<'a, 's>(&'a mut Co<'s>, Log);

impl Drop for Finally<'_, '_> {
    fn drop(&mut self) {
        match self.0.suspend(park(|k| k.resume(1))) {
            Ok(value) => self.1.push(format!("finally got {value}")),
            Err(refusal) if refusal.is::<SuspendedWhileUnwinding>() => self.1.push("refused"),
            Err(other) => self.1.push(other),
        }
    }
}

fn with_finally(log: &Log, code: fn(&mut Co<'_>) -> Result<u32>) {
    let inside = log.clone();
    log.start_body(body(move |co| code(Finally(co, inside).0)));
}

#[test]
fn a_destructor_can_suspend_on_the_way_of_an_exception() {
    let log = Log::new();
    with_finally(&log, |_| Err(boom()));
    log.expect(&["finally got 1", "failed: boom"]);
}

#[test]
fn a_destructor_cannot_suspend_during_a_panic() {
    let log = Log::new();
    with_finally(&log, |_| panic!("oops"));
    log.expect(&["refused", PANICKED]);
    assert!(!thread::panicking());
}

#[test]
fn a_destructor_cannot_suspend_during_destruction() {
    let log = Log::new();
    with_finally(&log, |co| co.suspend(park(drop)));
    log.expect(&["refused", "drop completion"]);
    assert!(!thread::panicking());
}

#[test]
fn a_stack_can_start_and_be_destroyed_while_its_resumer_unwinds() {
    let log = Log::new();
    let inside = log.clone();
    let message = panic_message(|| {
        let _guard = OnDrop::new(move || {
            with_finally(&inside, |co| co.suspend(park(|k| k.resume(2))));
            with_finally(&inside, |co| co.suspend(park(drop)));
        });
        panic!("oops")
    });
    assert_eq!(message, "oops");
    log.expect(&["finally got 1", "done 2", "refused", "drop completion"]);
}

#[test]
fn a_body_that_catches_its_own_panic_goes_on_in_the_outer_context() {
    let scope = Enclosure::new(&Log::new(), Name("inner"));
    let survivor = body(|co| {
        let message = panic_message(|| {
            co.within(scope, |co| -> Result<()> {
                co.suspend(park(|k| k.resume(())))?;
                panic!("{}", Name::of(co.context()))
            })
        });
        co.suspend(park(|k| k.resume(())))?;
        Ok((message, Name::of(co.context())))
    });
    assert_eq!(block_on_with(Name("root"), survivor), Ok(("inner".to_owned(), "root")));
}

#[test]
fn a_body_that_catches_its_destruction_and_returns_does_not_complete() {
    let log = Log::new();
    let value = log.local("value");
    log.start_body(body(|co| {
        assert!(catch_unwind(AssertUnwindSafe(|| co.suspend(park::<()>(drop)))).is_err());
        Ok(value)
    }));
    log.expect(&["drop value", "drop completion"]);
}

#[test]
fn a_body_that_catches_its_destruction_unwinds_again_at_its_next_operation() {
    let log = Log::new();
    let inside = log.clone();
    log.start_body(body(move |co| {
        let _local = inside.local("local");
        let _ = catch_unwind(AssertUnwindSafe(|| co.suspend(park::<()>(drop))));
        inside.push("caught");
        co.suspend(inspect(|_| {
            inside.push("begun");
            Ok(())
        }))
    }));
    log.expect(&["caught", "drop local", "drop completion"]);
}

#[test]
fn a_body_that_always_catches_its_destruction_is_leaked() {
    let stderr = isolated(|| {
        let (log, k) = (Log::new(), Slot::new());
        let (inside, slot) = (log.clone(), k.clone());
        log.start_body(body(move |co| -> Result<()> {
            let _local = inside.local("local");
            loop {
                let _ = catch_unwind(AssertUnwindSafe(|| co.suspend(slot.park())));
                inside.push("caught");
            }
        }));
        drop::<Suspended<()>>(k.take());
        log.expect(&[&["caught"; 100][..], &["drop completion"]].concat());
    });
    assert_eq!(stderr.matches("keeps catching the unwind that destroys it").count(), 1, "{stderr}");
}

#[test]
fn a_stack_with_scoped_threads_joins_them_when_it_is_destroyed() {
    let (log, k) = (Log::new(), Slot::new());
    let (inside, park) = (log.clone(), k.park());
    log.start_body(body(move |co| -> Result<()> {
        let _local = inside.local("borrowed");
        thread::scope(|scope| {
            let (_release, released) = std::sync::mpsc::channel::<()>();
            let inside = &inside;
            scope.spawn(move || inside.push(released.recv().unwrap_err()));
            co.suspend(park)
        })
    }));
    drop(k.take());
    log.expect(&["receiving on a closed channel elsewhere", "drop borrowed", "drop completion"]);
}
