//! The messages between a run and a worker, which is a copy of the same program.
//!
//! The [`Request`] is in an environment variable. A worker in [`Mode::Sample`] responds with
//! [`Response::Ready`], then with a [`Response::Slice`] for each line on its standard input, until
//! it is killed. In any mode, [`Response::Finished`] is a worker's last message.

use std::process::{self, Command};
use std::time::Duration;
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::checksum::Checksum;
use crate::outcome::{Failure, MeasureResult, ProcessResult};
use crate::workload::{Configuration, Method};

const REQUEST_VARIABLE: &str = "COROBENCH_MEASURE";

/// What a worker is to measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub contender: String,
    pub variant_index: usize,
    pub configuration: Configuration,
    pub method: Method,
    pub operation_count: f64,
    pub thread_count: u64,
    pub mode: Mode,
    pub memory_limit: u64,
    /// The CPU to which the worker pins itself.
    pub cpu: Option<usize>,
}

/// Times and counts come from different processes, so that neither disturbs the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mode {
    /// Times at most `slice_count` slices of about `slice_time` each.
    Sample { slice_time: Duration, slice_count: usize },
    /// Counts allocator calls, page faults and memory.
    Count,
    /// Reads the contender's own counters.
    CountPools,
    /// Runs criterion with the process's arguments and criterion's own output.
    Criterion { workload_name: String, expected: Checksum },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Response {
    /// The set-up and the warm-up are complete.
    Ready,
    /// One sample, with the checksum of all iterations so far.
    Slice(ProcessResult),
    Finished(MeasureResult),
}

impl Request {
    pub fn attach_to(&self, command: &mut Command) {
        command.env(REQUEST_VARIABLE, serde_json::to_string(self).expect("it is plain data"));
    }

    /// The request of this process, if it is a worker.
    pub fn from_env() -> Option<Self> {
        let json = env::var(REQUEST_VARIABLE).ok()?;
        Some(serde_json::from_str(&json).expect("the parent is the same program"))
    }
}

impl Response {
    pub fn parse(message: &str) -> Result<Self, Failure> {
        serde_json::from_str(message)
            .map_err(|error| Failure::Failed(format!("invalid response from the worker: {error}")))
    }

    /// In a worker, sends this response. Exits if the parent has.
    pub fn send(&self) {
        let json = serde_json::to_string(self).expect("it is plain data");
        if corobench_supervisor::send_to_parent(&json).is_err() {
            process::exit(1);
        }
    }
}

/// In a worker, blocks until the parent grants a time slice. Exits if the parent has.
pub(crate) fn wait_for_slice() {
    if !matches!(io::stdin().read_line(&mut String::new()), Ok(1..)) {
        process::exit(1);
    }
}
