//! What waits for a job to complete: joiners and handlers, in one ordered list.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;

use corobench_continuation::home::MailSubscription;
use corobench_continuation::raw::blocks;
use corobench_continuation::{Begin, Caller, Current, Result, Runnable, Wait, contain_panic};

use super::node::{Inner, Job, Node};
use crate::sync::{Cell, Guard};
use crate::wait::list::Links;
use crate::wait::{Claim, Link, Seat, Waiter};
use crate::{CoroutineScope, resume_cancellable_with};

pub(crate) type Handler = Box<dyn FnOnce(&Job) + Send>;

/// The executor task that polls a `Deferred`.
pub(crate) struct Poller {
    pub waker: Waker,
    /// Wakes the task for the pinned coroutines of the thread that polled last.
    pub _subscription: Option<MailSubscription>,
}

/// The start of everything on a job's list of listeners, or on a monitor's queue.
#[repr(C)]
pub(crate) struct Listener {
    links: Links,
    turn: Cell<Turn>,
    is_waiter: bool,
}

/// A listener that is not a [`Waiter`]. The list owns it.
#[repr(C)]
struct Notice {
    listener: Listener,
    handler: Handler,
}

impl Listener {
    #[inline(always)]
    pub fn new(is_waiter: bool) -> Self {
        Self { links: Links::unlinked(), turn: Cell::new(Turn::FIRST), is_waiter }
    }
}

/// When a listener came, which is when it is told. It may wrap around.
#[derive(Clone, Copy)]
pub(super) struct Turn(u32);

impl Turn {
    pub const FIRST: Self = Self(0);

    /// The turn of a listener that came now.
    #[inline(always)]
    pub fn next_of(job: &Node) -> Self {
        Self(job.next_place.load(Relaxed) as u32)
    }

    fn is_before(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0).cast_signed() < 0
    }
}

/// A listener that has been taken off the list, to be told.
pub(super) enum Due {
    Waiter(Claim),
    Handler(Handler),
}

type Deliver = unsafe fn(Claim, &Job);

impl Node {
    /// # Safety
    /// `listener` is a waiter that has sat down, or a notice in a block.
    #[inline]
    unsafe fn add_listener(&self, inner: &mut Guard<'_, Inner>, listener: NonNull<Listener>) {
        // SAFETY: by the contract it is ours, and stays valid until it is taken off.
        unsafe {
            listener.as_ref().turn.set(Turn(self.take_place(inner) as u32));
            inner.listeners.push(listener);
        }
    }

    fn add_notice(&self, inner: &mut Guard<'_, Inner>, handler: Handler) {
        // SAFETY: it is a notice in a block.
        unsafe {
            self.add_listener(
                inner,
                blocks::boxed(Notice { listener: Listener::new(false), handler }).cast(),
            )
        };
    }
}

impl Inner {
    /// Takes off the first listener, if it came before `limit`.
    #[inline(always)]
    pub(super) fn next_due(&mut self, limit: Option<Turn>) -> Option<Due> {
        let listener = self.listeners.iter().next()?;
        // SAFETY: we hold the lock. Each listener is a waiter, or else a notice in a block.
        unsafe {
            if limit.is_some_and(|limit| !listener.as_ref().turn.get().is_before(limit)) {
                return None;
            }
            self.listeners.remove(listener);
            if listener.as_ref().is_waiter {
                return Waiter::claim(listener.cast()).map(Due::Waiter);
            }
            Some(Due::Handler(blocks::unbox(listener.cast::<Notice>()).handler))
        }
    }
}

impl Due {
    /// Tells a waiter or a handler that `job` is complete.
    #[inline(always)]
    pub(super) fn tell(self, job: &Job) {
        contain_panic(|| match self {
            // SAFETY: a waiter on a job sits down with its function.
            Due::Waiter(claim) => unsafe { claim.peek::<Deliver>()(claim, job) },
            Due::Handler(handler) => handler(job),
        });
    }
}

