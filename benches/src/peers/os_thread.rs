//! `os-thread`: a thread for each coroutine, handing control over through two channels.

use std::marker::PhantomData;
use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use corobench_harness::{Bencher, Contender, Failure, MeasureResult};
use corobench_reports::Design;
use corobench_reports::names::Parameter;

use super::{Thrown, count_stack, create_peer, uncaught};
use crate::styles::{Coroutine, Direct, Event, Forms, Resume, Returned, Style, Unstarted};
use crate::workloads::{Parked, Ring, Shape, implement_direct};

/// The true ceiling is not sought: threads come from a table that the whole machine shares, and
/// tens of thousands take minutes to measure.
const MOST_THREADS: u64 = 2000;

pub(super) fn create_contender() -> Contender {
    let forms = implement_direct::<OsThread<!>>()
        .with(|ring: Ring, bencher| run_unless_too_many(ring, ring.live, bencher))
        .with(|shape: Shape, bencher| {
            run_unless_too_many(shape, shape.get(Parameter::Live), bencher)
        })
        .with(parked);
    create_peer("os-thread", Design::Stackful, "", "a standard thread for each coroutine", forms)
}

fn run_unless_too_many(workload: impl Forms, live_count: u64, bencher: &Bencher) -> MeasureResult {
    if live_count > MOST_THREADS {
        return Err(Failure::Skipped(capped()));
    }
    workload.direct::<OsThread<!>>(bencher)
}

fn capped() -> String {
    format!("held to {MOST_THREADS} threads, to spare the machine and the run's time")
}

fn parked(workload: Parked, bencher: &Bencher) -> MeasureResult {
    let live = workload.live.min(MOST_THREADS);
    let mut result = Parked { live }.direct::<OsThread<!>>(bencher)?;
    if live < workload.live && !result.limit_reached {
        (result.limit_reached, result.note) = (true, capped());
    }
    let separator = if result.note.is_empty() { "" } else { "; " };
    result.note += &format!("{separator}a thread's stack in the kernel is not counted");
    Ok(result)
}

struct OsThread<E>(PhantomData<E>);

/// The thread's ends of the channels.
struct Inside<E> {
    replies: Receiver<Result<u64, E>>,
    events: SyncSender<Event>,
}

struct Handle<E> {
    /// Closing it makes the thread unwind.
    replies: Option<SyncSender<Result<u64, E>>>,
    events: Receiver<Event>,
    /// Taken by the first resume.
    body: Option<Box<dyn FnOnce() + Send>>,
    thread: Option<JoinHandle<()>>,
}

impl<E: Send + 'static> Style for OsThread<E> {
    type Error = E;
}

impl<E: Send + 'static> Direct for OsThread<E> {
    type Co<'a> = Inside<E>;
    type Fallible = OsThread<Thrown>;

    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        count_stack();
        let ((reply, replies), (event, events)) = (sync_channel(1), sync_channel(1));
        let mut inside = Inside { replies, events: event };
        let body = move || {
            let value = uncaught(body(&mut inside));
            _ = inside.events.send(Event::Returned(value));
        };
        Unstarted(Handle { replies: Some(reply), events, body: Some(Box::new(body)), thread: None })
    }

    fn ask(co: &mut Self::Co<'_>, value: u64) -> Returned<Self> {
        _ = co.events.send(Event::Asked(value));
        co.replies.recv().unwrap_or_else(|closed| resume_unwind(Box::new(closed)))
    }
}

impl<E: 'static> Resume for Handle<E> {
    type Error = E;

    fn resume_with(&mut self, reply: Result<u64, E>) -> Event {
        match self.body.take() {
            Some(body) => self.thread = Some(thread::spawn(body)),
            None => _ = self.replies.as_ref().map(|replies| replies.send(reply)),
        }
        self.events.recv().expect("the thread is alive")
    }
}

impl<E> Drop for Handle<E> {
    fn drop(&mut self) {
        self.replies = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
