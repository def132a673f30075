//! Generators as iterators.

use corobench_stackless::sequence::{Emit, Generator, Sequence};
use corobench_testkit::{Log, OnDrop, allocations, on_small_thread, panic_message};

// fun around(n) { if (n == limit) panic(); yield(n); if (n > 0) yieldAll(around(n - 1)); yield(-n) }
struct Around<'l> {
    n: i32,
    panics_at: Option<i32>,
    log: Option<&'l Log>,
    _local: Option<OnDrop>,
}

enum Label {
    Before,
    Call,
    After,
    End,
}

fn around(n: i32, panics_at: Option<i32>, log: Option<&Log>) -> Around<'_> {
    Around { n, panics_at, log, _local: log.map(|log| log.local(n)) }
}

impl Generator for Around<'_> {
    type Item = i32;
    type Label = Label;
    const START: Label = Label::Before;

    fn step(&mut self, label: Label) -> Emit<Self> {
        match label {
            Label::Before if Some(self.n) == self.panics_at => panic!("oops"),
            Label::Before => Emit::Yield(self.n, Label::Call),
            Label::Call if self.n == 0 => Emit::Goto(Label::After),
            Label::Call => {
                Emit::YieldAll(around(self.n - 1, self.panics_at, self.log), Label::After)
            }
            Label::After => Emit::Yield(-self.n, Label::End),
            Label::End => Emit::Finish,
        }
    }
}

#[test]
fn it_runs_only_as_far_as_it_is_asked_and_stays_ended() {
    let log = Log::new();
    let mut items = Sequence::new(around(1, None, Some(&log)));
    assert_eq!(items.by_ref().take(3).collect::<Vec<_>>(), [1, 0, 0]);
    log.expect(&[]);
    assert_eq!(items.next(), Some(-1));
    log.expect(&["drop 0"]);
    assert_eq!([items.next(), items.next()], [None; 2]);
    log.expect(&["drop 1"]);
}

#[test]
fn dropping_it_drops_the_frames_innermost_first() {
    let log = Log::new();
    assert_eq!(Sequence::new(around(3, None, Some(&log))).nth(2), Some(1));
    log.expect(&["drop 1", "drop 2", "drop 3"]);
}

#[test]
fn a_panic_goes_to_the_consumer_and_ends_it() {
    let log = Log::new();
    let mut items = Sequence::new(around(1, Some(0), Some(&log)));
    assert_eq!(panic_message(|| items.nth(1)), "oops");
    assert_eq!(items.next(), None);
    drop(items);
    log.expect(&["drop 0", "drop 1"]);
}

#[test]
fn a_million_calls_yield_and_drop() {
    on_small_thread(|| {
        let items = || Sequence::new(around(1_000_000, None, None));
        assert_eq!(items().count(), 2_000_002);
        assert_eq!(items().nth(1_000_000), Some(0));
    });
}

#[test]
fn with_no_calls_it_allocates_nothing() {
    assert_eq!(allocations(|| assert!(Sequence::new(around(0, None, None)).eq([0, 0]))), 0);
}
