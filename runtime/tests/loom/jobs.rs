//! Parents, children, joiners and handles.

use super::*;

type Done = Begin<(), !>;

fn returns() -> impl Body<Output = ()> + Send {
    from_cps(|_| Done::Ready(Ok(())))
}

/// A job whose body has ended, and whose two children are queued.
fn parent_of_two(held: &Held, context: &Context) -> Deferred<()> {
    let parent = context.async_(from_cps(|current| {
        current.launch(returns());
        current.launch(returns());
        Done::Ready(Ok(()))
    }));
    runs(held)();
    parent
}

#[test]
fn completion_against_child_attach() {
    explore(&["value", "cancelled"], |held, context| {
        let (sender, contexts) = mpsc::channel();
        let parent = context.launch(waits_for!(suspend_cancellable(|k| {
            sender.send(k).unwrap();
            Ok(())
        })));
        held.run_all();
        let k = contexts.try_recv().unwrap();
        let scope = k.context().clone();
        k.try_resume_with(Ok(())).unwrap();
        let ((), child) = race(runs(&held), || scope.async_(returns()));
        // Either the parent waits for the child, or the child has come too late.
        assert_eq!(parent.is_completed(), child.is_cancelled());
        assert_eq!((held.run_all(), parent.state()), (1, JobState::Completed));
        ending(child)
    });
}

#[test]
fn cancel_against_child_attach() {
    explore(&["cancelled"], |held, context| {
        let scope = OwnedScope::new(context);
        let launch = |start| scope.async_with(Context::empty(), start, returns());
        let ((), children) =
            race(cancels(scope.job()), || [Start::Lazy, Start::Default].map(launch));
        held.run_all();
        assert!(children.iter().all(|child| child.is_completed()));
        assert_eq!(scope.job().state(), JobState::Cancelled);
        let [lazy, eager] = children.map(ending);
        assert_eq!(lazy, eager);
        eager
    });
}

#[test]
fn a_child_fails_as_its_sibling_returns() {
    explore(&["failed"], |held, context| {
        let parent = context.async_(from_cps(move |current| {
            current.launch(returns());
            current.launch(from_cps(|_| Done::Ready(Err(Exception::message("boom")))));
            Done::Ready(Ok(()))
        }));
        runs(&held)();
        race(runs(&held), runs(&held));
        ending(parent)
    });
}

#[test]
fn completion_against_a_joiner_that_arrives_or_is_cancelled() {
    explore(&["value"], |held, context| {
        let awaited = context.async_(returns());
        let awaiter = context.async_(waits_for!(awaited.await_()));
        race(runs(&held), runs(&held));
        held.run_all();
        ending(awaiter)
    });
    explore(&["cancelled"], |held, context| {
        let awaited = context.async_(returns());
        let awaiter = context.async_(waits_for!(awaited.await_()));
        let complete = runs(&held);
        held.run_all();
        race(cancels(&awaiter), complete);
        assert_eq!(held.run_all(), 1);
        ending(awaiter)
    });
}

#[test]
fn two_children_return_at_once() {
    explore(&["value"], |held, context| {
        let parent = parent_of_two(&held, &context);
        race(runs(&held), runs(&held));
        ending(parent)
    });
}

#[test]
fn cancel_against_the_completion_of_a_child() {
    explore(&["cancelled"], |held, context| {
        let scope = OwnedScope::new(context);
        drop([scope.launch(returns()), scope.launch(returns())]);
        race(cancels(scope.job()), || held.run_all());
        verdict(scope.job().state() == JobState::Cancelled, "cancelled", "stuck")
    });
}

#[test]
fn the_last_two_handles_of_a_lazy_job_are_dropped_at_once() {
    explore(&["destroyed"], |_, context| {
        let (value, drops) = Value::new();
        let body = from_cps(move |_| Begin::<_, !>::Ready(Ok(value)));
        let first = context.async_with(Context::empty(), Start::Lazy, body);
        let second = first.clone();
        race(|| drop(first), || drop(second));
        verdict(drops() == 1, "destroyed", "leaked")
    });
}

#[test]
fn a_parent_begins_to_wait_as_its_child_completes() {
    for has_handler in [false, true] {
        explore(&["value"], move |held, context| {
            let (sender, continuations) = mpsc::channel();
            let parent = context.async_(waits_for!(suspend_cancellable(|k| Ok(sender.send(k)?))));
            held.run_all();
            let (k, (value, drops)) = (continuations.try_recv().unwrap(), Value::new());
            let child = k.context().launch(returns());
            if has_handler {
                child.invoke_on_completion(|_| drop(value));
            } else {
                drop(value);
            }
            k.try_resume_with(Ok(())).unwrap();
            race(runs(&held), runs(&held));
            assert_eq!((child.state(), drops()), (JobState::Completed, 1));
            ending(parent)
        });
    }
}

#[test]
fn a_handler_arrives_as_the_parent_goes_on_to_its_next_child() {
    explore(&["value"], |held, context| {
        let parent = parent_of_two(&held, &context);
        let (second, (value, drops)) = (parent.children().remove(1), Value::new());
        race(move || second.invoke_on_completion(|_| drop(value)), || held.run_all());
        assert_eq!(drops(), 1);
        ending(parent)
    });
}
