//! The driver's side of a coroutine.

use std::cell::Cell;
use std::thread::LocalKey;

use corobench_harness::Checksum;

/// Why a coroutine gave control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Asked(u64),
    Returned(u64),
}

impl Event {
    /// The checksum of a suspension. It is empty if there was none, which fails the count.
    #[inline]
    pub fn asked(self) -> Checksum {
        if let Self::Asked(value) = self { Checksum::of(value) } else { Checksum::default() }
    }

    /// The checksum of an end. It is empty if there was none, which fails the count.
    #[inline]
    pub fn returned(self) -> Checksum {
        if let Self::Returned(value) = self { Checksum::of(value) } else { Checksum::default() }
    }
}

/// A coroutine that has not run yet.
pub(crate) trait Coroutine: Sized + 'static {
    type Error;
    type Handle: Resume<Error = Self::Error>;

    /// Runs it to its first suspension or its end.
    fn start(self) -> (Self::Handle, Event);

    /// Runs it to its first suspension.
    #[inline]
    fn started(self) -> Self::Handle {
        let (handle, event) = self.start();
        assert!(matches!(event, Event::Asked(_)), "the coroutine did not suspend");
        handle
    }

    /// Runs it to its end, answering each request with `reply`.
    #[inline]
    fn serve(self, mut reply: impl FnMut(u64) -> u64) -> u64 {
        let (mut handle, mut event) = self.start();
        loop {
            match event {
                Event::Asked(request) => event = handle.resume(reply(request)),
                Event::Returned(value) => return value,
            }
        }
    }

    /// Runs it to its end, and accumulates what it emits.
    #[inline]
    fn drain(self) -> Checksum {
        let mut checksum = Checksum::default();
        self.serve(|value| {
            checksum += Checksum::of(value);
            0
        });
        checksum
    }
}

/// The handle of a started coroutine. Dropping it destroys the coroutine.
pub(crate) trait Resume: 'static {
    type Error;

    /// Runs it to its next suspension or its end. No workload lets an error escape its body, so
    /// this panics if one does.
    fn resume_with(&mut self, reply: Result<u64, Self::Error>) -> Event;

    #[inline(always)]
    fn resume(&mut self, reply: u64) -> Event {
        self.resume_with(Ok(reply))
    }
}

/// A peer's new coroutine, which starts when it is first resumed and ignores that reply.
pub(crate) struct Unstarted<H>(pub H);

impl<H: Resume> Coroutine for Unstarted<H> {
    type Error = H::Error;
    type Handle = H;

    #[inline(always)]
    fn start(mut self) -> (H, Event) {
        let event = self.0.resume(0);
        (self.0, event)
    }
}

/// Runs all of `waiting`, `at_once` of them in rotation. Each suspends at least once. The checksum
/// totals their results, and the count is of suspensions.
pub(crate) fn take_turns<C: Coroutine>(
    at_once: usize,
    waiting: impl Iterator<Item = C>,
) -> Checksum {
    let mut waiting = waiting.map(C::started);
    let mut running: Vec<_> = waiting.by_ref().take(at_once).collect();
    let mut checksum = Checksum::default();
    while !running.is_empty() {
        running.retain_mut(|coroutine| {
            checksum.count += 1;
            let Event::Returned(value) = coroutine.resume(0) else { return true };
            checksum.sum += value;
            waiting.next().map(|next| *coroutine = next).is_some()
        });
    }
    checksum
}

/// Passes `value` between a coroutine and its driver. `LocalKey::set` and `with` are not always inlined,
/// and the call adds a third to a stackless `create`.
#[inline(always)]
pub(crate) fn put<T>(slot: &'static LocalKey<Cell<T>>, value: T) {
    slot.try_with(|slot| slot.set(value)).expect("the thread is not exiting");
}
