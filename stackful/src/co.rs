//! The coroutine as the code on its stack sees it.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::DropGuard;
use std::ptr::NonNull;

use corobench_continuation::raw::RequestSlot;
use corobench_continuation::{Begin, Context, Current, Entered, Operation, Result, Scope, Wait};

use crate::fiber::Inside;
use crate::stack::Gauge;

/// The power to suspend, which a body passes down to the functions that need it.
///
/// It cannot leave its thread, so no parallel closure can suspend someone else's stack:
///
/// ```compile_fail,E0277
/// corobench_stackful::body(|co| Ok(std::thread::scope(|s| drop(s.spawn(|| co.context().is_empty())))));
/// ```
pub struct Co<'s> {
    inside: &'s mut Inside,
    current: Current<'s>,
    gauge: Option<Gauge>,
    /// Invariant, so that two of these can never be swapped.
    brand: PhantomData<*mut &'s ()>,
}

impl<'s> Co<'s> {
    /// # Safety
    /// `inside` is the running frame of `current`, and `gauge` is of its stack.
    #[inline(always)]
    pub(crate) unsafe fn new(
        inside: &'s mut Inside,
        current: Current<'s>,
        gauge: Option<Gauge>,
    ) -> Self {
        Self { inside, current, gauge, brand: PhantomData }
    }

    /// Kotlin's `coroutineContext`.
    #[inline(always)]
    pub fn context(&self) -> &Context {
        self.current.context()
    }

    /// Runs `operation`, and suspends if it must.
    ///
    /// # Errors
    /// The operation's exception, or [`SuspendedWhileUnwinding`](crate::SuspendedWhileUnwinding) in a
    /// destructor that runs because of a panic or a dropped continuation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn suspend<O: Operation>(&mut self, operation: O) -> Result<O::Output> {
        self.inside.check()?;
        let mut slot = RequestSlot::empty();
        match self.begin(operation, &mut slot) {
            Begin::Ready(result) => result,
            // SAFETY: a stack is resumed with what its wait delivers.
            Begin::Wait(()) => unsafe { self.inside.switch_out(&mut slot).unpack() },
        }
    }

    /// Runs the first phase, and leaves the second in `slot`.
    #[inline(always)]
    fn begin<O: Operation>(
        &mut self,
        operation: O,
        slot: &mut RequestSlot,
    ) -> Begin<O::Output, ()> {
        #[inline(always)]
        fn fill<T: 'static>(slot: &mut RequestSlot, wait: impl Wait<T>) {
            // SAFETY: the slot is fresh, and stays on this stack until `Stackful::run` has the request.
            let _ = unsafe { RequestSlot::fill(NonNull::from(slot), wait) };
        }
        match operation.begin(&mut self.current) {
            Begin::Ready(result) => Begin::Ready(result),
            Begin::Wait(wait) => {
                fill(slot, wait);
                Begin::Wait(())
            }
        }
    }

    /// Runs `code`, which may borrow, within `scope` and on this same stack.
    ///
    /// # Errors
    /// The exception of the code or of the scope.
    pub fn within<S: Scope, T>(
        &mut self,
        scope: S,
        code: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<S::Output<T>> {
        let mut entered = match Entered::enter(scope, &mut self.current) {
            Ok(entered) => entered,
            Err(skipped) => return skipped,
        };
        // The body may catch a panic from the code, and go on.
        let outer = entered.outer();
        let mut this = DropGuard::new(self, |this| this.current.restore_context(outer));
        let result = code(&mut this);
        let exit = this.suspend(entered.exit(&result));
        entered.conclude(exit, result)
    }

    /// The most bytes of its stack that this coroutine has used so far, if it was built as
    /// [measured](crate::Builder::measured) and the platform can tell.
    pub fn high_water_mark(&self) -> Option<usize> {
        // SAFETY: the gauge is of the stack that this `Co` lives on.
        self.gauge.as_ref().map(|gauge| unsafe { gauge.read() })
    }
}

impl AsRef<Context> for Co<'_> {
    #[inline(always)]
    fn as_ref(&self) -> &Context {
        self.context()
    }
}

/// The [`Co`] of a [`migrating`](crate::migrating) stack.
pub struct Migrant<'a, 's>(pub(crate) &'a mut Co<'s>);

impl Migrant<'_, '_> {
    /// Kotlin's `coroutineContext`.
    pub fn context(&self) -> &Context {
        self.0.context()
    }

    /// Runs `operation`, and suspends if it must. It may return on another thread.
    ///
    /// # Errors
    /// As [`Co::suspend`].
    #[inline(never)]
    pub fn suspend<O: Operation<Output: Send>>(&mut self, operation: O) -> Result<O::Output> {
        /// Keeps the thread-locals of each side of the switch apart.
        #[inline(never)]
        fn apart<R>(code: impl FnOnce() -> R) -> R {
            code()
        }

        self.0.inside.check()?;
        let mut slot = RequestSlot::empty();
        match apart(|| self.0.begin(operation, &mut slot)) {
            Begin::Ready(result) => result,
            Begin::Wait(()) => {
                let parcel = self.0.inside.switch_out(&mut slot);
                // SAFETY: a stack is resumed with what its wait delivers.
                apart(|| unsafe { parcel.unpack() })
            }
        }
    }
}
