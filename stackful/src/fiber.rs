//! One running stack: switching to it and back, ending it, and unwinding it from outside.
//!
//! ```text
//!  resumer                                   fiber
//!  resume(parcel) ─────────────────────────▶ switch_out returns the parcel, or unwinds on DESTROY
//!  Event::Paused(message) ◀───────────────── switch_out(message)
//!  Event::Ended(outcome)  ◀───────────────── the code has returned or panicked
//! ```
//!
//! Messages and outcomes stay on the fiber's stack, and only a pointer crosses. A fiber never returns
//! from its root function: once nothing is left to drop it switches out for the last time and is
//! reset, which spares a run of mispredicted returns.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{self, NonNull};
use std::thread;

use corobench_continuation::raw::Parcel;
use corobench_continuation::{contain_panic, warn};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::stack::{NoStack, Stack, StackSize, StackView};

/// A destructor tried to suspend while its stack was unwinding.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("a coroutine cannot suspend while its stack is unwinding")]
pub struct SuspendedWhileUnwinding;

/// The payload that unwinds a stack whose coroutine is being destroyed.
struct Destruction;

/// How often code may catch its own destruction and suspend again, before we give up on it.
const MAX_REPRIEVES: u8 = 100;

/// A pointer to a message or, with [`ENDED`] added, to an [`Outcome`].
type Signal = *mut u8;
const ENDED: usize = 1;

/// Its alignment leaves room for the tag.
type Outcome<R> = ManuallyDrop<thread::Result<R>>;

pub(crate) enum Event<M, R> {
    Paused(NonNull<M>),
    Ended(thread::Result<R>),
}

/// One word. Its [`Control`] is at the top of the stack, in a cache line that a switch touches anyway.
pub(crate) struct Fiber(ManuallyDrop<Stack>, PhantomData<Control>);

/// It owns nothing, and is never dropped.
struct Control {
    coroutine: Coroutine<(), Signal, NeverReturned, StackView>,
    /// What the fiber is resumed with. Passed here, it keeps corosensei's `resume` small enough to inline.
    parcel: MaybeUninit<Parcel>,
}

/// Not `()`: LLVM would then not inline the root function into corosensei's, and that one call, which
/// never returns, makes every return that follows the first switch a misprediction.
type NeverReturned = usize;

/// The fiber as its own code sees it.
pub(crate) struct Inside {
    yielder: NonNull<Yielder<(), Signal>>,
    control: NonNull<Control>,
    /// `thread::panicking()` is true here too if it was for the resumer.
    resumer_is_panicking: bool,
    /// How often the stack has been told to unwind.
    destructions: u8,
}

impl Fiber {
    /// # Safety
    /// The fiber is resumed before `code` goes away, which moves the code out. It is dropped before
    /// anything that the code borrows.
    #[inline(always)]
    pub unsafe fn new<R, F: FnOnce(&mut Inside) -> R>(
        stack: Stack,
        code: &mut ManuallyDrop<F>,
    ) -> Self {
        let code = ptr::from_mut(code);
        let control = stack.room::<Control>();
        let root = move |yielder: &Yielder<(), Signal>, ()| {
            let mut inside = Inside {
                yielder: yielder.into(),
                control,
                resumer_is_panicking: thread::panicking(),
                destructions: 0,
            };
            // SAFETY: by the contract.
            let code = unsafe { ManuallyDrop::take(&mut *code) };
            let mut outcome: Outcome<R> =
                ManuallyDrop::new(catch_unwind(AssertUnwindSafe(|| code(&mut inside))));
            if inside.destructions > 0 {
                // SAFETY: `Fiber::unwind` does not read it.
                contain_panic(|| unsafe { ManuallyDrop::drop(&mut outcome) });
            }
            yielder.suspend(ptr::from_mut(&mut outcome).cast::<u8>().wrapping_add(ENDED));
            0
        };
        // SAFETY: by the contract. The stack is unused, and outlives its control.
        unsafe {
            (&raw mut (*control.as_ptr()).coroutine)
                .write(Coroutine::with_stack_unchecked(stack.view(), root))
        };
        Self(ManuallyDrop::new(stack), PhantomData)
    }

    #[inline(always)]
    fn coroutine(&mut self) -> &mut Coroutine<(), Signal, NeverReturned, StackView> {
        // SAFETY: `new` wrote it, and the fiber's own code never touches it.
        unsafe { &mut (*self.0.room::<Control>().as_ptr()).coroutine }
    }

