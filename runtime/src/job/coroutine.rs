//! A job, its result and its coroutine, in one allocation.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use corobench_continuation::errors::ForeignThread;
use corobench_continuation::raw::{Storage, blocks};
use corobench_continuation::{
    Body, Context, Continuation, Exception, Result, ResumeKind, Runnable, Suspended,
};

use super::agenda;
use super::node::flags::NEW;
use super::node::{Job, Node, Role};
use super::outcome::{Outcome, WithValue};
use crate::{Start, dispatch};

#[repr(C)]
struct Allocation<B: Body> {
    job: WithValue<B::Output>,
    coroutine: Storage<B, JobEnd<B::Output>>,
}

/// Runs `body` as a child of the job of `base`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn spawn<B: Body<Output: Send>>(
    base: &Context,
    role: Role,
    start: Start,
    body: B,
) -> Outcome<B::Output> {
    let is_misplaced =
        B::LOCAL && base.interception().is_some_and(|dispatcher| !dispatcher.owns_current_thread());
    let allocation = blocks::allocate::<Allocation<B>>();
    let free = |node: NonNull<Node>| {
        // SAFETY: this is our allocation. By rule 1 of `node` its coroutine has ended.
        unsafe {
            node.cast::<WithValue<B::Output>>().drop_in_place();
            blocks::free(node.cast::<Allocation<B>>());
        }
    };
    // SAFETY: the allocation is fresh, and lasts until the job has completed, which takes `JobEnd`. The
    // job is attached first, because creating the coroutine shows it to the probes.
    let (job, k) = unsafe {
        let storage = NonNull::new_unchecked(&raw mut (*allocation.as_ptr()).coroutine);
        (&raw mut (*allocation.as_ptr()).job.value).write(UnsafeCell::new(None));
        let job = Node::write(allocation.cast(), base, role, Some(Storage::id(storage)), free);
        if start == Start::Lazy && !is_misplaced {
            job.node().change(&job.node().inner.lock(), NEW, 0);
        }
        job.attach(base);
        let k = Storage::create(storage, body, JobEnd(job.0, PhantomData));
        (job, k)
    };
    match start {
        _ if is_misplaced => k.resume_with_exception(ForeignThread.into()),
        Start::Default => dispatch::post(k.prepare(Ok(())), ResumeKind::Start),
        Start::Lazy => keep_until_started(&job, k),
        Start::Atomic => dispatch::post(k.prepare(Ok(())), ResumeKind::Plain),
        Start::Undispatched => k.resume(()),
    }
    // SAFETY: the allocation starts with its `WithValue`.
    unsafe { Outcome::new(job) }
}

/// Gives a lazy job its coroutine, unless it has been started or cancelled already.
fn keep_until_started(job: &Job, k: Suspended<()>) {
    let mut inner = job.node().inner.lock();
    if job.node().has(NEW) {
        inner.rare().start = Some(k);
        return;
    }
    drop(inner);
    if !job.is_cancelled() {
        dispatch::post(k.prepare(Ok(())), ResumeKind::Start);
    }
}

/// The completion of a job's coroutine. By rule 1 of `node` the job outlives it.
struct JobEnd<T>(NonNull<Node>, PhantomData<fn(T)>);

// SAFETY: it is a job that takes a `T`.
unsafe impl<T: Send> Send for JobEnd<T> {}

impl<T: 'static> Continuation<T> for JobEnd<T> {
    #[inline(always)]
    fn context(&self) -> &Context {
        // SAFETY: the job cannot complete before this has been used, so rule 2 of `node` applies.
        unsafe { &*self.0.as_ref().context.get() }
    }

    #[inline(always)]
    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        let node = ManuallyDrop::new(self).0;
        // SAFETY: nobody reads the value before the job completes, and this is the end of its body.
        unsafe {
            let failure = result
                .map(|value| node.cast::<WithValue<T>>().as_ref().value.get().write(Some(value)))
                .err();
            agenda::end_body(node, failure);
        }
        None
    }
}

impl<T> Drop for JobEnd<T> {
    /// The coroutine has been destroyed. Its job must still end, or the parent would wait for ever.
    fn drop(&mut self) {
        // SAFETY: this is the end of its body.
        unsafe { agenda::end_body(self.0, Some(Exception::cancellation())) }
    }
}
