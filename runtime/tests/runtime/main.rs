//! The runtime as a program uses it, with a module for each situation.
#![cfg(not(corobench_loom))]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod block_on;
mod blocking_pool;
mod builders;
mod by_hand;
mod cancellable;
mod channels;
mod deep_trees;
mod deferred;
mod dump;
#[cfg(target_os = "linux")]
mod fork;
mod futures;
mod gifts;
mod jobs;
mod lossless;
mod main_loop;
#[cfg(target_os = "linux")]
mod membarrier;
mod own_dispatchers;
mod owned_scopes;
mod panics;
mod pinning;
mod pool;
mod rayon_jobs;
mod run_blocking;
mod scopes;
mod semaphores;
mod shutdown;
#[cfg(target_os = "linux")]
mod spawn_failures;
mod test_scheduler;
mod thread_exit;
mod time;
mod unhandled;
mod wakers;

/// What nearly every module needs.
mod prelude {
    pub use std::sync::{Arc, mpsc};
    pub use std::thread;

    pub use corobench_continuation::{
        Context, Continuation, Exception, Operation, Result, Scope, from_function,
    };
    pub use corobench_runtime::dispatch::{
        BlockingPool, MainLoop, Pool, SingleThread, TestScheduler, unconfined,
    };
    pub use corobench_runtime::*;

    pub use crate::support::*;
}