    /// # Safety
    /// The fiber has not ended. Its code returns an `R`, and switches out with pointers to `M`.
    #[inline(always)]
    pub unsafe fn resume<M, R>(&mut self, parcel: Parcel) -> Event<M, R> {
        // SAFETY: by the contract. The outcome is read before the stack is given up.
        unsafe {
            let signal = self.switch_in(parcel);
            if signal.addr() & ENDED == 0 {
                return Event::Paused(NonNull::new_unchecked(signal).cast());
            }
            let outcome = signal.sub(ENDED).cast::<Outcome<R>>().read();
            self.coroutine().force_reset();
            Event::Ended(ManuallyDrop::into_inner(outcome))
        }
    }

    /// # Safety
    /// The fiber has not ended.
    #[inline(always)]
    unsafe fn switch_in(&mut self, parcel: Parcel) -> Signal {
        // SAFETY: the caller says that it has not ended, and the root function never returns.
        unsafe {
            (*self.0.room::<Control>().as_ptr()).parcel.write(parcel);
            std::hint::assert_unchecked(!self.coroutine().done());
            match self.coroutine().resume(()) {
                CoroutineResult::Yield(signal) => signal,
                CoroutineResult::Return(_) => std::hint::unreachable_unchecked(),
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.0.prefetch();
    }

    /// Drops everything on the stack. Returns false if the code refuses to end.
    #[cold]
    pub fn unwind(&mut self) -> bool {
        // SAFETY: it has not ended. It is reset only once its root function has nothing left to drop.
        unsafe {
            if !self.coroutine().done() && self.switch_in(Parcel::DESTROY).addr() & ENDED != 0 {
                self.coroutine().force_reset();
            }
        }
        self.coroutine().done()
    }
}

impl Drop for Fiber {
    #[inline(always)]
    fn drop(&mut self) {
        if self.coroutine().done() || self.unwind() {
            // With corosensei's `sanitizer` feature, this unpoisons the frames that never returned.
            // SAFETY: the coroutine is done, and its copy in the control block is not used again.
            _ = unsafe {
                let coroutine = ptr::read(self.coroutine());
                std::hint::assert_unchecked(coroutine.done());
                coroutine.into_stack()
            };
            // SAFETY: it is not used again.
            drop(unsafe { ManuallyDrop::take(&mut self.0) });
        }
    }
}

impl Inside {
    /// Call this before anything that leads to [`switch_out`](Self::switch_out). If the code has
    /// caught its own destruction, it unwinds again.
    #[inline(always)]
    pub fn check(&mut self) -> Result<(), SuspendedWhileUnwinding> {
        if self.destructions == 0 && !thread::panicking() { Ok(()) } else { self.check_unwinding() }
    }

    #[cold]
    fn check_unwinding(&mut self) -> Result<(), SuspendedWhileUnwinding> {
        match (self.destructions, thread::panicking()) {
            (0, _) if self.resumer_is_panicking => Ok(()),
            (_, true) => Err(SuspendedWhileUnwinding),
            (MAX_REPRIEVES, _) => {
                warn(
                    "a coroutine keeps catching the unwind that destroys it, so its stack is leaked",
                );
                loop {
                    // SAFETY: we are on the fiber's stack. `Fiber::unwind` reads no message.
                    unsafe { self.yielder.as_ref() }.suspend(ptr::null_mut());
                }
            }
            _ => self.destroy(),
        }
    }

    /// Pauses with `message`, and returns what the fiber is resumed with.
    #[inline(always)]
    pub fn switch_out<M>(&mut self, message: &mut M) -> Parcel {
        const { assert!(align_of::<M>() > ENDED) };
        // SAFETY: an `Inside` lives in its fiber's root function, as the yielder does. Each resume
        // leaves a parcel in the control.
        let parcel = unsafe {
            self.yielder.as_ref().suspend(ptr::from_mut(message).cast());
            (*self.control.as_ptr()).parcel.assume_init_read()
        };
        if parcel.is_destroy() {
            self.destroy();
        }
        self.resumer_is_panicking = thread::panicking();
        parcel
    }

    #[cold]
    fn destroy(&mut self) -> ! {
        self.destructions += 1;
        resume_unwind(Box::new(Destruction))
    }
}

/// Calls `code` on a pooled stack of 8 MiB, the size of a main thread's.
///
/// Use it in a coroutine for deep recursion, and around `rayon::join` or a parallel iterator, which
/// may run unrelated jobs on whatever stack they are called from.
///
/// # Errors
/// If no stack can be had.
pub fn on_large_stack<R>(code: impl FnOnce() -> R) -> Result<R, NoStack> {
    let stack = Stack::take(StackSize::LARGE)?;
    // SAFETY: the stack is unused, and outlives the call.
    Ok(corosensei::on_stack(unsafe { stack.view() }, code))
}
