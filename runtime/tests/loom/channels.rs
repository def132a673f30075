//! Hand-offs at channels and semaphores.

use super::*;

fn receiver(context: &Context) -> (Channel<Value>, Deferred<Value>) {
    let channel = Channel::new(Capacity::Rendezvous);
    (channel.clone(), context.async_(waits_for!(channel.receive())))
}

#[test]
fn hand_off_against_suspend() {
    explore(&["value", "refused"], |held, context| {
        let ((channel, job), (value, drops)) = (receiver(&context), Value::new());
        let ((), is_sent) = race(runs(&held), || channel.try_send(value).is_ok());
        channel.close();
        held.run_all();
        assert_eq!((ending(job), drops()), (verdict(is_sent, "value", "failed"), 1));
        verdict(is_sent, "value", "refused")
    });
}

#[test]
fn hand_off_against_the_receivers_cancel() {
    explore(&["taken", "refused"], |held, context| {
        let ((channel, job), (value, drops)) = (receiver(&context), Value::new());
        held.run_all();
        let ((), is_sent) = race(cancels(&job), || channel.try_send(value).is_ok());
        assert_eq!((held.run_all(), ending(job), drops()), (1, "cancelled", 1));
        verdict(is_sent, "taken", "refused")
    });
}

#[test]
fn hand_off_against_the_senders_cancel() {
    explore(&["taken", "withdrawn"], |held, context| {
        let (channel, (value, drops)) = (Channel::new(Capacity::Rendezvous), Value::new());
        let to = channel.clone();
        let job = context.async_(waits_for!(to.send(value)));
        held.run_all();
        // Dropping the channel joins the race.
        let ((), taken) = race(cancels(&job), move || channel.try_receive());
        assert_eq!((held.run_all(), ending(job)), (1, "cancelled"));
        assert_eq!(drops(), usize::from(taken.is_none()));
        verdict(taken.is_some(), "taken", "withdrawn")
    });
}

#[test]
fn hand_off_against_close() {
    explore(&["value", "failed"], |held, context| {
        let ((channel, job), (value, drops)) = (receiver(&context), Value::new());
        held.run_all();
        let closer = channel.clone();
        let (_, is_sent) = race(move || closer.close(), || channel.try_send(value).is_ok());
        assert_eq!(held.run_all(), 1);
        let ending = ending(job);
        assert_eq!((ending == "value", drops()), (is_sent, 1));
        ending
    });
}

#[test]
fn hand_off_against_suspend_and_cancel_at_once() {
    explore(&["taken", "refused"], |held, context| {
        let ((channel, job), (value, drops)) = (receiver(&context), Value::new());
        let canceller = spawn(cancels(&job));
        let ((), is_sent) = race(runs(&held), || channel.try_send(value).is_ok());
        canceller.join().unwrap();
        held.run_all();
        assert_eq!((ending(job), drops()), ("cancelled", 1));
        assert!(channel.try_send(Value::new().0).is_err(), "the receiver has left");
        verdict(is_sent, "taken", "refused")
    });
}

#[test]
fn release_against_the_waiters_cancel() {
    explore(&["cancelled"], |held, context| {
        let semaphore = Semaphore::new(1);
        let (permit, from) = (semaphore.try_acquire(), semaphore.clone());
        let job = context.async_(waits_for!(from.acquire()));
        held.run_all();
        race(cancels(&job), || drop(permit));
        assert_eq!((held.run_all(), semaphore.available_permits()), (1, 1));
        ending(job)
    });
}

#[test]
fn cancel_against_moving_from_one_source_to_the_next() {
    for is_the_same in [false, true] {
        explore(&["cancelled"], move |held, context| {
            let first = Channel::new(Capacity::Rendezvous);
            let second =
                if is_the_same { first.clone() } else { Channel::new(Capacity::Rendezvous) };
            let (from, then_from) = (first.clone(), second.clone());
            let job = context.async_(from_cps(move |current| {
                let Begin::Wait(wait) = boxed(from.receive().begin(current)) else {
                    unreachable!()
                };
                Begin::Wait(move |caller: Caller<()>| {
                    wait(caller.then(move |_, current| boxed(then_from.receive().begin(current))))
                })
            }));
            held.run_all();
            race(cancels(&job), || (first.try_send(()).is_ok(), held.run_all()));
            held.run_all();
            assert_eq!([first.try_send(()), second.try_send(())], [Err(()); 2]);
            ending(job)
        });
    }
}

#[test]
fn a_sender_and_a_receiver_arrive_at_once() {
    for capacity in [Capacity::Rendezvous, Capacity::Buffered(1)] {
        explore(&["value"], move |held, context| {
            let [to, from, _kept] = [&Channel::new(capacity); 3].map(Channel::clone);
            let sender = context.async_(waits_for!(to.send(7)));
            let receiver = context.async_(waits_for!(from.receive()));
            race(runs(&held), runs(&held));
            held.run_all();
            assert_eq!(result_now(receiver), Ok(7));
            ending(sender)
        });
    }
}

#[test]
fn close_or_drop_against_suspend() {
    for is_dropped in [false, true] {
        explore(&["failed"], move |held, context| {
            let (channel, job) = receiver(&context);
            let _kept = race(runs(&held), || {
                Some(channel).filter(|channel| !is_dropped && channel.close())
            });
            held.run_all();
            ending(job)
        });
    }
}

#[test]
fn hand_off_against_the_cancel_of_a_receiver_that_does_not_own_the_job() {
    explore(&["taken", "refused"], |held, context| {
        let (scope, (sender, results)) = (OwnedScope::new(context), mpsc::channel());
        let (channel, (value, drops)) = (Channel::new(Capacity::Rendezvous), Value::new());
        let done = completion(scope.as_ref(), move |result: Result<Value>| {
            sender.send(result.is_ok()).unwrap()
        });
        let from = channel.clone();
        start_coroutine_cancellable(waits_for!(from.receive()), done);
        let (suspend, to) = (runs(&held), channel.clone());
        let ((), is_sent) = race(cancels(scope.job()), || {
            suspend();
            to.try_send(value).is_ok()
        });
        held.run_all();
        assert_eq!((results.try_recv(), drops()), (Ok(is_sent), 1));
        verdict(is_sent, "taken", "refused")
    });
}
