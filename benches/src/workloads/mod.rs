//! The workloads: one file each, holding its definition, its driver and its form in each style.
//! A workload that varies another takes the bodies from that one's file.

use std::time::Duration;

use corobench_conformance::style;
use corobench_harness::{AnyWorkload, Checksum, Implementations, Scale, Workload, record_work};
use corobench_reports::Group;

use crate::styles::{Backend, BackendForms, Direct, Forms, Futures, Style};

/// Operations in one iteration of a workload whose operation takes only nanoseconds.
const BATCH: u64 = 1000;

/// What nearly every workload's file needs.
mod prelude {
    pub(super) use std::hint::black_box;

    pub(super) use corobench_conformance::style;
    pub(super) use corobench_continuation::Result;
    pub(super) use corobench_harness::{
        Bencher, Checksum, LiveSet, MeasureResult, Method, ProcessResult, ResourceUsage, Scale,
        Stopwatch, Workload, record_work,
    };
    pub(super) use corobench_reports::{Group, Metric};
    pub(super) use serde::{Deserialize, Serialize};

    pub(super) use super::{BATCH, get_warm_up_time, record_value};
    pub(super) use crate::styles::*;
}

/// The warm-up of each slice among `live_count` coroutines. About 10,000 stacks fit only in the
/// last-level cache, and take many laps to return to it after the other workers' slices.
fn get_warm_up_time(live_count: u64) -> Duration {
    Duration::from_millis(if (2000..50_000).contains(&live_count) { 15 } else { 0 })
}

/// The checksum of one `value` that a task produced. It counts towards this thread's share.
#[inline(always)]
pub(crate) fn record_value(value: u64) -> Checksum {
    record_work();
    Checksum::of(value)
}

/// Declares the workloads' modules, and the functions that list their instances and forms.
macro_rules! workloads {
    (
        manual: [$($manual_module:ident::$manual:ident,)*],
        scheduled: [$($scheduled_module:ident::$scheduled:ident,)*],
    ) => {
        $(pub(crate) mod $manual_module; pub use $manual_module::$manual;)*
        $(pub(crate) mod $scheduled_module; pub use $scheduled_module::$scheduled;)*

        /// Every workload of a run at `scale`, in the order of display.
        pub(crate) fn list_all(scale: Scale) -> Vec<AnyWorkload> {
            [
                $(AnyWorkload::list_instances::<$manual>(scale),)*
                $(AnyWorkload::list_instances::<$scheduled>(scale),)*
            ]
            .concat()
        }

        /// The manually resumed workloads in direct style.
        pub(crate) fn implement_direct<D: Direct>() -> Implementations {
            let mut all = create_filtered::<D>();
            // The condition is constant, so that no form is compiled that never runs.
            $(if const { is_applicable::<D>($manual::GROUP) } {
                all = all.with($manual::direct::<D>);
            })*
            all
        }

        /// The manually resumed workloads as futures.
        pub(crate) fn implement_futures<F: Futures>() -> Implementations {
            let mut all = create_filtered::<F>();
            $(if const { is_applicable::<F>($manual::GROUP) } {
                all = all.with($manual::futures::<F>);
            })*
            all
        }

        pub(crate) fn implement_direct_backend<B: style::Direct>() -> Implementations {
            implement_direct::<Backend<B>>()$(.with($scheduled::direct::<B>))*
        }

        pub(crate) fn implement_steps_backend<B: style::Steps>() -> Implementations {
            Implementations::default()$(.with($manual::steps::<B>))*$(.with($scheduled::steps::<B>))*
        }

        pub(crate) fn implement_futures_backend<B: style::Futures>() -> Implementations {
            implement_futures::<Backend<B>>()$(.with($scheduled::futures::<B>))*
        }
    };
}

/// No implementation yet, and a filter for the instances that `S` runs.
fn create_filtered<S: Style>() -> Implementations {
    Implementations::default()
        .filter_instances(|shape: &Shape| S::IS_BACKEND || shape.runs_on_peers())
}

/// Every peer runs the primitive costs and the sweeps.
const fn is_applicable<S: Style>(group: Group) -> bool {
    S::RUNS_PROGRAMS || matches!(group, Group::Core | Group::Memory | Group::Shape)
}

workloads! {
    manual: [
        switch::Switch,
        create::Create,
        create_cold::CreateCold,
        call::Call,
        depth::Depth,
        descend::Descend,
        throw::Throw,
        drop::DropSuspended,
        login::Login,
        ring::Ring,
        parked::Parked,
        countdown::Countdown,
        iterator::FlatIterator,
        generator::TreeGenerator,
        product_early::ProductEarly,
        parsing_dollars::ParsingDollars,
        resume_nontail::ResumeNontail,
        handler_sieve::HandlerSieve,
        fibonacci_recursive::FibonacciRecursive,
        hanoi::Hanoi,
        write_fully::WriteFully,
        binary_search::BinarySearch,
        c10m::C10m,
        sieve::Sieve,
        shape::Shape,
    ],
    scheduled: [
        intercept::Intercept,
        spawn_join::SpawnJoin,
        yield_now::Yield,
        ping_pong::PingPong,
        skynet::Skynet,
        cancel_tree::CancelTree,
        compute::Compute,
        wake_latency::WakeLatency,
        pipeline::Pipeline,
    ],
}
