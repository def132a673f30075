//! How a job has ended, and ways to end one badly.

use std::pin::Pin;
use std::sync::mpsc;
use std::task::{self, Poll, Waker};

use corobench_continuation::{Exception, Result};
use corobench_runtime::{Deferred, Job};
use corobench_testkit::PATIENCE;

/// Blocks until `job` is complete.
#[track_caller]
pub fn outcome(job: &Job) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    job.invoke_on_completion(move |failure| _ = sender.send(failure));
    receiver.recv_timeout(PATIENCE).expect("the job completes").map_or(Ok(()), Err)
}

/// Blocks until `deferred` is complete.
#[track_caller]
pub fn result<T: Send + 'static>(deferred: Deferred<T>) -> Result<T> {
    outcome(&deferred)?;
    result_now(deferred)
}

/// The result of a job that must be complete already.
#[track_caller]
pub fn result_now<T: Send + 'static>(mut deferred: Deferred<T>) -> Result<T> {
    match Pin::new(&mut deferred).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => panic!("the job is not complete"),
    }
}

pub fn fail<T>(message: &str) -> Result<T> {
    Err(Exception::message(message))
}

pub fn is_cancellation<T>(result: Result<T>) -> bool {
    result.is_err_and(|exception| exception.is_cancellation())
}

#[track_caller]
pub fn message<T>(result: Result<T>) -> String {
    result.err().expect("it fails").to_string()
}

/// Panics when it is dropped.
#[derive(thiserror::Error, Debug)]
#[error("bomb")]
pub struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("bomb");
    }
}
