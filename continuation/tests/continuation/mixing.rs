//! Each backend calls the others, as one coroutine.

use corobench_continuation::home::Home;
use corobench_continuation::{
    AnyBody, Continuation, Result, Suspended, call, erase_body, start_coroutine,
};
use corobench_stackless::{Co, Frame, Step};
use corobench_testkit::{Log, Name, OnDrop, Slot, boom};

/// Holds a local, calls the body, and returns its result plus one.
type Wrap = fn(OnDrop, AnyBody<u32>) -> AnyBody<u32>;

struct Stackless(#[expect(dead_code)] OnDrop, Option<AnyBody<u32>>);

impl Frame for Stackless {
    type Label = Option<Result<u32>>;
    type Output = u32;
    const START: Self::Label = None;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self> {
        match label {
            None => co.suspend(call(self.1.take().unwrap()), Some),
            Some(result) => co.finish(result? + 1),
        }
    }
}

const BACKENDS: [Wrap; 3] = [
    |local, callee| erase_body(corobench_stackless::body(Stackless(local, Some(callee)))),
    |local, callee| {
        erase_body(corobench_stackful::body(|co| {
            let _local = local;
            Ok(co.suspend(call(callee))? + 1)
        }))
    },
    |local, callee| {
        erase_body(corobench_async::body(async {
            let _local = local;
            Ok(corobench_async::suspend(call(callee)).await? + 1)
        }))
    },
];
const STACKFUL: usize = 1;

/// Suspends under each sequence of three backends, and has `end` end it.
fn in_every_order(end: fn(Suspended<u32>), outcome: &str) {
    for order in (0..27).map(|n| [n % 3, n / 3 % 3, n / 9]) {
        let (log, k) = (Log::new(), Slot::new());
        let leaf = erase_body(k.body());
        let wrap = |callee, (backend, name): (usize, _)| BACKENDS[backend](log.local(name), callee);
        let body = order.into_iter().zip(["inner", "middle", "outer"]).fold(leaf, wrap);
        start_coroutine(body, log.completion(Name("root")));
        let k = k.take();
        assert_eq!(Name::of(k.context()), "root");
        assert_eq!(k.home(), order.contains(&STACKFUL).then(Home::current), "{order:?}");
        log.expect(&[]);
        end(k);
        assert_eq!(log.take(), ["drop inner", "drop middle", "drop outer", outcome], "{order:?}");
    }
}

#[test]
fn a_value_returns_through_all() {
    in_every_order(|k| k.resume(10), "done 13");
}

#[test]
fn an_exception_is_thrown_through_all() {
    in_every_order(|k| k.resume_with_exception(boom()), "failed: boom");
}

#[test]
fn a_drop_destroys_all() {
    in_every_order(drop, "drop completion");
}

#[test]
fn a_nested_coroutine_of_another_backend_cannot_reach_the_async_one_around_it() {
    use corobench_continuation::{adapter, block_on, from_function, inspect};

    let has_current = || adapter::with_current(|_| ()).is_some();
    let outer = corobench_async::body(async move {
        Ok([
            block_on(corobench_stackful::body(move |_| Ok(has_current())))?,
            block_on(from_function(move || inspect(move |_| Ok(has_current()))))?,
            has_current(),
        ])
    });
    assert_eq!(block_on(outer), Ok([false, false, true]));
}
