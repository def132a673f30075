//! The operands of the statements.

use super::json::is_default;
use super::{Block, Layer, Name};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// The operand of `try`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Try {
    /// The guarded statements.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Block,
    /// What the catch clause takes; everything if there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub only: Option<Filter>,
    /// The catch clause, if there is one.
    #[serde(skip_serializing_if = "is_default")]
    pub catch: Option<Block>,
    /// Runs last, whatever happened.
    #[serde(skip_serializing_if = "is_default")]
    pub finally: Block,
}

/// The exceptions that a catch clause takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// Ordinary errors: not `illegal_state`, `closed` or any cancellation.
    Error,
    /// Cancellations, timeouts among them.
    Cancellation,
    /// Timeouts.
    Timeout,
}

/// The operand of `repeat`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    /// How often the body runs.
    pub times: u64,
    /// Runs in the enclosing frame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Block,
}

/// The operand of `suspend_coroutine` and `suspend_cancellable`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Callback {
    /// The safe slot that gets the continuation.
    pub slot: Name,
    /// Plain code that runs before the coroutine suspends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub block: Block,
}

/// The operand of `resume`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resume {
    /// Where the continuation is.
    pub slot: Name,
    /// The value; 0 if there is neither this nor an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<i64>,
    /// The exception to resume with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<Name>,
    /// Core: whether the resume of a raw slot goes through the interceptor.
    #[serde(default, skip_serializing_if = "is_default")]
    pub intercepted: bool,
}

/// The operand of `context`. The structured layer has only `get`, and requires it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// Elements to add, from left to right.
    #[serde(skip_serializing_if = "is_default")]
    pub plus: Vec<Element>,
    /// Keys to remove after that.
    #[serde(skip_serializing_if = "is_default")]
    pub minus: Vec<Key>,
    /// The one key to show; all of them if there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub get: Option<Key>,
}

/// An element of a context in the core layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    /// A number under the key `x`.
    X(i64),
    /// A number under the key `y`.
    Y(i64),
    /// A number under the key `z`.
    Z(i64),
    /// The interceptor that continues a coroutine in place.
    Inline,
    /// The interceptor that appends a resume to the run's queue.
    Queue,
}

impl Element {
    /// The key that it is stored under.
    pub(crate) fn key(self) -> Key {
        match self {
            Element::X(_) => Key::X,
            Element::Y(_) => Key::Y,
            Element::Z(_) => Key::Z,
            Element::Inline | Element::Queue => Key::Interceptor,
        }
    }
}

/// As in a trace: `x=1`, `interceptor=queue`.
impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Element::X(n) | Element::Y(n) | Element::Z(n) => write!(f, "{}={n}", self.key()),
            Element::Inline => f.write_str("interceptor=inline"),
            Element::Queue => f.write_str("interceptor=queue"),
        }
    }
}

/// A key of a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    /// Core: the key of [`Element::X`].
    X,
    /// Core: the key of [`Element::Y`].
    Y,
    /// Core: the key of [`Element::Z`].
    Z,
    /// Core: the key of both interceptors.
    Interceptor,
    /// Structured: the `CoroutineName`.
    Name,
    /// Structured: the `CoroutineDispatcher`.
    Dispatcher,
    /// Structured: the `CoroutineExceptionHandler`.
    Handler,
}

impl Key {
    /// The layer whose contexts have it.
    pub(crate) fn layer(self) -> Layer {
        match self {
            Key::X | Key::Y | Key::Z | Key::Interceptor => Layer::Core,
            Key::Name | Key::Dispatcher | Key::Handler => Layer::Structured,
        }
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The operand of `create` and `start_or_return`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coroutine {
    /// Its name in the trace and, for `create`, its slot.
    #[serde(rename = "as")]
    pub id: Name,
    /// How its body is written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
    /// The body's initial `acc`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub receiver: Option<i64>,
    /// The context of its completion.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: Vec<Element>,
    /// Whether `intercept` and `release` are traced.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lifecycle: bool,
    /// For `create`: whether it is `createCoroutine`, with a safe slot.
    #[serde(default, skip_serializing_if = "is_default")]
    pub safe: bool,
    /// What it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Block,
}

/// How the body of a core coroutine is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// A suspend lambda.
    #[default]
    Lambda,
    /// A reference to a suspending function.
    Reference,
    /// A hand-written function of a continuation: plain code, and perhaps a last `suspend` as a tail call.
    Cps,
}

/// What the raw suspend-or-return intrinsic does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suspend {
    /// Suspends, and leaves the continuation in this raw slot.
    Park(Name),
    /// Returns at once.
    Return(i64),
    /// Throws at once.
    Throw(Name),
}

/// The operand of `launch` and `async`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Builder {
    /// The name that the job is bound to when the builder returns.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub id: Option<Name>,
    /// [`Name::GLOBAL`] or a declared scope; the current scope if there is none.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub scope: Option<Name>,
    /// When the body starts.
    #[serde(skip_serializing_if = "is_default")]
    pub start: StartMode,
    /// Replaces the inherited dispatcher.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Option<Dispatcher>,
    /// Replaces the inherited `CoroutineName`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Name>,
    /// Replaces the inherited `CoroutineExceptionHandler`.
    #[serde(skip_serializing_if = "is_default")]
    pub handler: Option<Name>,
    /// What it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Block,
}

/// Kotlin's `CoroutineStart`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartMode {
    /// Posted now; never entered if it is cancelled first.
    #[default]
    Default,
    /// Posted at the first `start`, `join` or `await`.
    Lazy,
    /// Posted now, and entered even if it is cancelled first.
    Atomic,
    /// Entered now, on the caller's stack.
    Undispatched,
}

/// A dispatcher of the structured layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dispatcher {
    /// Appends to the run's queue.
    A,
    /// Appends to the same queue, under another mark.
    B,
    /// Runs in place if the current task is of `a`, and is otherwise `a`.
    Immediate,
    /// Always runs in place.
    Unconfined,
}

impl Display for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The operand of `with_context`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WithContext {
    /// Replaces the inherited dispatcher.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Option<Dispatcher>,
    /// Replaces the inherited `CoroutineName`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Name>,
    /// Replaces the inherited `CoroutineExceptionHandler`.
    #[serde(skip_serializing_if = "is_default")]
    pub handler: Option<Name>,
    /// Whether `NonCancellable` is added.
    #[serde(skip_serializing_if = "is_default")]
    pub non_cancellable: bool,
    /// What it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Block,
}

/// The operand of `with_timeout`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WithTimeout {
    /// The time allowed.
    pub ms: u64,
    /// Whether it is `withTimeoutOrNull`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub or_null: bool,
    /// What it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Block,
}

/// The operand of `send`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SendValue {
    /// A declared channel.
    pub channel: Name,
    /// What is sent; `acc` if there is none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<i64>,
}

/// The operand of `close`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Close {
    /// A declared channel.
    pub channel: Name,
    /// The exception that later calls throw.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<Name>,
}
