//! Which frames of a queue are asked to prefetch, and when.
#![allow(unsafe_code)]

use std::cell::RefCell;

use corobench_continuation::raw::prefetch::{Queue, Queued};
use corobench_continuation::raw::{Exit, FramePtr, Parcel, Turn};
use corobench_continuation::{Body, Context, Runnable, completion, create_coroutine_unintercepted};
use corobench_testkit::elsewhere;

const LONG: usize = 2000;

#[derive(Debug, PartialEq)]
enum Event {
    Prefetched(usize),
    Ran(usize),
}

thread_local!(static EVENTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) });

struct Numbered<const PINNED: bool>(usize);

// SAFETY: it is `Send`, and never waits. The note that `prefetch` takes cannot panic or block.
unsafe impl<const PINNED: bool> Body for Numbered<PINNED> {
    type Output = ();
    const LOCAL: bool = PINNED;

    unsafe fn start(frame: FramePtr<Self>, _: Parcel, _: Turn<'_>) -> Exit<()> {
        // SAFETY: it is the running frame.
        EVENTS.with_borrow_mut(|events| events.push(Event::Ran(unsafe { (*frame.body()).0 })));
        Exit::Finished(Ok(()))
    }

    unsafe fn prefetch(frame: FramePtr<Self>) {
        // SAFETY: by the contract.
        let number = unsafe { (*frame.body()).0 };
        EVENTS.with_borrow_mut(|events| events.push(Event::Prefetched(number)));
    }
}

struct Item(Runnable);

impl Queued for Item {
    fn runnable(&self) -> Option<&Runnable> {
        Some(&self.0)
    }
}

fn item<const PINNED: bool>(n: usize) -> Item {
    let completion = completion(Context::empty(), drop);
    Item(create_coroutine_unintercepted(Numbered::<PINNED>(n), completion).prepare(Ok(())))
}

fn queue(items: impl Iterator<Item = Item>) -> Queue<Item> {
    let mut queue = Queue::default();
    queue.extend(items);
    queue
}

/// Runs all that `take` gives, and returns what happened on this thread.
fn run(queue: &mut Queue<Item>, take: fn(&mut Queue<Item>) -> Option<Item>) -> Vec<Event> {
    std::iter::from_fn(|| take(queue)).for_each(|Item(runnable)| runnable.run());
    EVENTS.take()
}

#[test]
fn to_the_end_of_a_long_queue_each_is_prefetched_once_and_shortly_before_it_runs() {
    let items = || (0..LONG).map(item::<true>);
    for events in [
        run(&mut queue(items()), Queue::take_oldest),
        run(&mut queue(items().rev()), Queue::take_newest),
    ] {
        let (mut prefetched, mut ran) = (0, 0);
        for event in events {
            if event == Event::Prefetched(prefetched + 1) {
                prefetched += 1;
            } else {
                assert_eq!(event, Event::Ran(ran));
                assert!((ran..=ran + 16).contains(&prefetched), "{ran} ran at {prefetched}");
                ran += 1;
            }
        }
        assert_eq!((prefetched, ran), (LONG - 1, LONG));
    }
}

#[test]
fn a_short_queue_is_left_alone_also_after_a_long_one() {
    let mut queue = Queue::default();
    for len in [100, LONG, 100] {
        queue.extend((0..len).map(item::<true>));
        let only_runs =
            run(&mut queue, Queue::take_oldest).into_iter().eq((0..len).map(Event::Ran));
        assert_eq!(only_runs, len < LONG);
    }
}

#[test]
fn only_a_pinned_frame_is_read() {
    let even_are_pinned = |n| if n % 2 == 0 { item::<true>(n) } else { item::<false>(n) };
    let mut events = run(&mut queue((0..LONG).map(even_are_pinned)), Queue::take_oldest);
    events.retain(|event| matches!(event, Event::Prefetched(_)));
    assert!(events.into_iter().eq((2..LONG).step_by(2).map(Event::Prefetched)));
}

#[test]
fn a_frame_is_only_read_at_its_home() {
    let mut pinned_here = queue((0..LONG).map(item::<true>));
    assert_eq!(elsewhere(|| run(&mut pinned_here, Queue::take_oldest)), []);
    assert_eq!(corobench_continuation::home::run_pending(), LONG);
    // The mailbox is a long queue too.
    assert!(EVENTS.take().contains(&Event::Prefetched(LONG - 1)));
}
