//! Making bodies.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;

use corobench_continuation::{Body, Result};

use crate::frame::{NEVER_PINS, PINS_AT_ONCE, PINS_AT_START, Stackful};
use crate::{Co, Migrant, StackSize};

/// The body that runs `code` on a stack of its own. It is pinned at its first resume.
#[inline]
pub fn body<T: 'static>(
    code: impl FnOnce(&mut Co<'_>) -> Result<T> + Send + 'static,
) -> impl Body<Output = T> + Send {
    Builder::new().body(code)
}

/// [`body`] for code that is not `Send`. It is pinned at once, to the thread that creates or calls it.
#[inline]
pub fn local<T: 'static>(
    code: impl FnOnce(&mut Co<'_>) -> Result<T> + 'static,
) -> impl Body<Output = T> {
    Builder::new().local(code)
}

/// [`body`] without the pinning: as in Kotlin, the stack goes on wherever it is resumed.
///
/// # Safety
/// Across each suspension, in every function on the stack, dependencies included:
/// - no value that is not `Send` is alive, such as an `Rc`, a lock's guard or a borrowed thread-local;
/// - no thread-local is accessed by code that can be inlined into a function that suspends, since the
///   compiler may reuse its address on the wrong thread. Put accessors behind `#[inline(never)]`.
///
/// The operations that are passed to [`Migrant::suspend`] run behind such a barrier already.
#[inline]
pub unsafe fn migrating<T: 'static>(
    code: impl FnOnce(&mut Migrant<'_, '_>) -> Result<T> + Send + 'static,
) -> impl Body<Output = T> + Send {
    // SAFETY: by the contract.
    unsafe { Builder::new().migrating(code) }
}

/// Makes bodies with other than the default stack.
///
/// ```
/// use corobench_continuation::block_on;
/// use corobench_stackful::{Builder, StackSize};
///
/// let body = Builder::new().stack_size(StackSize::at_least(64 << 10)).measured().body(|co| {
///     std::hint::black_box(&mut [1u8; 10_000]);
///     Ok(co.high_water_mark())
/// });
/// # #[cfg(target_os = "linux")]
/// assert!(block_on(body).unwrap() > Some(10_000));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Builder(
    /// The size in bytes, plus [`MEASURED`]. As one word it is copied without a stall.
    NonZeroUsize,
);

const MEASURED: usize = 1;

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    /// The defaults.
    #[inline]
    pub const fn new() -> Self {
        Self::of(StackSize::DEFAULT.bytes())
    }

    #[inline]
    const fn of(word: usize) -> Self {
        Self(NonZeroUsize::new(word).expect("a size is not 0"))
    }

    /// Sets the size of the stack.
    #[inline]
    pub const fn stack_size(self, size: StackSize) -> Self {
        Self::of(size.bytes() | self.0.get() & MEASURED)
    }

    /// Clears the stack first, so that [`Co::high_water_mark`] can tell how much of it was used.
    /// That costs a system call and the page faults.
    #[inline]
    pub const fn measured(self) -> Self {
        Self::of(self.0.get() | MEASURED)
    }

    #[inline(always)]
    pub(crate) fn size(self) -> StackSize {
        StackSize::at_most(self.0)
    }

    #[inline(always)]
    pub(crate) fn is_measured(self) -> bool {
        self.0.get() & MEASURED != 0
    }

    /// See [`body`].
    #[inline]
    pub fn body<T: 'static>(
        self,
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        Stackful::<_, PINS_AT_START>::Fresh(code, self)
    }

    /// See [`local`].
    #[inline]
    pub fn local<T: 'static>(
        self,
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + 'static,
    ) -> impl Body<Output = T> {
        Stackful::<_, PINS_AT_ONCE>::Fresh(code, self)
    }

    /// See [`migrating`].
    ///
    /// # Safety
    /// As there.
    #[inline]
    pub unsafe fn migrating<T: 'static>(
        self,
        code: impl FnOnce(&mut Migrant<'_, '_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        Stackful::<_, NEVER_PINS>::Fresh(move |co: &mut Co<'_>| code(&mut Migrant(co)), self)
    }
}
