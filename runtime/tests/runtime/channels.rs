//! Channels: capacity, fairness, closing, and values that are never delivered.

use std::assert_matches;

use corobench_continuation::from_cps;

use crate::prelude::*;

fn sender(style: Style, context: &Context, channel: &Channel<Value>, value: Value) -> Job {
    context.launch(body!(style, [channel], { wait!(channel.send(value)) }))
}

fn receiver(style: Style, context: &Context, channel: &Channel<Value>) -> Deferred<Value> {
    context.async_(body!(style, [channel], { wait!(channel.receive()) }))
}

#[test]
fn each_capacity_holds_exactly_its_number() {
    let cases = [(Capacity::Rendezvous, 0), (Capacity::Buffered(3), 3), (Capacity::Unlimited, 100)];
    for (capacity, held) in cases {
        let channel = Channel::new(capacity);
        assert!((0..100).all(|n| channel.try_send(n) == if n < held { Ok(()) } else { Err(n) }));
        assert!(std::iter::from_fn(|| channel.try_receive()).eq((0..held).map(Ok)));
    }
}

#[test]
fn waiting_senders_and_receivers_are_served_in_order_without_the_cancelled() {
    for style in STYLES {
        let (log, channel) = (Log::default(), Channel::new(Capacity::Buffered(1)));
        let senders = [0, 1, 2, 3].map(|n| sender(style, &unconfined(), &channel, log.value(n)));
        assert_eq!(senders.each_ref().map(Job::is_completed), [true, false, false, false]);
        senders[2].cancel();
        assert_eq!(log.take(), "drop 2");
        while channel.try_receive().is_some() {}
        assert_eq!(log.take(), "drop 0, drop 1, drop 3");

        let [first, second, third] = [(); 3].map(|()| receiver(style, &unconfined(), &channel));
        second.cancel();
        assert!(["a", "b"].iter().all(|name| channel.try_send(log.value(name)).is_ok()));
        assert_eq!([first, third].map(|got| result(got).unwrap().name.clone()), ["a", "b"]);
    }
}

#[test]
fn closing_keeps_what_was_sent_and_refuses_the_rest() {
    for style in STYLES {
        let (log, channel) = (Log::default(), Channel::new(Capacity::Buffered(1)));
        let [_, waiting] = [0, 1].map(|n| sender(style, &unconfined(), &channel, log.value(n)));
        assert_eq!(
            [channel.close(), channel.close_with(Exception::message("late"))],
            [true, false]
        );
        assert!(channel.try_send(log.value(2)).is_err());
        let refused = sender(style, &(unconfined() + log.handler()), &channel, log.value(3));
        assert!(outcome(&refused).unwrap_err().is::<ChannelClosed>());
        assert_eq!(log.take(), "drop 2, drop 3, unhandled the channel is closed");

        let drained = run_blocking(body!(style, {
            while wait!(channel.next())?.is_some() {}
            wait!(channel.receive())
        }));
        assert!(drained.is_err_and(|exception| exception.is::<ChannelClosed>()));
        assert_eq!((outcome(&waiting), log.take()), (Ok(()), "drop 0, drop 1".into()));
    }
}

#[test]
fn try_receive_empties_a_closed_channel_and_then_says_that_it_is_closed() {
    let channel = Channel::new(Capacity::Unlimited);
    assert_eq!((channel.try_send(7), channel.close()), (Ok(()), true));
    assert_eq!(channel.try_receive(), Some(Ok(7)));
    assert_eq!(message(channel.try_receive().unwrap()), "the channel is closed");
}

#[test]
fn a_cancelled_sender_is_thrown_its_cancellation_by_a_closed_channel() {
    for capacity in [Capacity::Rendezvous, Capacity::Buffered(1)] {
        let channel = Channel::new(capacity);
        channel.close();
        let sender = unconfined().async_(body!(Style::Async, {
            here!().job().unwrap().cancel();
            wait!(channel.send(()))
        }));
        assert!(is_cancellation(result(sender)), "{capacity:?}");
    }
}

#[test]
fn every_waiting_receiver_is_thrown_the_cause() {
    let (channel, cause) = (Channel::new(Capacity::Rendezvous), Exception::message("cause"));
    let receivers = STYLES.map(|style| receiver(style, &unconfined(), &channel));
    assert!(channel.close_with(cause.clone()));
    assert!(receivers.iter().all(|receiver| outcome(receiver) == Err(cause.clone())));
    let next = run_blocking(body!(Style::Async, { wait!(channel.next()) }));
    assert_eq!(next.err(), Some(cause));
}

#[test]
fn next_throws_a_close_cause_that_is_channel_closed() {
    for style in STYLES {
        let (channel, cause) =
            (Channel::<()>::new(Capacity::Rendezvous), Exception::new(ChannelClosed));
        let call_next = || unconfined().async_(body!(style, [channel], { wait!(channel.next()) }));
        let waiting = call_next();
        channel.close_with(cause.clone());
        assert_eq!([waiting, call_next()].map(result_now), [Err(cause.clone()), Err(cause)]);
    }
}

