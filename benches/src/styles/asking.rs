//! Resuming a backend's coroutine by hand.
//!
//! Values and the continuation pass through thread-locals, which the driver empties as soon as it
//! has control again. So a coroutine needs no allocation of its own for them, as in `bare-async`.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use corobench_continuation::{
    Begin, Body, Callback, Context, Continuation, Exception, Operation, Park, Result, Suspended,
    completion, create_coroutine_unintercepted, suspend_or_return,
};

use super::{Coroutine, Event, Fault, Resume, put};

/// A slot that is empty whenever the driver runs. It has no destructor, so using it needs no check.
type Slot<T> = Cell<ManuallyDrop<Option<T>>>;

thread_local! {
    static VALUE: Cell<u64> = const { Cell::new(0) };
    static WAITING: Slot<Suspended<u64>> = const { Cell::new(ManuallyDrop::new(None)) };
    static FAILURE: Slot<Exception> = const { Cell::new(ManuallyDrop::new(None)) };
}

/// Suspends with `value`, to be resumed with the driver's reply.
#[inline(always)]
pub(crate) fn ask(value: u64) -> impl Operation<Output = u64> + Send {
    suspend_or_return(move |_| {
        put(&VALUE, value);
        Begin::Wait(Park(|waiting| put(&WAITING, ManuallyDrop::new(Some(waiting)))))
    })
}

#[inline(always)]
fn finish(result: Result<u64>) {
    match result {
        Ok(value) => put(&VALUE, value),
        Err(exception) => put(&FAILURE, ManuallyDrop::new(Some(exception))),
    }
}

/// A coroutine of any backend that has not run yet.
pub(crate) struct Created(Suspended<()>);

impl Created {
    #[inline(always)]
    pub fn new(body: impl Body<Output = u64>) -> Self {
        Self(create_coroutine_unintercepted(body, Callback(finish)))
    }

    pub fn in_context(context: Context, body: impl Body<Output = u64>) -> Self {
        Self(create_coroutine_unintercepted(body, completion(context, finish)))
    }
}

impl Coroutine for Created {
    type Error = Exception;
    type Handle = Handle;

    #[inline(always)]
    fn start(self) -> (Handle, Event) {
        self.0.resume(());
        Handle::collect()
    }
}

/// A started coroutine of any backend, in one word. By default, one that has ended.
#[derive(Default)]
pub(crate) struct Handle(Option<Suspended<u64>>);

impl Handle {
    /// Has `resume` run the coroutine, and sees where it stopped.
    #[inline(always)]
    pub fn resume_by(&mut self, resume: impl FnOnce(Suspended<u64>)) -> Event {
        resume(self.0.take().expect("the coroutine has not ended"));
        let (next, event) = Self::collect();
        // It was emptied above, which the compiler cannot know after a resume.
        std::mem::forget(std::mem::replace(self, next));
        event
    }

    #[inline(always)]
    fn collect() -> (Self, Event) {
        if let Some(waiting) = ManuallyDrop::into_inner(WAITING.take()) {
            return (Self(Some(waiting)), Event::Asked(VALUE.get()));
        }
        match ManuallyDrop::into_inner(FAILURE.take()) {
            None => (Self(None), Event::Returned(VALUE.get())),
            Some(exception) => failed(exception),
        }
    }
}

#[cold]
fn failed(exception: Exception) -> ! {
    panic!("{exception}")
}

impl Resume for Handle {
    type Error = Exception;

    #[inline(always)]
    fn resume_with(&mut self, reply: Result<u64>) -> Event {
        self.resume_by(|waiting| waiting.resume_with(reply))
    }
}

impl Fault for Exception {
    fn make() -> Self {
        Self::new(std::io::Error::from(std::io::ErrorKind::TimedOut))
    }
}
