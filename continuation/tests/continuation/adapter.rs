//! The adapter, used rightly and wrongly.

use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use corobench_continuation::adapter::{self, Resumable, Started, Ticket};
use corobench_continuation::home::Home;
use corobench_continuation::{
    Body, Context, Continuation, Operation, Result, block_on, block_on_with,
    create_coroutine_unintercepted, inspect, park,
};
use corobench_testkit::{Adapted, Log, Name, Slot, elsewhere, panic_in, panic_message};

const NO_COROUTINE: &str =
    "no coroutine can suspend here: this is outside its body, or inside another operation";

/// Calls a closure at each resume.
struct Steps<F>(Box<F>);

impl<F: FnMut() -> Poll<Result<u32>> + 'static> Resumable for Steps<F> {
    type Output = u32;

    fn resume(mut self: Pin<&mut Self>) -> Poll<Result<u32>> {
        (self.0)()
    }
}

fn steps(step: impl FnMut() -> Poll<Result<u32>> + Send + 'static) -> impl Body<Output = u32> {
    adapter::movable(Steps(Box::new(step)))
}

fn ticket<T: Send + 'static>(operation: impl Operation<Output = T>) -> Ticket<T> {
    let Started::Waiting(ticket) = adapter::begin(operation) else { panic!("it was ready") };
    ticket
}

fn resumed<T: Send + 'static>(value: T) -> Ticket<T> {
    ticket(park(|k| k.resume(value)))
}

#[test]
fn there_is_no_coroutine_outside_a_resume() {
    assert_eq!(block_on(steps(|| Poll::Ready(Ok(1)))), Ok(1));
    assert_eq!(adapter::with_current(|_| ()), None);
    assert!(!adapter::is_waiting());
    assert_eq!(panic_message(|| resumed(1)), NO_COROUTINE);
}

#[test]
fn there_is_no_coroutine_inside_an_operation() {
    let nested = || inspect(|_| resumed(1).redeem());
    let body = steps(move || Poll::Ready(adapter::suspend(nested(), || unreachable!())));
    assert_eq!(panic_in(block_on(body)), NO_COROUTINE);
}

#[test]
fn a_nested_coroutine_has_its_own_session_and_gives_the_outer_back() {
    let name = || adapter::with_current(|current| Name::of(current.context()));
    let outer = steps(move || {
        let inner = steps(move || Poll::Ready(Ok((name() == Some("inner")).into())));
        assert_eq!(block_on_with(Name("inner"), inner), Ok(1));
        assert_eq!(name(), Some("outer"));
        Poll::Ready(Ok(2))
    });
    assert_eq!(block_on_with(Name("outer"), outer), Ok(2));
}

#[test]
fn pausing_with_nothing_to_wait_for_is_a_panic() {
    let message = panic_in(block_on(steps(|| Poll::Pending)));
    assert_eq!(message, "the coroutine paused with no operation to wait for");
}

#[test]
fn two_waits_at_once_are_a_panic() {
    let body = steps(|| {
        let _both = (resumed(1), resumed(2));
        Poll::Pending
    });
    assert!(panic_in(block_on(body)).starts_with("a coroutine waits for one operation at a time"));
}

#[test]
fn a_switch_that_does_not_switch_is_a_panic() {
    let body = steps(|| Poll::Ready(adapter::suspend(park(drop), || ())));
    assert_eq!(panic_in(block_on(body)), "the coroutine did not suspend for its operation");
}

#[test]
fn dropping_the_ticket_or_finishing_withdraws_the_wait() {
    let log = Log::new();
    let inside = log.clone();
    log.start_body(steps(move || {
        let wait = |name| {
            let local = inside.local(name);
            ticket(park::<u32>(move |_| unreachable!("{local:?}")))
        };
        let first = wait("first wait").try_redeem().unwrap_err();
        assert!(adapter::is_waiting());
        drop(first);
        assert!(!adapter::is_waiting());
        std::mem::forget(wait("second wait"));
        inside.push("finishing");
        Poll::Ready(Ok(1))
    }));
    log.expect(&["drop first wait", "finishing", "drop second wait", "done 1"]);
}

#[test]
fn an_old_ticket_neither_withdraws_nor_takes_a_newer_result() {
    let (mut old, mut round) = (Vec::<Ticket<u32>>::new(), 0);
    let body = steps(move || {
        round += 1;
        if round == 4 {
            return Poll::Ready(old.swap_remove(0).redeem());
        }
        let new = resumed(round);
        if round == 2 {
            old.clear();
        }
        old.push(new);
        Poll::Pending
    });
    assert!(panic_in(block_on(body)).starts_with("an operation's result was not taken"));
}

#[test]
fn a_result_that_is_never_redeemed_is_dropped() {
    let log = Log::new();
    let mut value = Some(log.local("value"));
    log.start_body(steps(move || {
        let Some(value) = value.take() else { return Poll::Ready(Ok(1)) };
        std::mem::forget(resumed(value));
        Poll::Pending
    }));
    log.expect(&["drop value", "done 1"]);
}

#[test]
fn the_ticket_of_another_coroutine_cannot_take_a_result_of_another_type() {
    let stolen = Slot::new();
    let keep = stolen.clone();
    let victim = steps(move || {
        keep.put(ticket(park::<String>(drop)));
        Poll::Pending
    });
    block_on(victim).unwrap_err();
    let mut own = None;
    let thief = steps(move || {
        if own.is_some() {
            return Poll::Ready(stolen.take().redeem().map(|text| text.len() as u32));
        }
        own = Some(resumed(1usize));
        Poll::Pending
    });
    assert!(panic_in(block_on(thief)).starts_with("an operation's result was not taken"));
}

#[test]
fn a_coroutine_that_is_destroyed_inside_another_leaves_its_wait_alone() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<Adapted>(log.script("a").suspend(k.park()));
    let mut own: Option<Ticket<u32>> = None;
    log.start_body(steps(move || {
        if let Some(ticket) = own.take() {
            return Poll::Ready(ticket.redeem());
        }
        own = Some(resumed(1));
        drop(k.take());
        Poll::Pending
    }));
    log.expect(&["drop a", "drop completion", "done 1"]);
}

#[test]
fn a_pinned_coroutine_is_made_where_it_is_first_resumed() {
    let log = Log::new();
    let (made, k) = (log.clone(), Slot::new());
    let mut park = Some(k.park());
    let body = adapter::pinned(move || {
        made.push("made");
        let unsendable = Rc::new(());
        Steps(Box::new(move || {
            let _held = &unsendable;
            std::mem::forget(ticket::<u32>(park.take().unwrap()));
            Poll::Pending
        }))
    });
    let start = create_coroutine_unintercepted(body, log.completion(Context::empty()));
    elsewhere(|| {
        start.resume(());
        assert_eq!(k.take().home(), Some(Home::current()));
    });
    log.expect(&["made elsewhere", "drop completion elsewhere"]);
}
