//! How cancellation goes down the tree, and failure and completion go up.
//!
//! Each transition happens under one job's lock, and leaves *duties* for afterwards. Kotlin does those
//! by recursion. Here they go on an explicit stack, in the same order, so a tree may have any depth.
//!
//! ```text
//!  cancel    the first exception becomes the cause ─▶ cancel children and waits ─▶ tell the parent
//!  end_body  record its exception, as above ─▶ advance
//!  advance   wait for the first child, and come back here ─▶ settle, if it failed ─▶ complete
//!  settle    choose the final exception ─▶ tell the parent ─▶ report it, if the parent does not take it
//!  complete  leave the parent ─▶ tell the listeners, of which one may be the parent ─▶ the epilogue
//! ```
//!
//! `SAFETY` comments cite the rules of [`node`](super::node).
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, vec};

use corobench_continuation::raw::prefetch::{self, Queued};
use corobench_continuation::{Exception, Suspended, contain_panic};

use super::Watcher;
use super::listeners::{Due, Handler, Turn};
use super::node::flags::{
    AWAITING, BODY_ENDED, CANCELLED_CHILD, CANCELLING, COMPLETE, NEW, NOTIFYING, SEALED,
};
use super::node::{Inner, Job, Node, Role};
use crate::TimedOut;
use crate::dispatch::Task;
use crate::sync::Guard;
use crate::unhandled::{FailureSink, report_unhandled};

/// A job on its way to completion. One thread at a time has this, and by rule 1 needs no count.
#[derive(Clone, Copy)]
struct Ending(NonNull<Node>);

enum Duty {
    /// Cancel the remaining dependants of a job with its cancellation.
    Notify(Job, Exception, vec::IntoIter<Dependant>),
    Cancel(Job, Exception),
    /// Destroy a lazy coroutine, which ends its job's body.
    Discard(Suspended<()>),
    EndBody(Job),
    Advance(Ending),
    Report(Ending, Exception),
    Complete(Ending),
    TellListeners(Ending, Option<Handler>),
}

enum Dependant {
    /// Alive while the parent is `NOTIFYING`.
    Child(NonNull<Node>),
    OwnWait,
    Watcher(u64),
}

/// How many dependants are cancelled while a later one's memory arrives.
const PREFETCH_DISTANCE: usize = 8;

impl Dependant {
    /// Prefetches a child's job, and the start of the coroutine that follows it.
    #[inline(always)]
    fn prefetch(&self) {
        if let Self::Child(child) = self {
            const BYTES: isize = size_of::<Node>().cast_signed() + 96;
            prefetch::lines(child.as_ptr().cast(), 0..BYTES).for_each(Task::prefetch_line);
        }
    }
}

/// The duties that are left, last first. Most transitions leave none, and so allocate nothing.
#[derive(Default)]
struct Agenda(Vec<Duty>);

pub(super) fn cancel(job: &Job, exception: Exception) {
    let mut agenda = Agenda::default();
    agenda.cancel(job, exception);
    agenda.run();
}

pub(super) fn end_body_of(job: &Job, failure: Option<Exception>) {
    // SAFETY: the handle keeps it alive.
    unsafe { end_body(job.0, failure) }
}

/// # Safety
/// The job is alive, which by rule 1 it is if its body has not ended.
#[inline(never)]
pub(super) unsafe fn end_body(node: NonNull<Node>, failure: Option<Exception>) {
    let mut agenda = Agenda::default();
    agenda.end_body(Ending(node), failure);
    if agenda.0.capacity() == 0 { mem::forget(agenda) } else { agenda.run() }
}

impl Ending {
    #[inline(always)]
    fn node<'a>(self) -> &'a Node {
        // SAFETY: rule 1. The reference is not used after `release`.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn job(self) -> mem::ManuallyDrop<Job> {
        // SAFETY: as above.
        unsafe { Job::borrowed(self.0) }
    }

    /// Gives up the job's own count.
    #[inline(always)]
    fn release(self, epilogue: Option<Handler>) {
        let job = Job(self.0);
        if let Some(epilogue) = epilogue {
            Due::Handler(epilogue).tell(&job);
        }
        contain_panic(|| drop(job));
    }
}

