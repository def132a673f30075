//! Driving frames, and moving them to the heap when they suspend.
//!
//! A chain of direct calls unwinds from the inside out. Each frame on the way writes a link to itself
//! into the *hole* that the one before left, and leaves its own caller link as the next hole. The
//! first hole is the coroutine's top link, and the last is filled by the frame already on the heap.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

use corobench_continuation::raw::{Exit, FramePtr, Link, Parcel, Resume, ResumePoint, Start, Turn};
use corobench_continuation::{Begin, Body, Caller, Context, Operation, Result, Scope, Wait};

use crate::{Frame, ResumeAt, Step};

/// Roughly the bytes of native stack that direct calls may take, before a callee starts on the heap.
/// Unoptimised code takes far more than the estimate.
const CALL_BUDGET: usize = if cfg!(debug_assertions) { 2 << 10 } else { 8 << 10 };

const fn call_cost<F>() -> usize {
    192 + 2 * size_of::<F>()
}

/// The body that runs `frame`.
#[inline]
pub fn body<F: Frame + Send>(frame: F) -> impl Body<Output = F::Output> + Send {
    Machine(frame)
}

/// The body that runs a `frame` which is not `Send`. It pins its coroutine to this thread.
#[inline]
pub fn local<F: Frame>(frame: F) -> impl Body<Output = F::Output> {
    LocalMachine(Machine(frame))
}

/// A frame's means to end one step. Every method that consumes it returns what `step` must return.
pub struct Co<'c, F> {
    driver: &'c mut Driver<'c>,
    budget: usize,
    frame: PhantomData<fn(F) -> F>,
}

/// What one chain of direct calls shares, so that a `Co` and a `Next` stay small.
struct Driver<'t> {
    turn: Turn<'t>,
    /// Of the frames that are leaving.
    hole: NonNull<Link>,
}

/// What a frame does after a step. Only its [`Co`] makes one.
#[must_use = "return it from `step`"]
pub struct Next<'c, F: Frame>(Flow<'c, F>);

enum Flow<'c, F: Frame> {
    Goto(F::Label),
    Finish(F::Output),
    Leave(Leaving<'c, F>),
}

/// The driver has a request and a hole. They are undone if `step` drops this. The lifetime is
/// invariant, so a step can return only a `Leaving` made from its own `Co`.
struct Leaving<'c, F> {
    resume: Resume<Machine<F>>,
    driver: &'c mut Driver<'c>,
}

impl<F> Drop for Leaving<'_, F> {
    #[cold]
    fn drop(&mut self) {
        // SAFETY: the request is not used again, and the frames above the hole are this step's callees.
        unsafe {
            self.driver.turn.recall_request().discard();
            self.driver.turn.destroy_callees(self.driver.hole);
        }
    }
}

impl Driver<'_> {
    /// Begins to leave, with no frame linked yet.
    #[inline(always)]
    fn depart<T: 'static>(&mut self, wait: impl Wait<T>) {
        // SAFETY: an earlier request would belong to a `Leaving`, which cannot outlive its step.
        let _ = unsafe { self.turn.request(wait) };
        self.hole = self.turn.top();
    }

    /// # Safety
    /// The frames are leaving, and `frame` is the next one out.
    #[inline(always)]
    unsafe fn link<F: Frame>(&mut self, frame: FramePtr<Machine<F>>, resume: Resume<Machine<F>>) {
        // SAFETY: the hole is the top link, or the caller link of a frame allocated on the way here.
        unsafe { mem::replace(&mut self.hole, frame.caller()).write(frame.link(resume)) };
    }
}

impl<'c, F: Frame> Co<'c, F> {
    /// Kotlin's `coroutineContext`.
    #[inline(always)]
    pub fn context(&self) -> &Context {
        self.driver.turn.current.context()
    }

