//! `may`: stackful tasks in the manner of Go. Its channels have no bound.
#![allow(unsafe_code)]

use std::time::Duration;

use corobench_harness::{
    Bencher, Checksum, Contender, Failure, Implementations, MeasureResult, Stopwatch,
    read_mapping_limit, record_work,
};
use corobench_reports::Design;
use may::coroutine::{self, Builder, JoinHandle, yield_now};
use may::sync::spsc::channel;

use super::{count_stack, create_peer};
use crate::workloads::cancel_tree::Waiter;
use crate::workloads::skynet::Span;
use crate::workloads::{
    CancelTree, Compute, PingPong, Skynet, SpawnJoin, WakeLatency, Yield, record_value,
};

pub(super) fn create_contender() -> Contender {
    let description = "a stackful runtime, with its stack pool sized to the workload";
    // These two need their tasks distributed over the workers.
    let with_spawn = implement_common::<false>().with(compute).with(wake_latency);
    // With `spawn`, every task of these two holds a stack at once: that is several times slower on
    // `spawn_join`, and runs out of mappings on `skynet`.
    let with_spawn_local = implement_common::<true>().with(spawn_join).with(skynet);
    create_peer("may", Design::Stackful, "may", description, with_spawn)
        .with_variant("spawn_local", with_spawn_local)
}

fn implement_common<const LOCAL: bool>() -> Implementations {
    Implementations::default()
        .with(yields::<LOCAL>)
        .with(ping_pong::<LOCAL>)
        .with(cancel_tree::<LOCAL>)
}

/// Sizes the pool for `tasks` at once. With its default, larger workloads would time `mmap`.
fn configure(threads: usize, tasks: u64) -> Result<(), Failure> {
    if let Some(limit) = read_mapping_limit().filter(|&limit| 2 * tasks > limit) {
        let reason = format!(
            "needs up to {tasks} stacks of two mappings each, and vm.max_map_count is {limit}"
        );
        return Err(Failure::Skipped(reason));
    }
    may::config().set_workers(threads).set_pool_capacity(tasks as usize + 8);
    Ok(())
}

/// Queues `task` for any worker or, with `LOCAL`, runs it on this thread until it first suspends.
fn spawn<const LOCAL: bool, T: Send + 'static>(
    task: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    count_stack();
    // SAFETY: may asks that a task stay within its stack, which is guarded, and that it keep no
    // thread-local across a suspension. These tasks are shallow, and `record_work`, the only
    // code that reads one, does so out of line and does not suspend.
    let handle = unsafe {
        if LOCAL { Builder::new().spawn_local(task) } else { Builder::new().spawn(task) }
    };
    handle.expect("the task starts")
}

/// Runs `root` on a worker, and blocks until it ends.
fn run_root<T: Send + 'static>(root: impl FnOnce() -> T + Send + 'static) -> T {
    join(spawn::<false, _>(root))
}

fn join<T>(task: JoinHandle<T>) -> T {
    task.join().expect("the task succeeds")
}

/// A root task starts task `k` for each of `1..=tasks`, then joins them in order.
fn fan_out<const LOCAL: bool>(
    tasks: u64,
    task: impl Fn(u64) -> Checksum + Copy + Send + 'static,
) -> Checksum {
    run_root(move || {
        let tasks: Vec<_> = (1..tasks + 1).map(|k| spawn::<LOCAL, _>(move || task(k))).collect();
        tasks.into_iter().map(join).sum()
    })
}

fn spawn_join(SpawnJoin { threads, tasks }: SpawnJoin, bencher: &Bencher) -> MeasureResult {
    // A local task ends before the next starts. The pool is FIFO, so a small one stays in the cache.
    configure(threads, 2)?;
    bencher.iter(|| fan_out::<true>(tasks, record_value))
}

fn yields<const LOCAL: bool>(
    Yield { threads, tasks, yields }: Yield,
    bencher: &Bencher,
) -> MeasureResult {
    configure(threads, tasks)?;
    let task = move |k| (0..yields).inspect(|_| yield_now()).map(|_| record_value(k)).sum();
    bencher.iter(|| fan_out::<LOCAL>(tasks, task))
}

fn ping_pong<const LOCAL: bool>(
    PingPong { threads, trips }: PingPong,
    bencher: &Bencher,
) -> MeasureResult {
    configure(threads, 2)?;
    let ping = move || {
        let ((ping, pings), (pong, pongs)) = (channel::<u64>(), channel());
        let partner = spawn::<LOCAL, _>(move || {
            for _ in 0..trips {
                record_work();
                _ = pong.send(pings.recv().expect("the channel is open") + 1);
            }
        });
        let trip = |x| {
            _ = ping.send(x);
            record_value(pongs.recv().expect("the channel is open"))
        };
        let checksum = (0..trips).map(trip).sum();
        join(partner);
        checksum
    };
    bencher.iter(|| run_root(ping))
}

/// Each worker walks whole subtrees depth first. On several threads, the root distributes them.
fn skynet(workload: Skynet, bencher: &Bencher) -> MeasureResult {
    fn run_node<const LOCAL: bool>(span: Span) -> Checksum {
        span.leaf().unwrap_or_else(|| {
            let children =
                span.tenths().map(|tenth| spawn::<LOCAL, _>(move || run_node::<true>(tenth)));
            Span::PARENT + children.into_iter().map(join).sum()
        })
    }
    let tree_height = u64::from(workload.leaves.ilog10());
    configure(workload.threads, 10 + tree_height * workload.threads as u64)?;
    let root = if workload.threads == 1 { run_node::<true> } else { run_node::<false> };
    bencher.iter(|| run_root(move || root(workload.root())))
}

fn cancel_tree<const LOCAL: bool>(workload: CancelTree, bencher: &Bencher) -> MeasureResult {
    configure(workload.threads, workload.children)?;
    let child = || {
        let _waiter = Waiter::enter();
        loop {
            coroutine::park();
        }
    };
    let parent = move || {
        let children: Vec<JoinHandle<()>> =
            (0..workload.children).map(|_| spawn::<LOCAL, _>(child)).collect();
        while !workload.all_started() {
            // A yield would keep a lone worker from ever looking at newly spawned tasks.
            coroutine::sleep(Duration::from_millis(1));
        }
        let stopwatch = Stopwatch::start();
        for child in &children {
            // SAFETY: cancelling unwinds the child, which holds nothing but its `Waiter`.
            unsafe { child.coroutine().cancel() };
        }
        children.into_iter().for_each(|child| _ = child.join());
        CancelTree::finish(stopwatch)
    };
    bencher.iter_with_stopwatch(|| run_root(parent))
}

fn compute(workload: Compute, bencher: &Bencher) -> MeasureResult {
    configure(workload.threads, workload.tasks)?;
    let task = move |mut x| {
        for _ in 0..workload.slices {
            x = workload.slice(x);
            yield_now();
        }
        record_value(x)
    };
    bencher.iter(|| fan_out::<false>(workload.tasks, task))
}

fn wake_latency(workload: WakeLatency, _: &Bencher) -> MeasureResult {
    configure(workload.threads, 100)?;
    let root = move || {
        let mut tasks = Vec::new();
        for (mut station, inbox, next) in workload.ring(|_| channel()) {
            tasks.push(spawn::<false, _>(move || {
                loop {
                    if let Some(token) = station.outgoing() {
                        _ = next.send(token);
                    }
                    if station.is_done() {
                        return station;
                    }
                    station.receive(inbox.recv().expect("the channel is open"));
                }
            }));
        }
        tasks.into_iter().map(join).collect()
    };
    workload.drive(|| run_root(root))
}
