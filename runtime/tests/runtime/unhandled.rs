//! A failure that nobody takes is printed, once.

use crate::prelude::*;

const PREFIX: &str = "corobench: unhandled exception in";

fn failing(text: &'static str) -> corobench_continuation::AnyBody<()> {
    body!(Style::Stackful, { fail(text) })
}

#[track_caller]
fn assert_prints(expected: &str, code: impl FnOnce()) {
    assert_eq!(isolated(code), expected);
}

#[test]
fn a_launch_is_printed_with_its_name() {
    assert_prints(
        &format!("{PREFIX} a coroutine: one\n{PREFIX} coroutine \"worker\": two\n"),
        || {
            outcome(&GlobalScope.launch(failing("one"))).unwrap_err();
            let scope = OwnedScope::new(CoroutineName::new("worker"));
            scope.launch(body!(Style::Async, {
                here!().launch(failing("two"));
                Ok(())
            }));
            outcome(scope.job()).unwrap_err();
        },
    );
}

#[test]
fn a_result_that_nobody_awaits_is_printed() {
    assert_prints(&format!("{PREFIX} a coroutine whose result nobody awaited: lost\n"), || {
        drop(unconfined().async_(failing("lost")));
    });
}

#[test]
fn what_is_awaited_handled_or_only_cancelled_is_not_printed() {
    assert_prints("", || {
        let log = Log::default();
        let awaited = GlobalScope.async_(failing("awaited"));
        run_blocking(from_function(|| awaited.await_())).unwrap_err();
        run_blocking(from_function(|| with_context(dispatch::io(), failing("thrown"))))
            .unwrap_err();
        (unconfined() + log.handler()).launch(failing("handled"));
        unconfined().launch(from_function(await_cancellation)).cancel();
        assert_eq!(log.take(), "unhandled handled");
    });
}

#[test]
fn a_handler_that_panics_is_printed_with_the_failure() {
    let expected = format!(
        "{PREFIX} an exception handler: the coroutine panicked: oops\n{PREFIX} a coroutine: boom\n"
    );
    assert_prints(&expected, || {
        let handler = ExceptionHandler::new(|_, _| std::panic::resume_unwind(Box::new("oops")));
        assert_eq!(message(outcome(&(unconfined() + handler).launch(failing("boom")))), "boom");
    });
}