    /// Returns `value` from the function.
    #[inline(always)]
    pub fn finish(self, value: F::Output) -> Step<'c, F> {
        Ok(Next(Flow::Finish(value)))
    }

    /// Goes on at `label`.
    #[inline(always)]
    pub fn goto(self, label: F::Label) -> Step<'c, F> {
        Ok(Next(Flow::Goto(label)))
    }

    /// Runs `operation`, suspends if it must, and goes on at `then` with its result.
    #[inline(always)]
    pub fn suspend<O: Operation<Output: Send>>(
        self,
        operation: O,
        then: impl ResumeAt<O::Output, F::Label>,
    ) -> Step<'c, F> {
        // SAFETY: the result is `Send`.
        unsafe { self.suspend_unchecked(operation, then) }
    }

    /// [`suspend`](Self::suspend) for a result that is not `Send`. Pins the coroutine.
    #[inline(always)]
    pub fn suspend_local<O: Operation>(
        self,
        operation: O,
        then: impl ResumeAt<O::Output, F::Label>,
    ) -> Step<'c, F> {
        match self.driver.turn.current.pin() {
            // SAFETY: the coroutine is pinned.
            Ok(()) => unsafe { self.suspend_unchecked(operation, then) },
            Err(exception) => self.goto(then(Err(exception))),
        }
    }

    /// Calls `callee`, and goes on at `then` with its result. To call a body of another backend,
    /// suspend on [`call`](corobench_continuation::call).
    #[inline(always)]
    pub fn call<G: Frame + Send>(
        self,
        callee: G,
        then: impl ResumeAt<G::Output, F::Label>,
    ) -> Step<'c, F> {
        // SAFETY: the callee is `Send`.
        unsafe { self.call_unchecked(callee, then) }
    }

    /// [`call`](Self::call) for a frame that is not `Send`. Pins the coroutine.
    #[inline(always)]
    pub fn call_local<G: Frame>(
        self,
        callee: G,
        then: impl ResumeAt<G::Output, F::Label>,
    ) -> Step<'c, F> {
        match self.driver.turn.current.pin() {
            // SAFETY: the coroutine is pinned.
            Ok(()) => unsafe { self.call_unchecked(callee, then) },
            Err(exception) => self.goto(then(Err(exception))),
        }
    }

    /// Calls `callee` within `scope`, and goes on at `then` with the scope's result.
    #[inline]
    pub fn within<S: Scope, G: Frame<Output: Send> + Send>(
        self,
        scope: S,
        callee: G,
        then: impl ResumeAt<S::Output<G::Output>, F::Label>,
    ) -> Step<'c, F>
    where
        S::Output<G::Output>: Send + 'static,
    {
        self.suspend(scope.around(Machine(callee)), then)
    }

    /// # Safety
    /// The result is `Send`, or the coroutine is pinned.
    #[inline(always)]
    unsafe fn suspend_unchecked<O: Operation>(
        self,
        operation: O,
        then: impl ResumeAt<O::Output, F::Label>,
    ) -> Step<'c, F> {
        match operation.begin(&mut self.driver.turn.current) {
            Begin::Ready(result) => self.goto(then(result)),
            Begin::Wait(wait) => {
                self.driver.depart(wait);
                self.leave(then)
            }
        }
    }

    /// # Safety
    /// The callee is `Send`, or the coroutine is pinned.
    #[inline(always)]
    unsafe fn call_unchecked<G: Frame>(
        self,
        mut callee: G,
        then: impl ResumeAt<G::Output, F::Label>,
    ) -> Step<'c, F> {
        let resume = match self.budget.checked_sub(call_cost::<G>()) {
            Some(budget) => match start::<F, G>(&mut callee, self.driver, budget) {
                Driven::Finished(result) => return self.goto(then(result)),
                Driven::Left(resume) => resume,
            },
            None => {
                std::hint::cold_path();
                self.driver.depart(|caller: Caller<()>| Some(caller.proceed(Ok(()))));
                Resume::at::<Start>()
            }
        };
        // SAFETY: the callee is leaving.
        unsafe { self.driver.link(FramePtr::allocate(Machine(callee)), resume) };
        self.leave(then)
    }

    #[inline(always)]
    fn leave<T: 'static, At: ResumeAt<T, F::Label>>(self, _: At) -> Step<'c, F> {
        const {
            assert!(
                size_of::<At>() == 0,
                "a resume point cannot capture anything: keep state in the frame"
            )
        };
        Ok(Next(Flow::Leave(Leaving { resume: Resume::at::<Point<T, At>>(), driver: self.driver })))
    }
}

impl<F: Frame> AsRef<Context> for Co<'_, F> {
    #[inline(always)]
    fn as_ref(&self) -> &Context {
        self.context()
    }
}

enum Driven<F: Frame> {
    Finished(Result<F::Output>),
    Left(Resume<Machine<F>>),
}

