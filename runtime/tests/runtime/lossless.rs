//! Timeouts and cancellation neither lose nor duplicate a channel's values.

use std::time::Duration;

use crate::prelude::*;

#[test]
fn a_completed_operation_returns_its_result_and_the_next_wait_throws() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let (inbox, outbox) =
            (Channel::new(Capacity::Rendezvous), Channel::new(Capacity::Rendezvous));
        let receiver = context.launch(body!(style, [log, inbox], {
            log.push(format!("received {:?}", wait!(inbox.next())?));
            wait!(inbox.next()).map(drop)
        }));
        let sender = context.launch(body!(style, [log, outbox], {
            log.push(format!("sent {:?}", wait!(outbox.send(2))));
            wait!(outbox.send(3))
        }));
        held.run_all();
        assert_eq!((inbox.try_send(1), outbox.try_receive()), (Ok(()), Some(Ok(2))));
        receiver.cancel();
        sender.cancel();
        held.run_all();
        assert_eq!(log.take(), "received Some(1), sent Ok(())");
        assert!(is_cancellation(outcome(&receiver)) && is_cancellation(outcome(&sender)));
        assert_eq!(outbox.try_receive(), None);
    }
}

#[test]
fn a_polling_worker_that_is_cancelled_keeps_every_message_that_it_takes() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let channel = Channel::new(Capacity::Unlimited);
        let worker = context.launch(body!(style, [log, channel], {
            loop {
                let receive = body!(style, [channel], { wait!(channel.receive()) });
                log.push(format!("{:?}", wait!(with_timeout_or_none(AGES).around(receive))?));
            }
        }));
        held.run_all();
        // The first is handed to the waiting worker, and the second is ready when it is already cancelled.
        assert_eq!([1, 2].map(|message| channel.try_send(message)), [Ok(()), Ok(())]);
        worker.cancel();
        held.run_all();
        assert_eq!((log.take(), worker.state()), ("Some(1), Some(2)".into(), JobState::Cancelled));
    }
}

#[test]
fn a_timeout_after_the_last_child_has_ended_leaves_the_value_alone() {
    let scheduler = TestScheduler::new();
    let child_dispatcher = scheduler.unconfined();
    let outcome = scheduler.run(corobench_stackful::body(move |co| {
        // Its timer is the older, so it ends in the same instant as the timeout fires, but first.
        let gate = child_dispatcher.launch(from_function(|| delay(ms(5))));
        co.within(with_timeout_or_none(ms(5)), |co| {
            co.within(coroutine_scope(), |co| {
                co.launch_with(
                    child_dispatcher,
                    Start::Default,
                    body!(Style::Async, { wait!(gate.join()) }),
                );
                Ok(7)
            })
        })
    }));
    assert_eq!(outcome, Ok(Some(7)));
}

#[test]
fn a_free_permit_does_not_count_as_a_delivered_timeout() {
    let acquired = TestScheduler::new().run(corobench_stackful::body(|co| {
        co.within(with_timeout_or_none(ms(1)), |co| {
            co.within(with_elements(NonCancellable), |co| co.suspend(delay(ms(2))))?;
            co.suspend(Semaphore::new(1).acquire()).map(drop)
        })
    }));
    assert_eq!(acquired, Ok(Some(())));
}

#[test]
fn timeouts_on_both_ends_deliver_every_message_exactly_once() {
    const MESSAGES_PER_SENDER: usize = 1500;
    const PAIR_COUNT: usize = 4;
    let pool = Pool::new(2);
    for capacity in [Capacity::Rendezvous, Capacity::Buffered(1)] {
        let (channel, scope) = (Channel::new(capacity), pool.dispatcher());
        let draw_limit = |random: &mut fastrand::Rng| Duration::from_micros(random.u64(1..60));
        let senders: [_; PAIR_COUNT] = std::array::from_fn(|index| {
            scope.async_(body!(STYLES[index % 2], [channel], {
                let (mut random, mut timeout_count) = (fastrand::Rng::with_seed(index as u64), 0);
                for message in index * MESSAGES_PER_SENDER..(index + 1) * MESSAGES_PER_SENDER {
                    loop {
                        let send =
                            body!(STYLES[message % 2], [channel], { wait!(channel.send(message)) });
                        match wait!(with_timeout_or_none(draw_limit(&mut random)).around(send))? {
                            Some(()) => break,
                            None => timeout_count += 1,
                        }
                    }
                    wait!(delay(draw_limit(&mut random) * random.u32(0..2)))?;
                }
                Ok(timeout_count)
            }))
        });
        let receivers: [_; PAIR_COUNT] = std::array::from_fn(|index| {
            scope.async_(body!(STYLES[index % 2], [channel], {
                let (mut random, mut messages) =
                    (fastrand::Rng::with_seed(!index as u64), Vec::new());
                loop {
                    // The outer timeout reaches the operation through a nested scope.
                    let next = body!(STYLES[index / 2], [channel], { wait!(channel.next()) });
                    let inner = with_timeout_or_none(draw_limit(&mut random));
                    let inner = from_function(|| inner.around(next));
                    match wait!(with_timeout_or_none(draw_limit(&mut random)).around(inner))?
                        .flatten()
                    {
                        Some(Some(message)) => messages.push(message),
                        Some(None) => return Ok(messages),
                        None => {}
                    }
                    wait!(delay(draw_limit(&mut random) * random.u32(0..2)))?;
                }
            }))
        });
        let timeout_count: usize = senders.map(|sender| result(sender).unwrap()).iter().sum();
        channel.close();
        let mut messages = receivers.map(|receiver| result(receiver).unwrap()).concat();
        messages.sort_unstable();
        assert!(messages.into_iter().eq(0..PAIR_COUNT * MESSAGES_PER_SENDER));
        assert!(timeout_count > 0, "no send timed out, so the test shows nothing");
    }
}
