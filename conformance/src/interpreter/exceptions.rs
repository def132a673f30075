//! The format's exceptions, as real ones.

use super::run::Run;
use crate::scenario::{Filter, Name, Resume};
use corobench_continuation::errors::{AlreadyResumed, Panicked};
use corobench_continuation::{Exception, Result};
use corobench_runtime::{ChannelClosed, TimedOut};
use std::fmt::{self, Display};
use std::sync::Arc;

/// An ordinary error. It holds its run only so that leaking it shows.
#[derive(Debug, thiserror::Error)]
#[error("{name}")]
struct Named {
    name: Name,
    _run: Arc<Run>,
}

impl Run {
    pub(super) fn exception(self: &Arc<Run>, name: &Name) -> Exception {
        if *name == Name::CANCELLATION {
            Exception::cancellation()
        } else {
            Named { name: name.clone(), _run: self.clone() }.into()
        }
    }

    /// What a `resume` statement delivers.
    pub(super) fn outcome_of(self: &Arc<Run>, resume: &Resume) -> Result<i64> {
        resume
            .error
            .as_ref()
            .map_or(Ok(resume.value.unwrap_or(0)), |name| Err(self.exception(name)))
    }
}

/// A panic that a completion passes on is an error like any other.
fn is_error(exception: &Exception) -> bool {
    exception.is::<Named>() || exception.is::<Panicked>()
}

pub(super) fn matches(filter: Filter, exception: &Exception) -> bool {
    match filter {
        Filter::Error => is_error(exception),
        Filter::Cancellation => exception.is_cancellation(),
        Filter::Timeout => exception.is::<TimedOut>(),
    }
}

/// An exception as a trace prints it.
pub(super) struct Described<'a>(pub &'a Exception);

impl Display for Described<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            exception if let Some(Named { name, .. }) = exception.downcast_ref() => {
                write!(f, "error({name})")?
            }
            exception if let Some(Panicked { message }) = exception.downcast_ref() => {
                write!(f, "error({})", message.escape_debug())?
            }
            exception if exception.is::<TimedOut>() => f.write_str("timeout")?,
            exception if exception.is::<ChannelClosed>() => f.write_str("closed")?,
            exception if exception.is_cancellation() => f.write_str("cancellation")?,
            exception if exception.is::<AlreadyResumed>() => f.write_str("illegal_state")?,
            exception => write!(f, "unexpected({:?})", exception.to_string())?,
        }
        let suppressed = self.0.suppressed();
        for (index, inner) in suppressed.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { '[' } else { ',' }, Described(inner))?;
        }
        f.write_str(if suppressed.is_empty() { "" } else { "]" })
    }
}
