//! corosensei's own stacks, for systems without `mmap`. They are neither pooled nor measured.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::rc::Rc;

use corosensei::stack::DefaultStack;

use super::{GuardKind, NoStack, StackSize};

pub(crate) struct Stack(Rc<(UnsafeCell<DefaultStack>, UnsafeCell<Room>)>);

type Room = MaybeUninit<[usize; 8]>;

pub(crate) type StackView = &'static mut DefaultStack;

pub(crate) enum Gauge {}

impl Stack {
    pub fn take(size: StackSize) -> Result<Self, NoStack> {
        corobench_continuation::home::guard_thread_exit();
        super::counting::record_stack();
        Ok(Self(Rc::new((DefaultStack::new(size.bytes())?.into(), Room::uninit().into()))))
    }

    /// # Safety
    /// No other view is in use, and this one is not used after the stack has been dropped.
    pub unsafe fn view(&self) -> StackView {
        // SAFETY: by the contract.
        unsafe { &mut *self.0.0.get() }
    }

    /// Room for a `T` that no view covers.
    pub fn room<T>(&self) -> NonNull<T> {
        const { assert!(size_of::<T>() <= size_of::<Room>() && align_of::<T>() <= align_of::<Room>()) };
        NonNull::from(&self.0.1).cast()
    }

    pub fn prefetch(&self) {}

    pub fn gauge(&self) -> Option<Gauge> {
        None
    }
}

impl Gauge {
    pub unsafe fn read(&self) -> usize {
        match *self {}
    }
}

/// How stacks are guarded in this process.
pub fn guard_kind() -> GuardKind {
    GuardKind::Platform
}

/// Does nothing here, since no stack is kept.
pub fn trim() {}
