//! The list of the coroutines pinned to a thread, kept by threads that will shut down.

use std::cell::{Cell, RefCell};

use super::header::{Coroutine, flags};
use crate::{Context, CoroutineId, home};

/// What the three bytes in a header can count.
const CAPACITY: usize = (1 << 24) - 1;

thread_local! {
    static IS_KEPT: Cell<bool> = const { Cell::new(false) };
    static RESIDENTS: RefCell<Vec<Coroutine>> = const { RefCell::new(Vec::new()) };
}

/// Makes this thread list the coroutines that are pinned to it from now on, so that a loop can see
/// to them before the thread exits.
pub fn keep_census() {
    // An exiting thread's coroutines can be lost at any time, and their contexts freed.
    IS_KEPT.set(!home::is_thread_exiting());
}

/// How many coroutines are in this thread's [census](keep_census).
pub fn resident_count() -> usize {
    RESIDENTS.try_with(|residents| residents.borrow().len()).unwrap_or(0)
}

/// The coroutines in this thread's [census](keep_census), each with its context.
pub fn resident_contexts() -> Vec<(CoroutineId, Context)> {
    // Another thread may own a resident, but by rule 3 it cannot end it or change its context.
    let describe = |resident: &Coroutine| (resident.id(), resident.context().clone());
    RESIDENTS
        .try_with(|residents| residents.borrow().iter().map(describe).collect())
        .unwrap_or_default()
}

/// Empties the census for good, when the thread stops being the home of the coroutines in it.
pub(crate) fn discard() {
    IS_KEPT.set(false);
    _ = RESIDENTS.try_with(RefCell::take);
}

fn set_place(coroutine: Coroutine, place: usize) {
    let [a, b, c, ..] = place.to_le_bytes();
    coroutine.census_place.set([a, b, c]);
}

#[inline]
pub(super) fn enter(coroutine: Coroutine) {
    if IS_KEPT.get() {
        list(coroutine);
    }
}

fn list(coroutine: Coroutine) {
    let _ = RESIDENTS.try_with(|residents| {
        let mut residents = residents.borrow_mut();
        if residents.len() < CAPACITY {
            residents.push(coroutine);
            set_place(coroutine, residents.len());
            coroutine.set(flags::COUNTED, true);
        }
    });
}

pub(super) fn leave(coroutine: Coroutine) {
    let [a, b, c] = coroutine.census_place.get();
    let place = u32::from_le_bytes([a, b, c, 0]) as usize;
    let _ = RESIDENTS.try_with(|residents| {
        let mut residents = residents.borrow_mut();
        residents.swap_remove(place - 1);
        if let Some(&moved) = residents.get(place - 1) {
            set_place(moved, place);
        }
    });
}
