//! Homes, what is lost with one, and the census.

use corobench_continuation::home::{
    Home, LostCoroutine, keep_census, resident_contexts, resident_count, run_pending,
};
use corobench_continuation::{Context, Continuation, CoroutineId, Element, Runnable};
use corobench_testkit::{Log, Name, Slot, elsewhere};

use crate::{pinned, waiting};

#[test]
fn no_two_threads_have_the_same_home() {
    let (here, first, second) =
        (Home::current(), elsewhere(Home::current), elsewhere(Home::current));
    assert!(here != first && first != second && second != here);
    assert_eq!([here, first, second].map(Home::is_current), [true, false, false]);
}

#[test]
fn every_element_hears_which_coroutine_was_lost_even_if_one_panics() {
    #[derive(Debug)]
    struct Panics;
    impl Element for Panics {
        fn coroutine_lost(&self, _: &LostCoroutine) {
            panic!("oops");
        }
    }
    #[derive(Debug)]
    struct Listens(Slot<CoroutineId>);
    impl Element for Listens {
        fn coroutine_lost(&self, coroutine: &LostCoroutine) {
            self.0.put(coroutine.id());
        }
    }
    let heard = Slot::new();
    let id = elsewhere(|| {
        let k = pinned(Context::from(Panics) + Listens(heard.clone()), drop);
        let id = k.id();
        k.prepare(Ok(1)).post_home(Runnable::run);
        id
    });
    assert_eq!(heard.take(), id);
}

#[test]
fn the_census_lists_what_is_pinned_from_then_on() {
    let log = Log::new();
    let uncounted = pinned::<u32>(Context::empty(), drop);
    assert_eq!(resident_count(), 0);
    keep_census();
    let _unpinned = waiting::<u32>(&log, Context::empty());
    let [a, b, c] = ["a", "b", "c"].map(|name| pinned::<u32>(Name(name), drop));
    let names = || {
        let mut names: Vec<_> = resident_contexts().iter().map(|(_, c)| Name::of(c)).collect();
        names.sort_unstable();
        assert_eq!(names.len(), resident_count());
        names
    };
    drop(uncounted);
    assert_eq!(names(), ["a", "b", "c"]);
    a.resume(1);
    assert_eq!(names(), ["b", "c"]);
    elsewhere(|| drop(c));
    assert_eq!(names(), ["b", "c"]);
    run_pending();
    assert_eq!(names(), ["b"]);
    assert_eq!(resident_contexts()[0].0, b.id());
    drop(b);
    assert_eq!(resident_count(), 0);
}

#[test]
fn the_census_keeps_its_places_past_two_bytes() {
    keep_census();
    let mut residents: Vec<_> =
        (0..70_000).map(|_| pinned::<u32>(Context::empty(), drop)).collect();
    let kept = residents.swap_remove(66_000);
    drop(residents);
    assert_eq!(resident_contexts().iter().map(|(id, _)| *id).collect::<Vec<_>>(), [kept.id()]);
}
