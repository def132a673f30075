//! The two phases of an operation, and the values that they carry.

use std::fmt::Debug;
use std::sync::Mutex;

use corobench_continuation::{
    Begin, Caller, Context, Continuation, Current, Entered, Operation, Result, Scope, block_on,
    block_on_with, from_function, inspect, park, start_coroutine, suspend_or_return,
};
use corobench_testkit::{Adapted, Backend, Enclosure, Holds, Log, Name, OnDrop, Slot, boom};

fn run<T: Send + 'static>(operation: impl Operation<Output = T> + Send + 'static) -> Result<T> {
    block_on(from_function(|| operation))
}

#[test]
fn values_of_any_size_and_alignment_arrive_intact() {
    fn check<T: Clone + Debug + PartialEq + Send + 'static>(value: T) {
        // The wait captures it too, so it also comes in every size.
        let sent = value.clone();
        assert_eq!(run(park(|k| k.resume(sent))), Ok(value));
    }
    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(256))]
    struct Aligned(u8);

    check(());
    check(7u8);
    check(usize::MAX);
    check(u128::MAX - 1);
    check(Box::new(3));
    check("text".to_owned());
    check([5u64; 5]);
    check([6u64; 6]);
    check([9u8; 5000]);
    check(Aligned(4));
    check::<[Aligned; 0]>([]);
}

#[test]
fn map_result_converts_ready_and_awaited_results() {
    let describe = |result: Result<u32>| Ok(format!("{result:?}"));
    assert_eq!(run(inspect(|_| Ok(1)).map_result(describe)).unwrap(), "Ok(1)");
    assert_eq!(run(park(|k| k.resume(2)).map_result(describe)).unwrap(), "Ok(2)");
    let throw = park(|k| k.resume_with_exception(boom()));
    assert_eq!(run(throw.map_result(describe)).unwrap(), "Err(boom)");
}

#[test]
fn then_runs_inside_the_coroutine_and_can_wait_again() {
    let wait = |caller: Caller<String>| {
        assert_eq!(Name::of(caller.context()), "root");
        let next = |n: Result<u32>, current: &mut Current<'_>| {
            let text = format!("{} {}", Name::of(current.context()), n.unwrap());
            Begin::Wait(|caller: Caller<String>| Some(caller.proceed(Ok(text))))
        };
        caller.then(next).suspend().transfer(Ok(1))
    };
    let body = from_function(move || suspend_or_return(move |_| Begin::Wait(wait)));
    assert_eq!(block_on_with(Name("root"), body).unwrap(), "root 1");
}

#[test]
fn dropping_the_caller_destroys_the_coroutine() {
    let log = Log::new();
    let abandon = suspend_or_return(|_| Begin::Wait(|_: Caller<u32>| None));
    log.start::<Adapted>(log.script("a").suspend(abandon));
    log.expect(&["drop a", "drop completion"]);
}

#[test]
fn every_handle_names_the_same_coroutine() {
    let same = suspend_or_return(|current| {
        let id = current.id();
        Begin::Wait(move |caller: Caller<()>| {
            let k = caller.suspend();
            assert_eq!((k.id(), format!("{k:?}")), (id, format!("Suspended({id:?})")));
            let runnable = k.prepare(Ok(()));
            assert_eq!((runnable.id(), format!("{runnable:?}")), (id, format!("Runnable({id:?})")));
            assert!(format!("{id:?}").starts_with("coroutine@"));
            Some(runnable)
        })
    });
    assert_eq!(run(same), Ok(()));
}

#[test]
fn the_mark_of_another_coroutine_restores_nothing() {
    let log = Log::new();
    let (mark, k) = (Slot::new(), Slot::new());
    let (keep, scope) = (mark.clone(), Enclosure::new(&log, Name("first")));
    let enter = suspend_or_return(move |current| {
        let entered = Entered::enter::<()>(scope, current);
        keep.put(entered.ok().unwrap().outer());
        Begin::<u32, !>::Ready(Ok(0))
    });
    log.start::<Adapted>(log.script("a").suspend(enter).suspend(k.park()));

    let restore = suspend_or_return(move |current| {
        current.restore_context(mark.take());
        Begin::<_, !>::Ready(Ok(Name::of(current.context())))
    });
    let within = Enclosure::new(&log, Name("second")).around(from_function(|| restore));
    assert_eq!(run(within), Ok("second"));
}

#[test]
fn an_element_whose_destructor_panics_does_not_leak_the_outer_scopes() {
    let (log, k) = (Log::new(), Slot::new());
    let scope = |local| Enclosure::new(&log, Holds(Mutex::new(local)));
    let b = log.script("b").suspend(k.park());
    let a = log.script("a").within(scope(OnDrop::new(|| panic!("oops"))), b);
    let root = log.script("root").within(scope(log.local("outer")), a);
    start_coroutine(Adapted::body(root), log.completion(Context::empty()));
    drop(k.take());
    log.expect(&["drop b", "drop a", "drop root", "drop outer", "drop completion"]);
}