impl Job {
    pub(super) fn add_handler(&self, handler: Handler) {
        let mut inner = self.node().inner.lock();
        if self.is_completed() {
            drop(inner);
            handler(self);
        } else {
            self.node().add_notice(&mut inner, handler);
        }
    }

    /// Has `epilogue` called after all the listeners, unless the job is complete: then it is handed back.
    pub(crate) fn set_epilogue<E: FnOnce(&Job) + Send + 'static>(
        &self,
        epilogue: E,
    ) -> Result<(), E> {
        let mut inner = self.node().inner.lock();
        if self.is_completed() {
            return Err(epilogue);
        }
        inner.rare().epilogue = Some(Box::new(epilogue));
        Ok(())
    }

    /// Has `poller`, and no earlier one, woken at completion. Returns false if that is past.
    pub(crate) fn set_poller(&self, poller: Poller) -> bool {
        let mut inner = self.node().inner.lock();
        if self.is_completed() {
            return false;
        }
        let previous = inner.rare().poller.replace(poller);
        if previous.is_none() {
            self.node().add_notice(
                &mut inner,
                Box::new(|job| {
                    let poller = job.node().inner.lock().rare().poller.take();
                    poller.into_iter().for_each(|poller| poller.waker.wake());
                }),
            );
        }
        drop(inner);
        true
    }

    /// Starts the job, and begins a wait for what `read` makes of it once it is complete. `link` is
    /// [`Link::Join`] or [`Link::Await`].
    #[inline]
    pub(super) fn wait_for_completion<
        T: Send + 'static,
        Read: Fn(&Job) -> Result<T> + Copy + Send + 'static,
    >(
        self,
        current: &mut Current<'_>,
        link: fn(Job) -> Link,
        read: Read,
    ) -> Begin<T, impl Wait<T> + use<T, Read>> {
        self.start();
        match current.ensure_active() {
            Err(cancellation) => Begin::Ready(Err(link(self).exception(&cancellation))),
            Ok(()) if self.is_completed() => Begin::Ready(read(&self)),
            Ok(()) => Begin::Wait(move |caller| self.seat(caller, link, read)),
        }
    }

    fn seat<T: Send + 'static, Read: Fn(&Job) -> Result<T> + Copy + Send + 'static>(
        self,
        caller: Caller<T>,
        link: fn(Job) -> Link,
        read: Read,
    ) -> Option<Runnable> {
        const { assert!(size_of::<Read>() == 0) };
        let deliver: Deliver = |claim, job| {
            // SAFETY: these are the types of the seat below. `Read` is `Copy` and has no size.
            let ((_, wakeup), read) =
                unsafe { (claim.open::<Deliver, T>(), std::mem::zeroed::<Read>()) };
            wakeup.resume(read(job));
        };

        // SAFETY: the seat's link keeps the job until we leave the seat, or sit and release the lock.
        let job = unsafe { Job::borrowed(self.0) };
        let seat = Seat::new(caller.suspend(), link(self), None);
        let mut inner = job.node().inner.lock();
        let cancellation = seat.cancellation();
        if cancellation.is_none() && !job.is_completed() {
            // SAFETY: we hold the lock, and `deliver` resumes with a `T`.
            unsafe { job.node().add_listener(&mut inner, seat.sit(deliver).cast()) };
            return None;
        }
        drop(inner);
        let job = Job::clone(&job);
        let k = seat.leave();
        let result = match cancellation {
            None => read(&job),
            Some(cancellation) => Err(link(job.clone()).exception(&cancellation)),
        };
        resume_cancellable_with(k, result);
        None
    }

    /// As [`Source::withdraw`](crate::wait::Source::withdraw).
    pub(crate) unsafe fn withdraw(&self, waiter: NonNull<Waiter>) -> Option<Claim> {
        let mut inner = self.node().inner.lock();
        // SAFETY: we hold the lock, and a waiter that can be claimed is on the list.
        unsafe { Waiter::claim(waiter).inspect(|_| inner.listeners.remove(waiter.cast())) }
    }
}
