//! `suspend`, `within` and the context, awaited rightly and wrongly.

use std::pin::pin;
use std::rc::Rc;
use std::task::{self, Waker};

use corobench_async::{body, context, local, scope, suspend, within};
use corobench_continuation::{Continuation, Result, Scope, block_on, block_on_with, inspect, park};
use corobench_testkit::{Enclosure, Log, Name, Slot, allocations, panic_in, panic_message};

use crate::{Async, poll_once};

const OUTSIDE: &str = "this must be called directly from the body of an `async` coroutine";

fn resumed(value: u32) -> impl Future<Output = Result<u32>> + Unpin {
    suspend(park(move |k| k.resume(value)))
}

#[test]
fn a_switch_allocates_nothing() {
    let (log, k) = (Log::new(), Slot::new());
    let slot = k.clone();
    log.start_body(body(async move {
        while suspend(slot.park()).await? {}
        Ok(())
    }));
    assert_eq!(allocations(|| (0..100).for_each(|_| k.take().resume(true))), 0);
    k.take().resume(false);
    log.expect(&["done ()"]);
}

#[test]
fn a_local_body_holds_what_is_not_send() {
    let shared = Rc::new(1);
    assert_eq!(block_on(local(async move { Ok(resumed(2).await? + *shared) })), Ok(3));
}

#[test]
fn the_context_is_there_only_directly_in_a_body() {
    let names = body(async { Ok([scope(Name::of), Name::of(&context())]) });
    assert_eq!(block_on_with(Name("root"), names), Ok(["root"; 2]));
    assert_eq!(panic_message(context), OUTSIDE);
    assert_eq!(panic_in(block_on(body(async { Ok(scope(|_| context())) }))), OUTSIDE);
}

#[test]
fn another_executor_cannot_poll_a_suspend_even_inside_a_body() {
    let poll = || pin!(resumed(1)).poll(&mut task::Context::from_waker(Waker::noop())).is_ready();
    let expected = "`suspend` must be awaited by a coroutine's body, not by another executor";
    assert_eq!(panic_message(poll), expected);
    assert_eq!(panic_in(block_on(body(async move { Ok(poll()) }))), expected);
}

#[test]
fn two_suspends_at_once_are_a_panic() {
    let join = body(async {
        let mut first = resumed(1);
        assert!(poll_once(&mut first).await.is_pending());
        resumed(2).await
    });
    assert!(panic_in(block_on(join)).starts_with("a coroutine waits for one operation at a time"));
}

#[test]
fn polling_a_finished_suspend_is_a_panic() {
    let twice = body(async {
        let mut once = suspend(inspect(|_| Ok(1)));
        (&mut once).await?;
        once.await
    });
    assert_eq!(panic_in(block_on(twice)), "`suspend` was polled after it had finished");
}

#[test]
fn a_suspend_can_be_polled_again_or_dropped_before_it_suspends() {
    let select = body(async {
        assert!(poll_once(&mut resumed(1)).await.is_pending());
        let mut second = resumed(2);
        assert!(poll_once(&mut second).await.is_pending());
        second.await
    });
    assert_eq!(block_on(select), Ok(2));
}

#[test]
fn dropping_another_coroutine_does_not_withdraw_a_suspend() {
    let (log, k) = (Log::new(), Slot::new());
    log.start::<Async>(log.script("a").suspend(k.park()));
    log.start_body(body(async move {
        let mut own = resumed(1);
        assert!(poll_once(&mut own).await.is_pending());
        drop(k.take());
        own.await
    }));
    log.expect(&["drop a", "drop completion", "done 1"]);
}

#[test]
fn dropping_a_within_puts_the_outer_context_back() {
    let inner = Enclosure::new(&Log::new(), Name("inner"));
    let names = body(async {
        let mut abandoned = Box::pin(within(inner, resumed(1)));
        assert!(poll_once(&mut abandoned).await.is_pending());
        let during = scope(Name::of);
        drop(abandoned);
        Ok([during, scope(Name::of)])
    });
    assert_eq!(block_on_with(Name("root"), names), Ok(["inner", "root"]));
}

#[test]
fn withdrawing_a_scope_around_a_body_leaves_the_context_alone() {
    let inner = Enclosure::new(&Log::new(), Name("inner"));
    let name = body(async {
        let mut withdrawn = suspend(inner.around(body(async { Ok(()) })));
        assert!(poll_once(&mut withdrawn).await.is_pending());
        drop(withdrawn);
        Ok(scope(Name::of))
    });
    assert_eq!(block_on_with(Name("root"), name), Ok("root"));
}