/// Drives a callee of `F` from its start.
///
/// A `step` that calls itself cannot be inlined into its resume points, where the label is known. One
/// that recurses through another function can. The pointer keeps rustc from inlining that function
/// first; LLVM sees through it.
#[inline(always)]
fn start<F: Frame, G: Frame>(callee: &mut G, driver: &mut Driver<'_>, budget: usize) -> Driven<G> {
    #[inline]
    fn recurse<G: Frame>(callee: &mut G, driver: &mut Driver<'_>, budget: usize) -> Driven<G> {
        drive(callee, driver, budget, G::START)
    }
    if TypeId::of::<F>() == TypeId::of::<G>() {
        let recurse = const { recurse::<G> as fn(&mut G, &mut Driver<'_>, usize) -> Driven<G> };
        recurse(callee, driver, budget)
    } else {
        drive(callee, driver, budget, G::START)
    }
}

#[inline(always)]
fn drive<F: Frame>(
    frame: &mut F,
    driver: &mut Driver<'_>,
    budget: usize,
    mut label: F::Label,
) -> Driven<F> {
    loop {
        // SAFETY: this only shortens a lifetime. Nothing replaces the turn with one that lasts less.
        let driver = unsafe { &mut *ptr::from_mut(driver).cast() };
        match frame.step(Co { driver, budget, frame: PhantomData }, label) {
            Ok(Next(Flow::Goto(next))) => label = next,
            Ok(Next(Flow::Finish(value))) => return Driven::Finished(Ok(value)),
            Ok(Next(Flow::Leave(leaving))) => {
                return Driven::Left(ManuallyDrop::new(leaving).resume);
            }
            Err(exception) => return Driven::Finished(Err(exception)),
        }
    }
}

/// A frame as a body. It is not pinned, so it may move to the heap after it has started.
#[repr(transparent)]
struct Machine<F>(F);

impl<F: Frame> Machine<F> {
    /// # Safety
    /// `frame` is the running frame.
    #[inline(always)]
    unsafe fn run(frame: FramePtr<Self>, label: F::Label, turn: Turn<'_>) -> Exit<F::Output> {
        let mut driver = Driver { hole: turn.top(), turn };
        // SAFETY: the running frame is ours, and if it leaves there is a request.
        unsafe {
            match drive(&mut (*frame.body()).0, &mut driver, CALL_BUDGET, label) {
                Driven::Finished(result) => Exit::Finished(result),
                Driven::Left(resume) => {
                    driver.link(frame, resume);
                    Exit::Waiting(driver.turn.recall_request())
                }
            }
        }
    }
}

// SAFETY: a `Machine` is made of a frame that is `Send`, or after pinning, and waits on the same terms.
unsafe impl<F: Frame> Body for Machine<F> {
    type Output = F::Output;

    #[inline(always)]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<F::Output> {
        // SAFETY: this is the running frame, and nothing links back to its start.
        unsafe {
            Exit::unless_failed(
                result,
                #[inline(always)]
                || Self::run(frame, F::START, turn),
            )
        }
    }
}

#[repr(transparent)]
struct LocalMachine<F>(Machine<F>);

// SAFETY: it is `LOCAL`.
unsafe impl<F: Frame> Body for LocalMachine<F> {
    type Output = F::Output;
    const LOCAL: bool = true;

    #[inline(always)]
    unsafe fn start(frame: FramePtr<Self>, result: Parcel, turn: Turn<'_>) -> Exit<F::Output> {
        // SAFETY: this is the running frame, and a transparent wrapper.
        unsafe { Machine::<F>::start(frame.unwrap(), result, turn) }
    }
}

/// Expects a `T`, and goes on at the label that `At` makes of it.
struct Point<T, At>(PhantomData<(T, At)>);

impl<F: Frame, T, At: ResumeAt<T, F::Label>> ResumePoint<Machine<F>> for Point<T, At> {
    #[inline(always)]
    unsafe fn resume(
        frame: FramePtr<Machine<F>>,
        result: Parcel,
        turn: Turn<'_>,
    ) -> Exit<F::Output> {
        // SAFETY: `leave` was given an `At`, which is `Copy + Send` and has no size, so this is a copy
        // of it. The result is the `T` that was waited for.
        unsafe { Machine::run(frame, mem::zeroed::<At>()(result.unpack()), turn) }
    }
}