impl Agenda {
    #[inline(never)]
    fn run(mut self) {
        while let Some(duty) = self.0.pop() {
            // A duty may drop the last handle of a job, and with it a value whose destructor panics.
            contain_panic(|| match duty {
                Duty::Notify(job, cancellation, dependants) => {
                    self.notify(job, cancellation, dependants)
                }
                Duty::Cancel(job, exception) => _ = self.cancel(&job, exception),
                Duty::Discard(coroutine) => drop(coroutine),
                Duty::EndBody(job) => self.end_body(Ending(job.0), None),
                Duty::Advance(job) => self.advance(job, job.node().inner.lock()),
                Duty::Report(job, failure) => {
                    // SAFETY: rule 2.
                    report_unhandled(unsafe { &*job.node().context.get() }, &failure)
                }
                Duty::Complete(job) => {
                    let parent = self.complete(job, job.node().inner.lock());
                    self.0.extend(parent.map(Duty::Advance));
                }
                Duty::TellListeners(job, epilogue) => {
                    let parent = self.tell_listeners(job, None, false, None, epilogue);
                    self.0.extend(parent.map(Duty::Advance));
                }
            });
        }
    }

    /// Records `exception`. Returns false if it came too late to count.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cancel(&mut self, job: &Job, exception: Exception) -> bool {
        let node = job.node();
        if !node.is_in_place() {
            exception.mark_delivered();
        }
        let mut inner = node.inner.lock();
        if node.has(SEALED | CANCELLING) {
            let counts = !node.has(SEALED);
            let ignored =
                if counts { record_later(job, &mut inner, exception) } else { Some(exception) };
            drop(inner);
            contain_panic(|| drop(ignored));
            return counts;
        }

        if let Some(coroutine) = inner.rare.as_mut().and_then(|rare| rare.start.take()) {
            self.0.push(Duty::Discard(coroutine));
        } else if matches!(node.role, Role::Owned { .. }) {
            self.0.push(Duty::EndBody(job.clone()));
        }
        if let Some(parent) = parent_to_tell(job, &inner, &exception) {
            self.0.push(Duty::Cancel(parent, exception.clone()));
        }
        // SAFETY: rule 3.
        unsafe { node.cause.get().write(Some(exception)) };

