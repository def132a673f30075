//! `suspend_cancellable`, with each order of resuming, cancelling and dropping.

use corobench_continuation::errors::AlreadyResumed;

use crate::prelude::*;

/// A coroutine that is suspended with two cancellation handlers.
struct Waiting {
    log: Log,
    held: Held,
    job: Job,
    k: CancellableContinuation<Value>,
}

fn waiting(style: Style) -> Waiting {
    let (log, (held, context), (sender, receiver)) = (Log::default(), Held::new(), mpsc::channel());
    let job = context.launch(body!(style, [log], {
        let received = wait!(suspend_cancellable::<Value>(|k| {
            for name in ["handler 1", "handler 2"] {
                let log = log.clone();
                k.invoke_on_cancellation(move |_| log.push(name));
            }
            sender.send(k).unwrap();
            Ok(())
        }));
        log.push(received.map_or("threw".into(), |value| format!("got {}", value.name)));
        Ok(())
    }));
    held.run_all();
    Waiting { log, held, job, k: receiver.try_recv().unwrap() }
}

#[test]
fn resume_from_another_thread_then_again() {
    for Waiting { log, held, job, k } in STYLES.map(waiting) {
        assert!(k.is_waiting());
        assert_eq!(k.context().job(), Some(&job));
        elsewhere(|| k.clone().resume(log.value("a")));
        assert!(!k.is_waiting());
        assert_eq!(k.try_resume_with(Ok(log.value("b"))), Err(AlreadyResumed));
        assert_eq!(held.run_all(), 1);
        assert_eq!(log.take(), "drop b, drop a, got a");
    }
}

#[test]
fn cancel_then_resume() {
    for Waiting { log, held, job, k } in STYLES.map(waiting) {
        job.cancel();
        assert!(!k.is_waiting());
        assert_eq!(k.try_resume_with(Ok(log.value("a"))), Ok(()));
        let late = log.clone();
        k.invoke_on_cancellation(move |_| late.push("late handler"));
        assert_eq!(held.run_all(), 1);
        assert_eq!(log.take(), "handler 1, handler 2, drop a, late handler, threw");
    }
}

#[test]
fn resume_then_cancel_before_the_task_runs() {
    for Waiting { log, held, job, k } in STYLES.map(waiting) {
        k.resume(log.value("a"));
        job.cancel();
        assert_eq!(log.take(), "");
        assert_eq!(held.run_all(), 1);
        assert_eq!(log.take(), "handler 1, handler 2, drop a, threw");
    }
}

#[test]
fn dropping_the_last_handle_destroys_a_coroutine_that_has_no_handler() {
    for style in STYLES {
        let ((held, context), slot) = (Held::new(), Slot::new());
        let job = context.launch(body!(style, [slot], {
            wait!(suspend_cancellable(|k: CancellableContinuation<()>| {
                slot.put(k);
                Ok(())
            }))
        }));
        held.run_all();
        let k = slot.take();
        drop(k.clone());
        assert_eq!(job.state(), JobState::Active);
        drop(k);
        assert_eq!((job.state(), held.run_all()), (JobState::Cancelled, 0));
    }
}

#[test]
fn a_coroutine_with_a_handler_and_no_handle_waits_for_cancellation() {
    for Waiting { log, held, job, k } in STYLES.map(waiting) {
        drop(k);
        assert_eq!((job.state(), held.run_all(), log.take()), (JobState::Active, 0, "".into()));
        job.cancel();
        assert_eq!(held.run_all(), 1);
        assert_eq!(log.take(), "handler 1, handler 2, threw");
    }
}

#[test]
fn a_block_that_resumes_fails_or_cancels_does_not_suspend() {
    for style in STYLES {
        let (held, context) = Held::new();
        let job = context.launch(body!(style, {
            assert_eq!(
                wait!(suspend_cancellable(|k| k.try_resume_with(Ok(7)).map_err(Into::into))),
                Ok(7)
            );
            assert_eq!(message(wait!(suspend_cancellable::<()>(|_| fail("boom")))), "boom");
            wait!(suspend_cancellable::<()>(|k| {
                k.context().job().unwrap().cancel();
                Ok(())
            }))
        }));
        assert_eq!(held.run_all(), 1);
        assert!(is_cancellation(outcome(&job)));
    }
}

#[test]
fn a_handler_that_holds_the_continuation_is_let_go() {
    type Resume = fn(&CancellableContinuation<()>) -> Result<()>;
    let resumes: [Resume; 3] = [
        |k| Ok(k.try_resume_with(Ok(()))?),
        |k| Ok(k.try_resume_with(fail("resumed"))?),
        |_| fail("the block failed"),
    ];
    for resume in resumes {
        let log = Log::default();
        let value = log.value("handler");
        let _ = run_blocking(from_function(move || {
            suspend_cancellable(move |k| {
                let cycle = (k.clone(), value);
                k.invoke_on_cancellation(move |_| drop(cycle));
                resume(&k)
            })
        }));
        assert_eq!(log.take(), "drop handler");
    }
}
