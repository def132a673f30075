//! What a step can do with its `Co`, and with the answer.

use std::rc::Rc;

use corobench_continuation::errors::ForeignThread;
use corobench_continuation::home::{Home, run_pending};
use corobench_continuation::{
    Context, Continuation, Result, Suspended, create_coroutine_unintercepted, park,
};
use corobench_stackless::{Co, Frame, Step, body};
use corobench_testkit::{Log, Name, OnDrop, PANICKED, Queue, Slot, boom, elsewhere};

use crate::Stackless;

/// A frame of one step, which then returns what it has waited for.
struct Once<T: 'static> {
    first: for<'c> fn(&mut Self, Co<'c, Self>) -> Step<'c, Self>,
    state: T,
}

impl<T: 'static> Frame for Once<T> {
    type Label = Option<Result<u32>>;
    type Output = u32;
    const START: Self::Label = None;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self> {
        match label {
            None => (self.first)(self, co),
            Some(result) => co.finish(result?),
        }
    }
}

fn start<T: Send + 'static>(log: &Log, context: Context, frame: Once<T>) {
    create_coroutine_unintercepted(body(frame), log.completion(context)).resume(());
}

/// Two calls that would suspend, with a local in the wait.
fn suspending(log: &Log) -> Stackless {
    let local = log.local("wait");
    let never = park(move |_| unreachable!("{local:?}"));
    Stackless(log.script("a").call(log.script("b").suspend(never)))
}

#[test]
fn a_step_sees_the_context() {
    let log = Log::new();
    let frame = Once {
        state: (),
        first: |_, co| {
            assert_eq!([Name::of(co.context()), Name::of(co.as_ref())], ["root"; 2]);
            co.finish(1)
        },
    };
    start(&log, Name("root").into(), frame);
    log.expect(&["done 1"]);
}

#[test]
fn dropping_the_answer_undoes_the_suspension() {
    let log = Log::new();
    let frame = Once {
        state: log.clone(),
        first: |this, co| {
            drop(co.call(suspending(&this.state), Some));
            Err(boom())
        },
    };
    start(&log, Context::empty(), frame);
    log.expect(&["drop wait", "drop b", "drop a", "failed: boom"]);
}

#[test]
fn a_panic_after_the_answer_undoes_the_suspension() {
    let log = Log::new();
    let frame = Once {
        state: log.clone(),
        first: |this, co| {
            let _answer = co.call(suspending(&this.state), Some);
            panic!("oops")
        },
    };
    start(&log, Context::empty(), frame);
    log.expect(&["drop wait", "drop b", "drop a", PANICKED]);
}

#[test]
fn forgetting_the_answer_leaks_the_callees_and_the_caller_goes_on() {
    /// Calls a frame that forgets, catches its exception, and suspends.
    struct Survivor(Log, Slot<Suspended<u32>>);
    enum Label {
        Start,
        Failed(Result<u32>),
        Resumed(Result<u32>),
    }
    impl Frame for Survivor {
        type Label = Label;
        type Output = u32;
        const START: Label = Label::Start;

        fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
            let forgetful = Once {
                state: self.0.clone(),
                first: |this, co| {
                    std::mem::forget(co.call(suspending(&this.state), Some));
                    Err(boom())
                },
            };
            match label {
                Label::Start => co.call(forgetful, Label::Failed),
                Label::Failed(result) => {
                    self.0.push(result.unwrap_err());
                    co.suspend(self.1.park(), Label::Resumed)
                }
                Label::Resumed(result) => co.finish(result?),
            }
        }
    }
    let (log, k) = (Log::new(), Slot::new());
    log.start_body(body(Survivor(log.clone(), k.clone())));
    k.take().resume(1);
    log.expect(&["boom", "done 1"]);
}

#[test]
fn a_result_that_is_not_send_pins_and_is_taken_at_home() {
    let log = Log::new();
    let frame = Once {
        state: (),
        first: |_, co| {
            let send_away = park(|k: Suspended<Rc<u32>>| {
                let runnable = k.prepare(Ok(Rc::new(7)));
                elsewhere(|| runnable.run());
            });
            co.suspend_local(send_away, |shared| Some(shared.map(|n| *n)))
        },
    };
    start(&log, Context::empty(), frame);
    log.expect(&[]);
    assert_eq!(run_pending(), 1);
    log.expect(&["done 7"]);
}

#[test]
fn a_callee_that_is_not_send_pins_and_is_dropped_at_home() {
    let (log, k) = (Log::new(), Slot::new());
    let frame = Once {
        state: (log.clone(), k.clone()),
        first: |this, co| {
            let (log, k) = &this.state;
            let callee: Once<(Rc<OnDrop>, Slot<_>)> = Once {
                state: (Rc::new(log.local("shared")), k.clone()),
                first: |this, co| co.suspend(this.state.1.park(), Some),
            };
            co.call_local(callee, Some)
        },
    };
    start(&log, Context::empty(), frame);
    let k = k.take();
    assert_eq!(k.home(), Some(Home::current()));
    elsewhere(|| drop(k));
    assert_eq!(run_pending(), 1);
    log.expect(&["drop shared", "drop completion"]);
}

#[test]
fn local_waits_and_calls_fail_on_a_foreign_thread() {
    let log = Log::new();
    let foreign = Context::from(Queue::foreign(&log));
    let waits = Once { state: (), first: |_, co| co.suspend_local(park(drop), Some) };
    let calls = Once {
        state: (),
        first: |_, co| {
            co.call_local(Once { state: Rc::new(()), first: |_, co| co.finish(1) }, Some)
        },
    };
    for frame in [waits, calls] {
        start(&log, foreign.clone(), frame);
        log.expect(&[&format!("failed: {ForeignThread}")]);
    }
}

#[test]
fn a_callee_that_is_larger_than_the_budget_for_direct_calls_runs() {
    let log = Log::new();
    let frame = Once {
        state: (),
        first: |_, co| {
            let large =
                Once { state: [3u8; 5000], first: |this, co| co.finish(this.state[4999].into()) };
            co.call(large, Some)
        },
    };
    start(&log, Context::empty(), frame);
    log.expect(&["done 3"]);
}
