//! Other Rust libraries, each in a file that says which workloads it can express and how.

mod async_task;
mod bare_async;
mod compio;
mod corosensei;
mod corosensei_pooled;
mod executor;
mod genawaiter;
mod generator;
mod may;
mod os_thread;
mod plain;
mod smol;
mod tokio;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use corobench_harness::{AnyWorkload, Contender, Counter, Implementations, is_counting};
use corobench_reports::{self as reports, Design, Metric, Role};

use crate::styles::Fault;
use crate::workloads::Shape;

static STACK_COUNT: AtomicU64 = AtomicU64::new(0);

pub(crate) fn list_contenders() -> Vec<Contender> {
    vec![
        plain::create_contender(),
        corosensei::create_contender(),
        corosensei::create_reused_contender(),
        corosensei_pooled::create_contender().with_optional_cases(is_shape_outside_calls_sweep),
        generator::create_contender(),
        genawaiter::create_contender(),
        bare_async::create_contender().with_optional_cases(is_shape_outside_calls_sweep),
        os_thread::create_contender(),
        tokio::create_contender(),
        smol::create_contender(),
        may::create_contender(),
        async_task::create_contender(),
        compio::create_contender(),
    ]
}

/// Of `shape`, the default run has time only for the sweep of calls on the bare mechanism of each
/// design.
fn is_shape_outside_calls_sweep(workload: &AnyWorkload) -> bool {
    workload.downcast_ref::<Shape>().is_some_and(|shape| !shape.is_in_calls_sweep())
}

/// A peer whose version is that of the crate `package`, and whose `shape` cases are optional. If it
/// is stackful, it must call [`count_stack`].
fn create_peer(
    name: &str,
    design: Design,
    package: &str,
    description: &str,
    implementations: Implementations,
) -> Contender {
    let mut locked = env!("BUILD_PACKAGES").split(' ').filter_map(|entry| entry.split_once('='));
    let version = locked.rfind(|(name, _)| *name == package).map_or("", |(_, version)| version);
    let info = reports::Contender {
        name: name.to_owned(),
        design,
        role: Role::Peer,
        language: "Rust".to_owned(),
        version: version.to_owned(),
        description: description.to_owned(),
    };
    Contender::native(info, implementations)
        .with_optional_cases(|workload| workload.downcast_ref::<Shape>().is_some())
        .with_counter(Counter { metric: Metric::STACKS, read: || STACK_COUNT.load(Relaxed) })
}

/// Counts a stack that a coroutine takes. In a timed process this is a branch that is never taken.
#[inline(always)]
fn count_stack() {
    if is_counting() {
        std::hint::cold_path();
        STACK_COUNT.fetch_add(1, Relaxed);
    }
}

/// The peers' error: one shared word, like the backends' `Exception`.
type Thrown = Arc<io::Error>;

impl Fault for Thrown {
    fn make() -> Self {
        Arc::new(io::ErrorKind::TimedOut.into())
    }
}

/// The result of a body that has ended.
#[inline]
fn uncaught<E>(result: Result<u64, E>) -> u64 {
    result.unwrap_or_else(|_| panic!("an error escaped the workload"))
}

#[cfg(test)]
mod tests {
    use corobench_harness::{Scale, Selection};
    use corobench_reports::Group;

    use super::*;
    use crate::workloads::{Pipeline, list_all};

    #[test]
    fn each_workload_has_its_peers_by_default() {
        let peers = list_contenders();
        for workload in &list_all(Scale::Default) {
            let expected: &[&str] = match workload.description().group {
                _ if is_shape_outside_calls_sweep(workload) => &[],
                _ if workload.downcast_ref::<Pipeline>().is_some() => &[],
                Group::Shape | Group::Programs => &["corosensei-pooled", "bare-async"],
                Group::Tasks if executor::is_single_threaded(workload) => {
                    &["tokio", "smol", "may", "async-task", "compio"]
                }
                Group::Tasks => &["tokio", "smol", "may"],
                _ => continue,
            };
            let selected =
                peers.iter().filter(|peer| Selection::default().includes(workload, peer));
            let names: Vec<_> =
                selected.map(Contender::name).filter(|&name| name != "plain").collect();
            assert_eq!(names, expected, "{workload:?}");
        }
    }
}
