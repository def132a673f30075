//! What the shared tests need of a backend.

use std::pin::Pin;
use std::task::Poll;

use corobench_continuation::adapter::{self, Resumable, Started, Ticket};
use corobench_continuation::{Body, Result, Scope, call};

use crate::{Act, Script};

/// Runs a [`Script`] in a backend's own style.
pub trait Backend: 'static {
    /// Whether a [`body`](Self::body) is pinned at its first resume.
    const PINS_AT_START: bool = false;

    /// The body from the backend's ordinary constructor.
    fn body(script: Script) -> impl Body<Output = u32> + Send;

    /// The body from its `local` constructor.
    fn local(script: Script) -> impl Body<Output = u32>;
}

/// A backend on the safe [`adapter`]. It is also the *other* backend, when a test mixes two.
pub struct Adapted {
    script: Script,
    ticket: Option<Ticket<u32>>,
}

impl Backend for Adapted {
    fn body(script: Script) -> impl Body<Output = u32> + Send {
        adapter::movable(Self { script, ticket: None })
    }

    fn local(script: Script) -> impl Body<Output = u32> {
        adapter::local(Self { script, ticket: None })
    }
}

impl Resumable for Adapted {
    type Output = u32;

    fn resume(mut self: Pin<&mut Self>) -> Poll<Result<u32>> {
        if let Some(ticket) = self.ticket.take() {
            self.script.accept(ticket.redeem())?;
        }
        while let Some(act) = self.script.next_act() {
            let started = match act {
                Act::Suspend(operation) => adapter::begin(operation),
                Act::Call(callee) => adapter::begin(call(Self::body(callee))),
                Act::Within(scope, callee) => adapter::begin(scope.around(Self::body(callee))),
            };
            match started {
                Started::Ready(result) => self.script.accept(result)?,
                Started::Waiting(ticket) => {
                    self.ticket = Some(ticket);
                    return Poll::Pending;
                }
            }
        }
        Poll::Ready(Ok(self.script.sum()))
    }
}
