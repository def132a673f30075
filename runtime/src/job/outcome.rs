//! The value that a job's coroutine ends with, and who may read it.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;

use corobench_continuation::{Begin, Current, Result, Wait};

use super::node::{Job, Node};
use crate::wait::Link;

#[repr(C)]
pub(super) struct WithValue<T> {
    node: Node,
    /// Written by the completion before the job completes, and then the [`Outcome`]'s.
    pub value: UnsafeCell<Option<T>>,
}

/// A job, and the sole right to its value.
pub(crate) struct Outcome<T>(Job, PhantomData<fn(T) -> T>);

impl<T: Send + 'static> Outcome<T> {
    /// # Safety
    /// `job` is the start of a `WithValue<T>`, and has no other outcome.
    #[inline(always)]
    pub(super) unsafe fn new(job: Job) -> Self {
        Self(job, PhantomData)
    }

    #[inline(always)]
    pub fn job(&self) -> &Job {
        &self.0
    }

    #[inline(always)]
    pub fn into_job(self) -> Job {
        self.0
    }

    /// # Safety
    /// `job` is complete, its value is a `T`, and the caller has the right to it.
    #[inline(always)]
    unsafe fn value(job: &Job) -> Result<*mut Option<T>> {
        job.status()?;
        // SAFETY: by the contract.
        Ok(unsafe { job.0.cast::<WithValue<T>>().as_ref() }.value.get())
    }

    /// # Safety
    /// As [`value`](Self::value).
    #[inline(always)]
    unsafe fn take_from(job: &Job) -> Result<T> {
        // SAFETY: by the contract.
        Ok(unsafe { (*Self::value(job)?).take() }.expect(TAKEN))
    }

    /// The result, if the job is complete.
    #[inline(always)]
    pub fn take(&mut self) -> Option<Result<T>> {
        // SAFETY: it is complete, and we have the right.
        self.0.is_completed().then(|| unsafe { Self::take_from(&self.0) })
    }

    /// The first phase of `await`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin_await(mut self, current: &mut Current<'_>) -> Begin<T, impl Wait<T> + use<T>> {
        match self.take() {
            Some(result) => Begin::Ready(result),
            // SAFETY: it is called once, on the complete job, and our right passes to it.
            None => self
                .0
                .wait_for_completion(current, Link::Await, |job| unsafe { Self::take_from(job) }),
        }
    }

    /// Gives up the right to take the value, so that any number of readers can copy it.
    pub fn share(self) -> SharedOutcome<T> {
        SharedOutcome(self.0, PhantomData)
    }
}

const TAKEN: &str = "the value of a `Deferred` has already been taken by polling it";

/// A job whose value is only ever read.
#[derive(Clone)]
pub(crate) struct SharedOutcome<T>(Job, PhantomData<fn(T) -> T>);

impl<T: Clone + Send + Sync + 'static> SharedOutcome<T> {
    pub fn job(&self) -> &Job {
        &self.0
    }

    /// The first phase of `await`.
    pub fn begin_await(&self, current: &mut Current<'_>) -> Begin<T, impl Wait<T> + use<T>> {
        // SAFETY: it is called on the complete job, whose value is `Sync` and is never taken.
        let copy = |job: &Job| Ok(unsafe { &*Outcome::<T>::value(job)? }.clone().expect(TAKEN));
        if self.0.is_completed() {
            Begin::Ready(copy(&self.0))
        } else {
            self.0.clone().wait_for_completion(current, Link::Await, copy)
        }
    }
}
