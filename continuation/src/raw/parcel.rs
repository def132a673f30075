//! A result with its type erased, in two registers.

use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};

use super::blocks;
use crate::{Exception, Result};

pub(super) type Word = MaybeUninit<*mut ()>;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(super) enum Kind {
    /// The word is a value that needs no drop.
    Inline = 0,
    /// The word points to a [`Boxed`].
    Boxed = 1,
    /// The word is an [`Exception`].
    Failure = 2,
    /// No result: the word tells [`Parcel::DESTROY`] from [`Parcel::PREFETCH`].
    Order = 3,
}

/// A `Result<T>` on its way into a frame. It can be dropped without knowing `T`.
pub struct Parcel {
    pub(super) word: Word,
    pub(super) kind: Kind,
}

#[repr(C)]
struct Boxed<T> {
    discard: unsafe fn(NonNull<()>),
    value: T,
}

const fn is_inline<T>() -> bool {
    size_of::<T>() <= size_of::<Word>()
        && align_of::<T>() <= align_of::<Word>()
        && !mem::needs_drop::<T>()
}

impl Parcel {
    /// The order to destroy a frame, in place of a result.
    pub const DESTROY: Parcel = Parcel { word: Word::new(ptr::null_mut()), kind: Kind::Order };
    /// The order to call [`Body::prefetch`](crate::Body::prefetch). No body, and no root, is given this.
    pub(super) const PREFETCH: Parcel =
        Parcel { word: Word::new(ptr::dangling_mut()), kind: Kind::Order };

    /// Erases the type of `result`.
    #[inline(always)]
    pub fn pack<T: 'static>(result: Result<T>) -> Self {
        /// # Safety
        /// `X` fits a word.
        #[inline(always)]
        unsafe fn of<X>(contents: X, kind: Kind) -> Parcel {
            let mut word = Word::uninit();
            // SAFETY: by the contract.
            unsafe { word.as_mut_ptr().cast::<X>().write(contents) };
            Parcel { word, kind }
        }
        // SAFETY: inline values, pointers and exceptions fit a word. `discard` is only called on the
        // block that it is stored in.
        unsafe {
            match result {
                Ok(value) if is_inline::<T>() => of(value, Kind::Inline),
                Ok(value) => {
                    let discard =
                        |block: NonNull<()>| drop(blocks::unbox(block.cast::<Boxed<T>>()));
                    of(blocks::boxed(Boxed { discard, value }), Kind::Boxed)
                }
                Err(exception) => of(exception, Kind::Failure),
            }
        }
    }

    /// The result.
    ///
    /// # Safety
    /// It was packed as a `Result<T>`.
    #[inline(always)]
    pub unsafe fn unpack<T>(self) -> Result<T> {
        let this = ManuallyDrop::new(self);
        let word = this.word.as_ptr();
        // SAFETY: each arm reads what `pack::<T>` wrote.
        unsafe {
            if this.is_failure() {
                Err(word.cast::<Exception>().read())
            } else if is_inline::<T>() {
                Ok(word.cast::<T>().read())
            } else {
                Ok(blocks::unbox(word.cast::<NonNull<Boxed<T>>>().read()).value)
            }
        }
    }

    /// Whether this is [`DESTROY`](Self::DESTROY).
    #[inline(always)]
    pub fn is_destroy(&self) -> bool {
        self.kind == Kind::Order
    }

    #[inline(always)]
    pub(super) fn is_failure(&self) -> bool {
        self.kind == Kind::Failure
    }

    #[cold]
    unsafe fn discard(word: Word, kind: Kind) {
        // SAFETY: the kind says what the word holds, and every `Boxed` starts with its `discard`.
        unsafe {
            if kind == Kind::Failure {
                drop(word.as_ptr().cast::<Exception>().read());
            } else {
                let block = word.as_ptr().cast::<NonNull<()>>().read();
                block.cast::<unsafe fn(NonNull<()>)>().read()(block);
            }
        }
    }
}

impl Drop for Parcel {
    #[inline(always)]
    fn drop(&mut self) {
        if matches!(self.kind, Kind::Boxed | Kind::Failure) {
            // SAFETY: the parcel owns its contents, and is not used again.
            unsafe { Self::discard(self.word, self.kind) }
        }
    }
}