        if inner.children.is_empty()
            && inner.rare.as_ref().is_none_or(|rare| rare.watchers.is_empty())
        {
            node.change(&inner, CANCELLING, NEW);
            job.cancel_own_wait(inner, job.peek_cancellation());
        } else {
            node.change(&inner, CANCELLING | NOTIFYING, NEW);
            if inner.children.iter().any(|child| !Ending(child).node().is_in_place()) {
                node.change(&inner, CANCELLED_CHILD, 0);
            }
            self.0.push(Duty::Notify(
                job.clone(),
                job.peek_cancellation(),
                dependants(node, &inner).into_iter(),
            ));
        }
        true
    }

    fn notify(
        &mut self,
        job: Job,
        cancellation: Exception,
        mut dependants: vec::IntoIter<Dependant>,
    ) {
        let depth = self.0.len();
        while let Some(dependant) = dependants.next() {
            dependants.as_slice().get(PREFETCH_DISTANCE).inspect(|later| later.prefetch());
            match dependant {
                Dependant::Child(child) => {
                    // SAFETY: a child that leaves a parent which is `NOTIFYING` leaves a count behind.
                    self.cancel(&*unsafe { Job::borrowed(child) }, cancellation.clone());
                }
                Dependant::OwnWait => {
                    job.cancel_own_wait(job.node().inner.lock(), cancellation.clone())
                }
                Dependant::Watcher(place) => {
                    let watcher: Option<Arc<dyn Watcher>> =
                        job.node().inner.lock().rare().watchers.remove(&place);
                    contain_panic(|| watcher.into_iter().for_each(|w| w.cancel(&cancellation)));
                }
            }
            if self.0.len() > depth {
                return self.0.insert(depth, Duty::Notify(job, cancellation, dependants));
            }
        }
        let mut inner = job.node().inner.lock();
        job.node().change(&inner, 0, NOTIFYING);
        let departed = inner.rare.as_mut().map(|rare| mem::take(&mut rare.departed));
        drop(inner);
        contain_panic(|| drop(departed));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end_body(&mut self, job: Ending, failure: Option<Exception>) {
        // Most bodies end with a value, or with the cancellation that their job gave them.
        if let Some(exception) = failure.filter(|exception| job.job().cause() != Some(exception)) {
            return self.end_body_with(&job.job(), exception);
        }
        let inner = job.node().inner.lock();
        if !job.node().has(BODY_ENDED) {
            job.node().change(&inner, BODY_ENDED, 0);
            self.advance(job, inner);
        }
    }

    #[inline(never)]
    fn end_body_with(&mut self, job: &Job, exception: Exception) {
        self.0.push(Duty::EndBody(job.clone()));
        self.cancel(job, exception);
    }

    /// Takes a job whose body has ended as far as it can go, and then each parent that waited for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance<'a>(&mut self, mut job: Ending, mut inner: Guard<'a, Inner>) {
        loop {
            if wait_for_a_child(job, &inner) {
                return;
            }
            let has_later =
                || inner.rare.as_ref().is_some_and(|rare| !rare.later_exceptions.is_empty());
            if job.job().cause().is_some_and(|cause| !cause.is_cancellation() || has_later()) {
                return self.settle(job, inner);
            }
            let Some(parent) = self.complete(job, inner) else { return };
            (job, inner) = (parent, parent.node().inner.lock());
        }
    }

    #[cold]
    fn settle(&mut self, ending: Ending, mut inner: Guard<'_, Inner>) {
        let job = ending.job();
        job.node().change(&inner, SEALED, 0);
        let later = mem::take(&mut inner.rare().later_exceptions);
        drop(inner);
        let failure =
            final_exception(job.cause().expect("only a job with a cause is settled"), later);

        let mut inner = job.node().inner.lock();
        inner.rare().failure = Some(failure.clone());
        let parent = parent_to_tell(&job, &inner, &failure);
        drop(inner);

        self.0.push(Duty::Complete(ending));
        let after_the_parent = self.0.len();
        let is_taken = parent.is_some_and(|parent| {
            self.cancel(&parent, failure.clone()) && parent.node().answers_for_children
        });
        if is_taken || failure.is_cancellation() {
            return;
        }
        match job.node().role {
            Role::Launch => self.0.insert(after_the_parent, Duty::Report(ending, failure)),
            // Its children have reported theirs.
            Role::Owned { .. } => {}
            Role::Async | Role::Awaited | Role::Scoped { .. } => {
                let sink = job.with_live_context(FailureSink::find_unless_handled).flatten();
                job.node().inner.lock().rare().unobserved_sink = sink;
            }
        }
    }

    /// Returns the parent, if that was waiting for this job and is to be advanced next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(&mut self, job: Ending, mut inner: Guard<'_, Inner>) -> Option<Ending> {
        let node = job.node();
        node.change(&inner, SEALED | COMPLETE, 0);
        // A parent that is not waiting yet can only come after the listeners that are there.
        let parent = node.parent.get().map(Ending);
        let may_skip_ahead = !inner.listeners.is_empty()
            && !parent.is_some_and(|parent| parent.node().has(AWAITING));
        let first = if may_skip_ahead { inner.next_due(None) } else { None };
        let is_last = inner.listeners.is_empty();
        let epilogue = inner.rare.as_mut().and_then(|rare| rare.epilogue.take());
        drop(inner);
        let is_alone = is_last && first.is_none();

        let mut parents_turn = None;
        if let Some(parent) = parent {
            let mut family = parent.node().inner.lock();
            let is_awaited =
                parent.node().has(AWAITING) && family.children.iter().next() == Some(job.0);
            // SAFETY: a job with a parent is on its list until now.
            unsafe { family.children.remove(job.0) };
            if parent.node().has(NOTIFYING) {
                family.rare().departed.push(Job::clone(&job.job()));
            }
            // With nobody to tell first, the parent goes on to its next child under this same lock.
            if is_awaited && !(is_alone && epilogue.is_none() && wait_for_a_child(parent, &family))
            {
                parent.node().change(&family, 0, AWAITING);
                parents_turn = Some(parent.node().turn.get());
            }
        }
        if is_alone && parents_turn.is_none() {
            job.release(epilogue);
            return None;
        }
        self.tell_listeners(job, first, is_last, parents_turn, epilogue)
    }

    /// Tells `first` and the listeners that are left. If the parent has a turn among them, stops there and returns it.
    #[inline(never)]
    fn tell_listeners(
        &mut self,
        job: Ending,
        first: Option<Due>,
        mut is_done: bool,
        parents_turn: Option<Turn>,
        epilogue: Option<Handler>,
    ) -> Option<Ending> {
        first.into_iter().for_each(|listener| listener.tell(&job.job()));
        while !is_done {
            let mut inner = job.node().inner.lock();
            let due = inner.next_due(parents_turn);
            is_done = inner.listeners.is_empty();
            drop(inner);
            let Some(listener) = due else { break };
            listener.tell(&job.job());
        }
        let parent = parents_turn.and(job.node().parent.get()).map(Ending);
        if parent.is_some() && (!is_done || epilogue.is_some()) {
            self.0.push(Duty::TellListeners(job, epilogue));
        } else {
            job.release(epilogue);
        }
        parent
    }
}