#[test]
fn a_value_for_a_receiver_that_is_cancelled_or_destroyed_is_dropped_once() {
    for style in STYLES {
        for is_destroyed in [false, true] {
            let (log, (held, context)) = (Log::default(), Held::new());
            let channel = Channel::new(Capacity::Rendezvous);
            let job = receiver(style, &context, &channel);
            held.run_all();
            assert!(channel.try_send(log.value("a")).is_ok());
            job.cancel();
            assert_eq!(log.take(), "");
            held.take().into_iter().filter(|_| !is_destroyed).for_each(dispatch::Task::run);
            // A receiver that runs returns the value, which its job then holds.
            assert_eq!(job.state(), JobState::Cancelled);
            drop(job);
            assert_eq!(log.take(), "drop a");
        }
    }
}

#[test]
fn dropping_a_channel_drops_its_values_and_fails_its_waiters() {
    let log = Log::default();
    let (full, empty) =
        (Channel::new(Capacity::Buffered(1)), Channel::<()>::new(Capacity::Rendezvous));
    assert!(full.try_send(log.value("buffered")).is_ok());
    // These bodies give up their handles before they suspend.
    let (to, from, offered) = (full.clone(), empty.clone(), log.value("offered"));
    let waiters = [
        unconfined().async_(from_cps(move |current| boxed(to.send(offered).begin(current)))),
        unconfined().async_(from_cps(move |current| boxed(from.receive().begin(current)))),
    ];
    drop((full, empty));
    assert!(waiters.iter().all(|waiter| outcome(waiter).unwrap_err().is::<ChannelClosed>()));
    assert_eq!(log.take(), "drop offered, drop buffered");
}

#[test]
fn many_threads_lose_and_reorder_nothing() {
    const EACH: usize = 2000;
    let (pool, single) = (Pool::new(3), SingleThread::new("single"));
    let places = [pool.dispatcher(), pool.dispatcher(), single.dispatcher(), dispatch::io()];
    for capacity in [Capacity::Rendezvous, Capacity::Buffered(4), Capacity::Unlimited] {
        let channel = Channel::new(capacity);
        let (mut producers, mut consumers) = (Vec::new(), Vec::new());
        for (producer, (place, style)) in places.iter().zip(STYLES.repeat(2)).enumerate() {
            producers.push(place.launch(body!(style, [channel], {
                for n in 0..EACH {
                    wait!(channel.send((producer, n)))?;
                }
                Ok(())
            })));
            consumers.push(place.async_(body!(style, [channel], {
                let mut received = Vec::new();
                while let Some(value) = wait!(channel.next())? {
                    received.push(value);
                }
                Ok(received)
            })));
        }
        producers.iter().for_each(|producer| outcome(producer).unwrap());
        channel.close();
        let shares: Vec<_> = consumers.into_iter().map(|share| result(share).unwrap()).collect();
        for producer in 0..places.len() {
            let is_theirs = |value: &&(usize, usize)| value.0 == producer;
            assert!(shares.iter().all(|share| share.iter().filter(is_theirs).is_sorted()));
            let mut all: Vec<_> = shares.iter().flatten().filter(is_theirs).map(|v| v.1).collect();
            all.sort();
            assert!(all.into_iter().eq(0..EACH));
        }
    }
}

#[test]
fn a_message_can_hold_the_channel_to_answer_on() {
    #[derive(Debug)]
    struct Question(Option<Channel<Question>>);
    let [asked, answered] = [(); 2].map(|()| Channel::new(Capacity::Unlimited));
    assert!(asked.try_send(Question(Some(answered.clone()))).is_ok());
    let answerer = GlobalScope.launch(body!(Style::Async, {
        let answer_on = wait!(asked.receive())?.0.unwrap();
        wait!(answer_on.send(Question(None)))
    }));
    assert_eq!(outcome(&answerer), Ok(()));
    assert_matches!(answered.try_receive(), Some(Ok(Question(None))));
}

#[test]
fn a_coroutine_is_cancelled_at_the_source_that_it_waits_at_now() {
    for style in STYLES {
        let [earlier, later] = [(); 2].map(|()| Channel::new(Capacity::Rendezvous));
        let job = unconfined().launch(body!(style, [earlier, later], {
            for channel in [&earlier, &earlier, &later, &earlier, &later] {
                wait!(channel.receive())?;
            }
            Ok(())
        }));
        assert!([&earlier, &earlier, &later, &earlier].iter().all(|to| to.try_send(()).is_ok()));
        job.cancel();
        assert_eq!(job.state(), JobState::Cancelled);
        assert_eq!([earlier.try_send(()), later.try_send(())], [Err(()); 2]);
    }
}
