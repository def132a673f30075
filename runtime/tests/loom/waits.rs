//! Suspending, against resuming and cancelling.

use super::*;

#[test]
fn resume_against_cancel() {
    explore(&["resumed first", "cancelled first"], |held, context| {
        let ((value, drops), (handler, handled)) = (Value::new(), mpsc::channel());
        let (sender, continuations) = mpsc::channel();
        let job = context.async_(waits_for!(suspend_cancellable(|k| {
            k.invoke_on_cancellation(move |_| handler.send(()).unwrap());
            sender.send(k).unwrap();
            Ok(())
        })));
        held.run_all();
        let k = continuations.try_recv().unwrap();
        race(cancels(&job), || k.try_resume_with(Ok(value)).unwrap());
        let is_queued = drops() == 0;
        assert_eq!((held.run_all(), drops(), handled.try_iter().count()), (1, 1, 1));
        assert_eq!(ending(job), "cancelled");
        verdict(is_queued, "resumed first", "cancelled first")
    });
}

#[test]
fn resume_against_suspend() {
    explore(&["went on", "was dispatched"], |held, context| {
        let (sender, resumers) = mpsc::channel();
        let job = context.async_(waits_for!(suspend_cancellable(|k| {
            sender.send(spawn(move || k.try_resume_with(Ok(7)).unwrap())).unwrap();
            Ok(())
        })));
        runs(&held)();
        resumers.try_recv().unwrap().join().unwrap();
        let tasks = held.run_all();
        assert_eq!(result_now(job), Ok(7));
        ["went on", "was dispatched"][tasks]
    });
}

#[test]
fn cancel_against_suspend() {
    explore(&["went on", "was dispatched"], |held, context| {
        let job = context.async_(from_function(await_cancellation::<()>));
        race(cancels(&job), runs(&held));
        let tasks = held.run_all();
        assert_eq!(ending(job), "cancelled");
        ["went on", "was dispatched"][tasks]
    });
}

#[test]
fn cancel_against_the_suspension_of_a_coroutine_that_does_not_own_the_job() {
    explore(&["cancelled"], |held, context| {
        let (scope, (sender, results)) = (OwnedScope::new(context), mpsc::channel());
        let done = completion(scope.as_ref(), move |result| sender.send(result).unwrap());
        start_coroutine_cancellable(from_function(await_cancellation::<()>), done);
        race(cancels(scope.job()), runs(&held));
        held.run_all();
        verdict(results.try_recv().unwrap().unwrap_err().is_cancellation(), "cancelled", "failed")
    });
}