/// Makes `job` wait for its first child, if it has one. Kotlin adds a listener to the child. Noting
/// which turn that listener would have keeps the same order, and spares the child's lock.
#[inline(always)]
fn wait_for_a_child(job: Ending, inner: &Guard<'_, Inner>) -> bool {
    let Some(child) = inner.children.iter().next().map(Ending) else { return false };
    job.node().turn.set(Turn::next_of(child.node()));
    job.node().change(inner, AWAITING, 0);
    true
}

/// The children and waits of a job, in the order in which they came.
fn dependants(node: &Node, inner: &Inner) -> Vec<Dependant> {
    let watchers = |places: Range<u64>| {
        let watchers = inner.rare.iter().flat_map(move |rare| rare.watchers.range(places.clone()));
        watchers.map(|(&place, _)| (place, Dependant::Watcher(place)))
    };
    // The own wait uses up no place, so it comes before whatever has the same one.
    let own = node.waiter_place.load(Relaxed);
    let waits = watchers(0..own).chain([(own, Dependant::OwnWait)]).chain(watchers(own..u64::MAX));
    let (mut waits, mut all) = (waits.peekable(), Vec::new());
    for child in inner.children.iter() {
        let place = Ending(child).node().place.get();
        while waits.peek().is_some_and(|&(came, _)| came <= place) {
            all.extend(waits.next().map(|(_, wait)| wait));
        }
        all.push(Dependant::Child(child));
    }
    all.extend(waits.map(|(_, wait)| wait));
    all
}

#[inline]
fn parent_to_tell(job: &Job, locked: &Guard<'_, Inner>, exception: &Exception) -> Option<Job> {
    if exception.is_cancellation() || matches!(job.node().role, Role::Awaited | Role::Scoped { .. })
    {
        return None;
    }
    // SAFETY: rule 2. Asking first spares us dropping a handle under the lock.
    let is_supervised =
        job.node().parent.get().is_none_or(|parent| unsafe { parent.as_ref() }.is_supervisor());
    if is_supervised { None } else { job.parent_under(locked) }
}

/// Keeps an exception that came after the cause, or hands it back if it cannot change the outcome.
fn record_later(job: &Job, inner: &mut Inner, exception: Exception) -> Option<Exception> {
    let cause = job.cause()?;
    let matters =
        !exception.is_cancellation() || (exception.is::<TimedOut>() && cause.is::<TimedOut>());
    if !matters || exception == *cause {
        return Some(exception);
    }
    inner.rare().later_exceptions.push(exception);
    None
}

/// The first failure, with the other failures suppressed. If there is none, a timeout that displaced
/// the cause.
fn final_exception(cause: &Exception, later: Vec<Exception>) -> Exception {
    let mut failures =
        std::iter::once(cause).chain(&later).filter(|exception| !exception.is_cancellation());
    let Some(first) = failures.next() else { return later.first().unwrap_or(cause).clone() };
    let mut seen = std::collections::HashSet::from([first]);
    for other in failures.filter(|&other| seen.insert(other)) {
        // It is refused only if it already suppresses `first`, and so is known wherever that is.
        let _ = first.add_suppressed(other.clone());
    }
    first.clone()
}
