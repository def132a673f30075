//! The running coroutine, as its own code sees it.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::blocks;
use super::header::{Coroutine, flags};
use crate::errors::InterceptorChanged;
use crate::{Context, CoroutineId, Result};

/// The coroutine that is running. There is one of these at a time for each coroutine.
pub struct Current<'a> {
    pub(super) coroutine: Coroutine,
    exclusive: PhantomData<&'a mut ()>,
}

/// A context that a coroutine has had, and can go [back](Current::restore_context) to.
#[derive(Clone, Copy, Debug)]
pub struct ContextMark {
    coroutine: CoroutineId,
    depth: usize,
}

/// A scope's context. The header points to the innermost, and they belong to the coroutine.
#[repr(C)]
struct Layer {
    context: Context,
    outer: NonNull<Context>,
    depth: usize,
}

impl Current<'_> {
    /// # Safety
    /// The caller is the running frame of `coroutine`, and uses no other `Current` of it meanwhile.
    #[inline(always)]
    pub(super) unsafe fn new(coroutine: Coroutine) -> Self {
        Self { coroutine, exclusive: PhantomData }
    }

    /// Another handle to the same coroutine, for any lifetime.
    ///
    /// # Safety
    /// It is used only while the coroutine runs, and never while another is borrowed.
    #[inline(always)]
    pub unsafe fn duplicate<'b>(&self) -> Current<'b> {
        Current { coroutine: self.coroutine, exclusive: PhantomData }
    }

    /// Kotlin's `coroutineContext`.
    #[inline(always)]
    pub fn context(&self) -> &Context {
        self.coroutine.context()
    }

    /// Which coroutine this is.
    #[inline(always)]
    pub fn id(&self) -> CoroutineId {
        self.coroutine.id()
    }

    /// Whether the coroutine is inside a [`Scope`](crate::Scope).
    #[inline(always)]
    pub fn is_in_scope(&self) -> bool {
        self.coroutine.has(flags::ENCLOSED)
    }

    /// Asks the interceptor now, if it has not been asked yet.
    #[inline]
    pub(crate) fn intercept(&mut self) {
        self.coroutine.intercept();
    }

    /// Pins the coroutine to this thread for good.
    ///
    /// # Errors
    /// [`ForeignThread`](crate::errors::ForeignThread) if its interceptor does not own the thread.
    #[inline]
    pub fn pin(&mut self) -> Result<()> {
        self.coroutine.try_pin()
    }

    pub(crate) fn push_context(&mut self, context: Context) -> Result<ContextMark> {
        if context.interception() != self.context().interception() {
            return Err(InterceptorChanged.into());
        }
        let depth = self.depth();
        let layer =
            blocks::boxed(Layer { context, outer: self.coroutine.context.get(), depth: depth + 1 });
        self.coroutine.context.set(layer.cast());
        self.coroutine.set(flags::ENCLOSED, true);
        Ok(ContextMark { coroutine: self.id(), depth })
    }

    /// Leaves every scope's context entered since `mark`. Another coroutine's mark does nothing.
    pub fn restore_context(&mut self, mark: ContextMark) {
        if mark.coroutine == self.id() {
            self.unwind_contexts(mark.depth);
        }
    }

    pub(super) fn unwind_contexts(&mut self, depth: usize) {
        while self.depth() > depth {
            // SAFETY: the depth is not 0, so this is a layer, and `&mut self` ends every borrow of it.
            let layer = unsafe { blocks::unbox(self.coroutine.context.get().cast::<Layer>()) };
            self.coroutine.context.set(layer.outer);
            self.coroutine.set(flags::ENCLOSED, layer.depth > 1);
        }
    }

    fn depth(&self) -> usize {
        if !self.coroutine.has(flags::ENCLOSED) {
            return 0;
        }
        // SAFETY: the flag says that the context is the first field of a layer.
        unsafe { self.coroutine.context.get().cast::<Layer>().as_ref().depth }
    }
}

/// The contexts of the scopes that a coroutine is in, innermost first, and then its own.
pub(super) fn contexts_of(coroutine: Coroutine) -> Vec<Context> {
    // SAFETY: the caller owns the coroutine, so it is not running, and its layers are only read.
    unsafe {
        let outer = |context: &NonNull<Context>| context.cast::<Layer>().as_ref().outer;
        let (mut context, mut all) = (coroutine.context.get(), vec![coroutine.context().clone()]);
        for _ in 0..Current::new(coroutine).depth() {
            context = outer(&context);
            all.push(context.as_ref().clone());
        }
        all
    }
}

impl AsRef<Context> for Current<'_> {
    #[inline(always)]
    fn as_ref(&self) -> &Context {
        self.context()
    }
}
