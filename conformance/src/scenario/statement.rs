//! The statements of both layers.

use super::json::object;
use super::{
    Block, Builder, Callback, Close, Coroutine, Layer, Name, Query, Repeat, Resume, SendValue,
    Suspend, Try, WithContext, WithTimeout,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One step of a scenario. Each frame has one variable, `acc`, to which a statement adds the value that it yields.
///
/// Large operands are shared, which keeps a statement small and lets a coroutine own the one that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Statement {
    /// Traces the label and `acc`.
    Log(Name),
    /// `acc += n`, wrapping.
    Add(i64),
    /// Throws a new exception: a cancellation for [`Name::CANCELLATION`], and otherwise an error.
    Throw(Name),
    /// Throws the exception of the innermost `catch` list.
    Rethrow,
    /// `try`, `catch` and `finally`.
    #[serde(deserialize_with = "object")]
    Try(Arc<Try>),
    /// A counted loop.
    #[serde(deserialize_with = "object")]
    Repeat(Repeat),
    /// Calls a suspending function with this body.
    Call(Block),
    /// `suspendCoroutine`.
    #[serde(deserialize_with = "object")]
    SuspendCoroutine(Callback),
    /// Resumes the continuation in a slot.
    #[serde(deserialize_with = "object")]
    Resume(Arc<Resume>),
    /// Traces the coroutine's context, or a part of it.
    #[serde(deserialize_with = "object")]
    Context(Arc<Query>),
    /// Core: `createCoroutineUnintercepted`, or `createCoroutine`.
    #[serde(deserialize_with = "object")]
    Create(Arc<Coroutine>),
    /// Core: `startCoroutineUninterceptedOrReturn`.
    #[serde(deserialize_with = "object")]
    StartOrReturn(Arc<Coroutine>),
    /// Core: `suspendCoroutineUninterceptedOrReturn`.
    Suspend(Suspend),
    /// Core: runs the interceptor queue until it is empty.
    Drain,
    /// `launch`.
    #[serde(deserialize_with = "object")]
    Launch(Arc<Builder>),
    /// `async`.
    #[serde(deserialize_with = "object")]
    Async(Arc<Builder>),
    /// `job.join()`.
    Join(Name),
    /// `job.await()`.
    Await(Name),
    /// `job.start()`.
    Start(Name),
    /// `job.cancel()`.
    Cancel(Name),
    /// Traces the state of a job.
    Probe(Name),
    /// `job.invokeOnCompletion {}`.
    OnCompletion(Name),
    /// `yield()`.
    Yield,
    /// `delay(ms)`.
    Delay(u64),
    /// `ensureActive()`.
    EnsureActive,
    /// `coroutineScope {}`.
    CoroutineScope(Block),
    /// `supervisorScope {}`.
    SupervisorScope(Block),
    /// `withContext(context) {}`.
    #[serde(deserialize_with = "object")]
    WithContext(Arc<WithContext>),
    /// `withTimeout(ms) {}` or `withTimeoutOrNull(ms) {}`.
    #[serde(deserialize_with = "object")]
    WithTimeout(WithTimeout),
    /// `suspendCancellableCoroutine`.
    #[serde(deserialize_with = "object")]
    SuspendCancellable(Callback),
    /// `channel.send(value)`.
    #[serde(deserialize_with = "object")]
    Send(SendValue),
    /// `channel.receive()`.
    Receive(Name),
    /// `channel.close(error)`.
    #[serde(deserialize_with = "object")]
    Close(Close),
}

impl Statement {
    /// Its tag in JSON.
    pub fn keyword(&self) -> &'static str {
        self.into()
    }

    /// The one layer that has it, or `None` if both do.
    pub(crate) fn layer(&self) -> Option<Layer> {
        use Statement::*;
        match self {
            Log(_) | Add(_) | Throw(_) | Rethrow | Try(_) | Repeat(_) | Call(_) => None,
            SuspendCoroutine(_) | Resume(_) | Context(_) => None,
            Create(_) | StartOrReturn(_) | Suspend(_) | Drain => Some(Layer::Core),
            _ => Some(Layer::Structured),
        }
    }

    /// Whether it is a call of a suspending function, which plain code cannot make.
    pub(crate) fn suspends(&self) -> bool {
        use Statement::*;
        match self {
            Log(_) | Add(_) | Throw(_) | Rethrow | Try(_) | Repeat(_) | Resume(_) => false,
            Create(_) | StartOrReturn(_) | Drain => false,
            Launch(_) | Async(_) | Start(_) | Cancel(_) | Probe(_) | OnCompletion(_)
            | EnsureActive | Close(_) => false,
            Call(_) | SuspendCoroutine(_) | Context(_) | Suspend(_) => true,
            Join(_)
            | Await(_)
            | Yield
            | Delay(_)
            | SuspendCancellable(_)
            | Send(_)
            | Receive(_) => true,
            CoroutineScope(_) | SupervisorScope(_) | WithContext(_) | WithTimeout(_) => true,
        }
    }

    /// The lists directly inside it, in the order of the source.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        use Statement::*;
        let only = |block| [Some(block), None, None];
        let blocks = match self {
            Try(attempt) => [Some(&attempt.body), attempt.catch.as_ref(), Some(&attempt.finally)],
            Repeat(repeat) => only(&repeat.body),
            Call(body) | CoroutineScope(body) | SupervisorScope(body) => only(body),
            SuspendCoroutine(callback) | SuspendCancellable(callback) => only(&callback.block),
            Create(coroutine) | StartOrReturn(coroutine) => only(&coroutine.body),
            Launch(builder) | Async(builder) => only(&builder.body),
            WithContext(scope) => only(&scope.body),
            WithTimeout(scope) => only(&scope.body),
            _ => [None; 3],
        };
        blocks.into_iter().flatten()
    }

    /// The same lists as [`blocks`](Self::blocks), to change them.
    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Block> {
        use Statement::*;
        match self {
            Try(attempt) => {
                let attempt = Arc::make_mut(attempt);
                [&mut attempt.body]
                    .into_iter()
                    .chain(&mut attempt.catch)
                    .chain([&mut attempt.finally])
                    .collect()
            }
            Repeat(repeat) => vec![&mut repeat.body],
            Call(body) | CoroutineScope(body) | SupervisorScope(body) => vec![body],
            SuspendCoroutine(callback) | SuspendCancellable(callback) => vec![&mut callback.block],
            Create(coroutine) | StartOrReturn(coroutine) => {
                vec![&mut Arc::make_mut(coroutine).body]
            }
            Launch(builder) | Async(builder) => vec![&mut Arc::make_mut(builder).body],
            WithContext(scope) => vec![&mut Arc::make_mut(scope).body],
            WithTimeout(scope) => vec![&mut scope.body],
            _ => Vec::new(),
        }
    }
}
