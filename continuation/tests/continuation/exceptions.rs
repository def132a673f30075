//! Exceptions as values.

use std::collections::HashSet;
use std::error::Error;
use std::fmt;
use std::panic::panic_any;
use std::sync::Arc;

use corobench_continuation::errors::{Cancelled, Destroyed};
use corobench_continuation::{Exception, Result, block_on, contain_panic, from_function, inspect};
use corobench_testkit::{
    OnDrop, allocations, boom, bytes_kept, elsewhere, on_small_thread, panic_in,
};

#[derive(thiserror::Error, Debug)]
#[error("outer")]
struct Outer(#[source] fmt::Error, Arc<()>);

#[test]
fn an_error_converts_downcasts_and_drops_with_the_last_clone() {
    let count = Arc::new(());
    let throw = || -> Result<()> { Err(Outer(fmt::Error, count.clone()))? };
    let exception = throw().unwrap_err();
    assert!(exception.is::<Outer>() && !exception.is::<fmt::Error>());
    assert!(Arc::ptr_eq(&exception.downcast_ref::<Outer>().unwrap().1, &count));
    let clone = exception.clone();
    drop(exception);
    assert_eq!(Arc::strong_count(&count), 2);
    drop(clone);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn only_cancellations_are_cancellations() {
    let (plain, reasoned) = (Exception::cancellation(), Exception::cancellation_with(Destroyed));
    assert!(plain.is::<Cancelled>() && reasoned.is::<Destroyed>());
    let all = [plain, reasoned, Cancelled.into(), Destroyed.into(), boom()];
    assert_eq!(all.map(|e| e.is_cancellation()), [true, true, true, false, false]);
}

#[test]
fn plain_cancellations_have_identity_and_allocate_nothing() {
    const EACH: usize = 70_000;
    let many = || (0..EACH).map(|_| Exception::cancellation()).collect::<Vec<_>>();
    let all = [many(), elsewhere(many), many()].concat();
    assert_eq!(all.into_iter().collect::<HashSet<_>>().len(), 3 * EACH);
    let one = || {
        let cancellation = Exception::cancellation();
        assert_eq!(cancellation.clone(), cancellation);
    };
    assert_eq!(allocations(one), 0);
}

#[test]
fn clones_share_the_suppressed_list_in_order() {
    let (exception, first, second) = (boom(), boom(), Exception::cancellation());
    assert_eq!(exception.add_suppressed(first.clone()), Ok(()));
    assert_eq!(exception.clone().add_suppressed(second.clone()), Ok(()));
    assert_eq!(exception.suppressed(), [first, second]);
}

#[test]
fn a_plain_cancellation_hands_back_what_it_has_no_room_for() {
    let (cancellation, other) = (Exception::cancellation(), boom());
    assert_eq!(cancellation.add_suppressed(other.clone()), Err(other));
    assert_eq!(cancellation.suppressed(), []);
}

#[test]
fn a_cycle_is_refused_and_a_diamond_is_not() {
    let [a, b, c, d] = [(); 4].map(|()| boom());
    for (outer, inner) in [(&a, &b), (&c, &d), (&b, &c), (&a, &c)] {
        assert_eq!(outer.add_suppressed(inner.clone()), Ok(()));
    }
    for outer in [&a, &b, &c, &d] {
        assert_eq!(outer.add_suppressed(a.clone()), Err(a.clone()));
    }
    assert_eq!(d.suppressed(), []);
}

#[test]
fn a_deep_nest_drops_without_recursion_or_leak() {
    let nest = |inner, _| {
        let outer = boom();
        outer.add_suppressed(Exception::cancellation()).unwrap();
        outer.add_suppressed(inner).unwrap();
        outer
    };
    assert_eq!(on_small_thread(|| bytes_kept(|| drop((0..50_000).fold(boom(), nest)))), 0);
}

#[test]
fn debug_adds_causes_and_suppressed_exceptions() {
    let exception = Exception::new(Outer(fmt::Error, Arc::default()));
    exception.add_suppressed(boom()).unwrap();
    assert_eq!(exception.to_string(), "outer");
    let expected = format!("outer\n  caused by: {}\n  suppressed: boom", fmt::Error);
    assert_eq!(format!("{exception:?}"), expected);
    assert_eq!(Box::<dyn Error + Send + Sync>::from(exception).to_string(), "outer");
}

#[test]
fn a_panic_with_any_payload_becomes_a_failure() {
    let message = |code: fn()| {
        panic_in(block_on(from_function(move || {
            inspect(move |_| {
                code();
                Ok(())
            })
        })))
    };
    assert_eq!(message(|| panic!("literal")), "literal");
    assert_eq!(message(|| panic_any("owned".to_owned())), "owned");
    assert_eq!(message(|| panic_any(OnDrop::new(|| panic!("again")))), "a value that is not text");
}

#[test]
fn contain_panic_drops_a_payload_that_panics_too() {
    let count = Arc::new(());
    let held = count.clone();
    contain_panic(|| {
        panic_any(OnDrop::new(move || {
            drop(held);
            panic!("again");
        }))
    });
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn a_failure_cannot_suppress_the_cancellation_that_it_caused() {
    let failure = Exception::message("failure");
    let cancellation = Exception::cancellation_caused_by(failure.clone());
    assert_eq!(failure.add_suppressed(cancellation.clone()), Err(cancellation.clone()));
    let boxed: Box<dyn std::error::Error + Send + Sync> = cancellation.into();
    assert_eq!(boxed.source().map(ToString::to_string), Some("failure".into()));
}
