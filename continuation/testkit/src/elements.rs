//! Context elements, an interceptor and a scope that record what is done to them.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use corobench_continuation::home::LostCoroutine;
use corobench_continuation::{
    Begin, Context, CoroutineId, Current, Element, Exception, Interception, Interceptor, Mapped,
    Operation, Result, ResumeKind, Runnable, Scope, inspect, lock,
};

use crate::{AnyOperation, BoxedWait, Log, elsewhere};

/// An element that tells contexts apart.
#[derive(Debug, PartialEq)]
pub struct Name(pub &'static str);

impl Element for Name {}

impl Name {
    /// The name in `context`, or `nameless`.
    pub fn of(context: &Context) -> &'static str {
        context.get::<Name>().map_or("nameless", |name| name.0)
    }
}

/// An element that only keeps a value alive.
#[derive(Debug)]
pub struct Holds<T>(pub T);

impl<T: Debug + Send + Sync + 'static> Element for Holds<T> {}

/// In a context, a log records `lost` if the coroutine's home exits.
impl Element for Log {
    fn coroutine_lost(&self, _: &LostCoroutine) {
        self.push("lost");
    }
}

/// An interceptor that queues its resumes, and owns the thread that made it. It records `intercept`,
/// `queue` and `release`.
pub struct Queue {
    log: Log,
    owner: ThreadId,
    tasks: Mutex<VecDeque<Runnable>>,
}

impl Queue {
    /// An empty queue.
    pub fn new(log: &Log) -> Arc<Self> {
        Arc::new(Self { log: log.clone(), owner: thread::current().id(), tasks: Mutex::default() })
    }

    /// The interception of a queue that does not own this thread.
    pub fn foreign(log: &Log) -> Interception {
        elsewhere(|| Self::new(log)).interception()
    }

    /// The queue as a context element.
    pub fn interception(self: &Arc<Self>) -> Interception {
        self.clone().into()
    }

    /// The oldest resume.
    #[track_caller]
    pub fn pop(&self) -> Runnable {
        lock(&self.tasks).pop_front().expect("the queue is empty")
    }
}

impl Interceptor for Queue {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        assert_eq!(kind, ResumeKind::Plain);
        self.log.push("queue");
        lock(&self.tasks).push_back(runnable);
        None
    }

    fn intercept(&self, _: CoroutineId, _: &Context) {
        self.log.push("intercept");
    }

    fn release(&self, _: CoroutineId, _: &Context) {
        self.log.push("release");
    }

    fn owns_current_thread(&self) -> bool {
        thread::current().id() == self.owner
    }
}

/// A scope that adds to the context. It records `exit to NAME`, with the outer context's [`Name`] and
/// any failure, and then `conclude`.
pub struct Enclosure {
    log: Log,
    addition: Result<Context>,
    exit: Option<AnyOperation>,
}

impl Enclosure {
    /// The scope that adds `addition`, and exits at once.
    pub fn new(log: &Log, addition: impl Into<Context>) -> Self {
        let scope = Self { log: log.clone(), addition: Ok(addition.into()), exit: None };
        scope.exiting(inspect(|_| Ok(0)))
    }

    /// The scope that cannot be entered.
    pub fn refusing(log: &Log, exception: Exception) -> Self {
        Self { log: log.clone(), addition: Err(exception), exit: None }
    }

    /// Makes the exit wait for `operation`.
    pub fn exiting(self, operation: impl Operation<Output = u32> + Send + 'static) -> Self {
        Self { exit: Some(AnyOperation::new(operation)), ..self }
    }
}

impl Scope for Enclosure {
    type Output<T> = T;
    type Wait = Mapped<BoxedWait<u32>, fn(Result<u32>) -> Result<()>, u32>;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        Ok(current.context().plus(self.addition.clone()?))
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Self::Wait> {
        let failure = failure.map_or(String::new(), |failure| format!(" with {failure}"));
        self.log.push(format!("exit to {}{failure}", Name::of(current.context())));
        let exit = self.exit.take().expect("a scope exits once, and only if it was entered");
        exit.begin(current).map_result(|result| result.map(drop))
    }

    fn conclude<T>(self, result: Result<T>) -> Result<T> {
        self.log.push("conclude");
        result
    }
}
