//! What every coroutine has, whatever its frames are.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::ptr::NonNull;

use super::frame::Link;
use super::parcel::{Parcel, Word};
use super::{adapter, census};
use crate::errors::ForeignThread;
use crate::home::{self, Home};
use crate::{Context, CoroutineId, Interception, ProbeEvent, Result, Runnable, probe};

#[repr(C, align(8))]
pub(super) struct Header {
    pub top: Cell<Link>,
    /// The completion's context or, if [`flags::ENCLOSED`], that of the innermost scope.
    pub context: Cell<NonNull<Context>>,
    /// The result of a `Runnable`, which keeps the result's kind in its own low bits.
    pub result: Cell<Word>,
    /// The [`Home`], or 0, plus [`DETOUR`]. An entry goes straight in if this is 0 or the thread's home.
    gate: Cell<u32>,
    flags: Cell<u8>,
    /// One more than the place in the home's census, or 0. The home may change this at any time.
    pub census_place: Cell<[u8; 3]>,
}

/// In the gate: every entry takes the slow path, where the probes are.
const DETOUR: u32 = 1;

pub(super) mod flags {
    /// The interceptor has been asked, and must be released.
    pub const INTERCEPTED: u8 = 1;
    /// It was created while a probe was installed.
    pub const PROBED: u8 = 2;
    /// It is probed, and its next entry is a resume rather than a call or a return.
    pub const ASLEEP: u8 = 4;
    /// It was started to return its result, and has not suspended yet.
    pub const MAY_RETURN: u8 = 8;
    /// The context is a scope's.
    pub const ENCLOSED: u8 = 16;
    /// It is in its home's census.
    pub const COUNTED: u8 = 32;
    /// It was dispatched where it may not run inline, so its next entry checks that again.
    pub const CHECKS_INLINE: u8 = 64;
}

/// A pointer to a live coroutine, used only by its owner (rule 1).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Coroutine(pub NonNull<Header>);

impl Deref for Coroutine {
    type Target = Header;

    #[inline(always)]
    fn deref(&self) -> &Header {
        // SAFETY: rule 1.
        unsafe { self.0.as_ref() }
    }
}

impl Header {
    #[inline(always)]
    pub fn new(top: Link, context: &Context, flags: u8) -> Self {
        Self {
            top: Cell::new(top),
            context: Cell::new(context.into()),
            result: Cell::new(Word::uninit()),
            gate: Cell::new(0),
            flags: Cell::new(flags),
            census_place: Cell::new([0; 3]),
        }
    }

    #[inline(always)]
    pub fn has(&self, any_of: u8) -> bool {
        self.flags.get() & any_of != 0
    }

    #[inline(always)]
    pub fn set(&self, flag: u8, value: bool) {
        self.flags.set(if value { self.flags.get() | flag } else { self.flags.get() & !flag });
    }

    #[inline(always)]
    pub fn context(&self) -> &Context {
        // SAFETY: the completion and the scopes' contexts belong to the coroutine, and only its owner
        // removes them, through `&mut Current` or by ending it.
        unsafe { self.context.get().as_ref() }
    }

    #[inline(always)]
    pub fn home(&self) -> Option<Home> {
        NonZeroU32::new(self.gate.get() & !DETOUR).map(Home)
    }

    /// The home, if that is another thread.
    #[inline(always)]
    pub fn distant_home(&self) -> Option<Home> {
        self.home().filter(|home| !home.is_current())
    }

    /// Whether this thread may enter, with no more to do first.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        let gate = self.gate.get();
        // One branch, which goes the same way whether or not the coroutine is pinned.
        gate.min(gate ^ home::get_current_id()) == 0
    }
}

impl Coroutine {
    #[inline(always)]
    pub fn id(self) -> CoroutineId {
        CoroutineId(self.0.addr())
    }

    /// Pins the coroutine to this thread, unless it is pinned already.
    #[inline]
    pub fn pin(self) {
        if self.home().is_none() {
            self.gate.set(self.gate.get() | Home::current().0.get());
            census::enter(self);
        }
    }

    /// [`pin`](Self::pin), unless the interceptor could never run the coroutine here again.
    #[inline]
    pub fn try_pin(self) -> Result<()> {
        if self.home().is_none()
            && self.context().interception().is_some_and(|i| !i.owns_current_thread())
        {
            return Err(foreign_thread());
        }
        self.pin();
        Ok(())
    }

    /// The interceptor, which is told of the coroutine the first time.
    #[inline(always)]
    pub fn intercept(&self) -> Option<&Interception> {
        let interception = self.context().interception()?;
        if interception.follows_lifecycle && !self.has(flags::INTERCEPTED) {
            self.set(flags::INTERCEPTED, true);
            interception.intercept(self.id(), self.context());
        }
        Some(interception)
    }

    #[cold]
    pub fn attach_probes(self) {
        self.gate.set(self.gate.get() | DETOUR);
        self.set(flags::PROBED | flags::ASLEEP, true);
        self.report(ProbeEvent::Created);
    }

    /// Sets or clears [`flags::CHECKS_INLINE`], which needs the slow entry path.
    #[cold]
    pub fn set_inline_check(self, is_set: bool) {
        self.set(flags::CHECKS_INLINE, is_set);
        let is_slow = self.has(flags::CHECKS_INLINE | flags::PROBED);
        self.gate.set(self.gate.get() & !DETOUR | if is_slow { DETOUR } else { 0 });
    }

    #[cold]
    pub fn report(self, event: ProbeEvent) {
        probe::fire(event, self.id(), self.context());
    }

    /// Runs the top frame.
    ///
    /// # Safety
    /// The caller gives up the coroutine, and rules 2 and 3 hold. With [`Parcel::PREFETCH`] it keeps the
    /// coroutine, whose top link is not the root's.
    #[inline(always)]
    pub unsafe fn enter(self, parcel: Parcel) -> Option<Runnable> {
        let Link { entry, frame } = self.top.get();
        let parcel = ManuallyDrop::new(parcel);
        // SAFETY: by the contract.
        unsafe { entry(self, frame, parcel.word, parcel.kind) }
    }

    /// Drops every frame, innermost first, which leaves the root on top.
    ///
    /// # Safety
    /// The caller owns the coroutine, and rule 3 holds.
    pub unsafe fn destroy_frames(self) {
        let _hidden = adapter::hide_session();
        while self.top.get().frame.is_some() {
            // SAFETY: any frame accepts this order, pops itself, and leaves the coroutine with us.
            unsafe { self.enter(Parcel::DESTROY) };
        }
    }
}

#[cold]
fn foreign_thread() -> crate::Exception {
    ForeignThread.into()
}
