//! Suspending inside the closure of a thread-local's `with`.
//!
//! The stackful cases record whether the borrowed value had been destroyed when the borrower ran. They never
//! read the value, which would be undefined behaviour where the hole remains.

use std::any::Any;
use std::cell::Cell;
use std::mem::DropGuard;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;

use corobench_continuation::home::Home;
use corobench_continuation::{Continuation, block_on};
use corobench_stackful::body;
use corobench_stackful::sequence::sequence;

use crate::support::{Program, start};

#[test]
fn stackless() {
    let source = "
        thread_local!(static TABLE: Vec<u8> = vec![7]);
        struct Reader(Option<&'static Vec<u8>>);
        fn keep_for_the_next_step(frame: &mut Reader) {
            TABLE.with(|table| frame.0 = Some(table));
        }
        fn main() {}";
    Program::new(module_path!(), "stackless", source).is_refused("E0521]: borrowed data escapes");
}

#[test]
fn r#async() {
    let source = "
        thread_local!(static TABLE: Vec<u8> = vec![7]);
        async fn read() -> Result<u8> {
            TABLE.with(|table| suspend(park(|k| k.resume(()))).await.map(|()| table[0]))
        }
        fn main() {}";
    Program::new(module_path!(), "async", source).is_refused("E0728]: `await` is only allowed");
}

/// Whether the borrowed value has been destroyed.
type Flag = Arc<AtomicBool>;
type Owned = Box<dyn Any>;

thread_local! {
    static OWNER: Cell<Option<Owned>> = const { Cell::new(None) };
    static BORROWED: Cell<Option<Owned>> = const { Cell::new(None) };
}

fn set_on_drop(flag: &Flag) -> Owned {
    Box::new(DropGuard::new(flag.clone(), |flag| flag.store(true, SeqCst)))
}

/// Calls `suspend` while `BORROWED` is borrowed, and `on_unwind` when the stack is unwound.
fn borrow_and_suspend(is_destroyed: &Flag, on_unwind: impl FnOnce(), suspend: impl FnOnce()) {
    BORROWED.with(|borrowed| {
        borrowed.set(Some(set_on_drop(is_destroyed)));
        let _guard = DropGuard::new((), |()| on_unwind());
        suspend();
    });
}

/// Leaves a suspended stack in `OWNER`, on a thread that then exits. Returns whether `BORROWED` had been
/// destroyed when the stack was unwound, or `None` if it never was.
fn exit_with_stack(is_sequence: bool, is_first_stack: bool) -> Option<bool> {
    let (sender, receiver) = mpsc::channel();
    let run_thread = move || {
        let is_destroyed = Flag::default();
        let flag = is_destroyed.clone();
        let on_unwind = move || sender.send(flag.load(SeqCst)).unwrap();
        Home::current();
        if !is_first_stack {
            block_on(body(|_| Ok(sequence(|out| out.yield_(())).count()))).unwrap();
        }
        OWNER.with(|_| ());
        OWNER.set(Some(if is_sequence {
            let mut items = sequence(move |out| {
                borrow_and_suspend(&is_destroyed, on_unwind, || out.yield_(()))
            });
            items.next();
            Box::new(items)
        } else {
            let coroutine = start(|gate| {
                body(move |co| {
                    borrow_and_suspend(&is_destroyed, on_unwind, || {
                        co.suspend(gate.wait()).unwrap()
                    });
                    Ok(())
                })
            });
            Box::new(coroutine.continuation())
        }));
    };
    thread::spawn(run_thread).join().unwrap();
    receiver.try_recv().ok()
}

/// Whether a scoped thread that was started inside `BORROWED.with` runs after that has been destroyed.
fn scoped_thread_outlives_value() -> bool {
    let ((exit_sender, has_exited), (sender, receiver)) = (mpsc::channel(), mpsc::channel());
    let run_thread = move || {
        let coroutine = start(|gate| {
            body(move |co| {
                let is_destroyed = Flag::default();
                let flag = is_destroyed.clone();
                let suspend_in_scope = || {
                    thread::scope(|scope| {
                        scope.spawn(move || {
                            has_exited.recv().map(|()| sender.send(flag.load(SeqCst)))
                        });
                        co.suspend(gate.wait()).unwrap();
                    });
                };
                borrow_and_suspend(&is_destroyed, || (), suspend_in_scope);
                Ok(())
            })
        });
        std::mem::forget(coroutine.continuation());
    };
    thread::spawn(run_thread).join().unwrap();
    exit_sender.send(()).unwrap();
    receiver.recv().unwrap()
}

/// Whether a stack continues inside a scoped thread-local's `with` after the value has been destroyed.
fn stack_outlives_scoped_value() -> bool {
    scoped_tls::scoped_thread_local!(static SCOPED: Owned);
    let is_destroyed = Flag::default();
    let coroutine = SCOPED.set(&set_on_drop(&is_destroyed), || {
        start(|gate| {
            body(move |co| {
                SCOPED.with(|_| co.suspend(gate.wait()).map(|()| is_destroyed.load(SeqCst)))
            })
        })
    });
    coroutine.continuation().resume(());
    coroutine.value().unwrap()
}

#[test]
fn stackful() {
    for is_sequence in [false, true] {
        assert_eq!(exit_with_stack(is_sequence, true), None, "the stack is leaked");
        assert_eq!(
            exit_with_stack(is_sequence, false),
            Some(true),
            "the exit is detected too late"
        );
    }
    assert!(scoped_thread_outlives_value());
    assert!(stack_outlives_scoped_value());
}
