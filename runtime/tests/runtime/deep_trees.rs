//! Chains of 100,000, on a native stack that has room for no recursion.

use corobench_continuation::{AnyBody, erase_body, from_cps};

use crate::prelude::*;

const DEPTH: usize = 100_000;

#[derive(Clone, Copy)]
enum Link {
    /// Launches the next and ends, so that its job is completing.
    Launch,
    /// Launches the next and awaits it.
    Await,
    /// Calls the next in a scope, so that all are one coroutine.
    Scope,
}

/// Each level holds a count of `witness`.
fn chain(link: Link, depth: usize, witness: Arc<()>, last: AnyBody<()>) -> AnyBody<()> {
    if depth == 0 {
        return last;
    }
    body!(Style::Async, {
        let next = chain(link, depth - 1, witness.clone(), last);
        match link {
            Link::Launch => {
                here!().launch(next);
                Ok(())
            }
            Link::Await => wait!(here!().async_(next).await_()),
            Link::Scope => wait!(coroutine_scope().around(next)),
        }
    })
}

/// Builds a chain of each kind, has `end` end it, and gives `check` the outcome at its root.
fn end_chains(
    end: fn(&Held, &Job, CancellableContinuation<()>),
    check: fn(Link, Result<()>) -> bool,
) {
    on_small_thread(move || {
        for link in [Link::Launch, Link::Await, Link::Scope] {
            let ((held, context), witness, (sender, ends)) =
                (Held::new(), Arc::new(()), mpsc::channel());
            let last =
                erase_body(from_function(|| suspend_cancellable(move |k| Ok(sender.send(k)?))));
            let root = context.async_(chain(link, DEPTH, witness.clone(), last));
            held.run_all();
            assert!(root.is_active());
            end(&held, &root, ends.try_recv().unwrap());
            held.run_all();
            assert!(root.is_completed() && check(link, result(root)));
            assert_eq!(Arc::strong_count(&witness), 1);
        }
    });
}

#[test]
fn a_chain_completes() {
    end_chains(|_, _, k| k.resume(()), |_, outcome| outcome.is_ok());
}

#[test]
fn a_chain_is_cancelled() {
    end_chains(|_, root, _k| root.cancel(), |_, outcome| is_cancellation(outcome));
}

#[test]
fn a_chain_fails() {
    end_chains(
        |_, _, k| k.resume_with(fail("boom")),
        |_, outcome| format!("{outcome:?}") == "Err(boom)",
    );
}

#[test]
fn a_chain_is_dropped() {
    let destroy = |held: &Held, _: &Job, k| {
        drop(k);
        while held.take().is_some() {}
    };
    // A parent that has only launched is not cancelled by its child's end.
    end_chains(destroy, |link, outcome| {
        if let Link::Launch = link { outcome.is_ok() } else { is_cancellation(outcome) }
    });
}

#[test]
fn a_chain_of_owned_scopes_is_dropped() {
    on_small_thread(|| {
        let mut scopes = vec![OwnedScope::new(unconfined())];
        (0..DEPTH).for_each(|parent| scopes.push(OwnedScope::new(scopes[parent].as_ref())));
        let ends = [0, DEPTH].map(|level| scopes[level].job().clone());
        drop(scopes);
        assert_eq!(ends.map(|job| job.state()), [JobState::Cancelled; 2]);
    });
}

#[test]
fn a_chain_of_joins_resumes_in_place_or_is_destroyed_by_a_closed_dispatcher() {
    on_small_thread(|| {
        let closed = SingleThread::new("closed").dispatcher();
        for (place, state) in [(unconfined(), JobState::Completed), (closed, JobState::Cancelled)] {
            let parked = Slot::new();
            let first = unconfined().launch(parked.body());
            let last = (0..DEPTH).fold(first, |previous, _| {
                let join = from_cps(move |current| boxed(previous.join().begin(current)));
                GlobalScope.launch_with(&place, Start::Undispatched, join)
            });
            parked.take().resume(());
            assert_eq!(last.state(), state);
        }
    });
}

#[test]
fn a_permit_passes_through_a_long_queue_of_coroutines_that_are_destroyed() {
    on_small_thread(|| {
        let (closed, semaphore) = (SingleThread::new("closed").dispatcher(), Semaphore::new(1));
        let permit = semaphore.try_acquire();
        for _ in 0..DEPTH {
            let acquire =
                body!(Style::Async, [semaphore], { wait!(semaphore.acquire()).map(drop) });
            GlobalScope.launch_with(&closed, Start::Undispatched, acquire);
        }
        drop(permit);
        assert_eq!(semaphore.available_permits(), 1);
    });
}
