//! The task workloads on any executor of futures, so that all of those peers run the same code.

// A task that wakes itself goes to the back of every executor's queue. That is faster than tokio's own
// `yield_now`, which first waits for the I/O driver.
use corobench_harness::{
    AnyWorkload, Bencher, Checksum, Implementations, MeasureResult, Stopwatch, record_work,
};
use futures_lite::future::yield_now;

use crate::workloads::cancel_tree::Waiter;
use crate::workloads::skynet::Span;
use crate::workloads::{
    CancelTree, Compute, PingPong, Skynet, SpawnJoin, WakeLatency, Yield, record_value,
};

pub(super) trait Executor: Copy + Send + Sync + 'static {
    type Task<T: Send + 'static>: Send;

    /// An executor with `threads` workers. A single worker is the calling thread.
    fn with_threads(threads: usize) -> Self;

    /// Runs `root` as a task, and blocks until it ends.
    fn run<T: Send + 'static>(self, root: impl Future<Output = T> + Send + 'static) -> T;

    fn spawn<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Self::Task<T>;
    fn join<T: Send + 'static>(task: Self::Task<T>) -> impl Future<Output = T> + Send;

    /// Cancels `tasks`, and waits until their futures have been dropped, which `are_dropped` reports.
    /// By default it drops the handles, which cancels all tasks at once without awaiting each.
    fn cancel(
        tasks: Vec<Self::Task<()>>,
        are_dropped: impl Fn() -> bool + Send,
    ) -> impl Future<Output = ()> + Send {
        async move {
            drop(tasks);
            while !are_dropped() {
                yield_now().await;
            }
        }
    }
}

/// An executor for any number of threads, with its bounded channel.
pub(super) trait ThreadedExecutor: Executor {
    type Sender<T: Send + 'static>: Send + Sync;
    type Receiver<T: Send + 'static>: Send;

    fn channel<T: Send + 'static>(capacity: usize) -> (Self::Sender<T>, Self::Receiver<T>);
    fn send<T: Send + 'static>(
        sender: &Self::Sender<T>,
        value: T,
    ) -> impl Future<Output = ()> + Send;
    fn receive<T: Send + 'static>(
        receiver: &mut Self::Receiver<T>,
    ) -> impl Future<Output = T> + Send;
}

/// An executor for the calling thread alone, whose tasks can share a channel that has no lock.
pub(super) trait LocalExecutor: Executor {
    fn spawn_local<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + 'static,
    ) -> Self::Task<T>;

    /// Runs tasks until none is runnable.
    fn run_until_idle(self);

    /// Runs `root` as a task, and returns its result.
    fn run_local<T: Send + 'static>(self, root: impl Future<Output = T> + 'static) -> T {
        let root = self.spawn_local(root);
        self.run_until_idle();
        futures_lite::future::block_on(Self::join(root))
    }
}

pub(super) fn implement_threaded<E: ThreadedExecutor>() -> Implementations {
    implement_channel_free::<E>().with(ping_pong::<E>).with(wake_latency::<E>)
}

pub(super) fn implement_local<E: LocalExecutor>() -> Implementations {
    implement_channel_free::<E>().with(local_ping_pong::<E>).filter(is_single_threaded)
}

pub(super) fn is_single_threaded(workload: &AnyWorkload) -> bool {
    workload.description().thread_count() == 1
}

fn implement_channel_free<E: Executor>() -> Implementations {
    Implementations::default()
        .with(spawn_join::<E>)
        .with(yields::<E>)
        .with(skynet::<E>)
        .with(cancel_tree::<E>)
        .with(compute::<E>)
}

/// Starts task `k` for each of `1..=tasks`, then awaits them in order.
async fn fan_out<E: Executor, F>(executor: E, tasks: u64, task: impl Fn(u64) -> F) -> Checksum
where
    F: Future<Output = Checksum> + Send + 'static,
{
    let tasks: Vec<_> = (1..tasks + 1).map(|k| executor.spawn(task(k))).collect();
    let mut checksum = Checksum::default();
    for task in tasks {
        checksum += E::join(task).await;
    }
    checksum
}

fn spawn_join<E: Executor>(workload: SpawnJoin, bencher: &Bencher) -> MeasureResult {
    let executor = E::with_threads(workload.threads);
    bencher.iter(|| {
        executor.run(fan_out(executor, workload.tasks, |k| async move { record_value(k) }))
    })
}

fn yields<E: Executor>(
    Yield { threads, tasks, yields }: Yield,
    bencher: &Bencher,
) -> MeasureResult {
    let executor = E::with_threads(threads);
    let task = move |k| async move {
        let mut checksum = Checksum::default();
        for _ in 0..yields {
            yield_now().await;
            checksum += record_value(k);
        }
        checksum
    };
    bencher.iter(|| executor.run(fan_out(executor, tasks, task)))
}

fn ping_pong<E: ThreadedExecutor>(
    PingPong { threads, trips }: PingPong,
    bencher: &Bencher,
) -> MeasureResult {
    let executor = E::with_threads(threads);
    let ping = move || async move {
        let ((ping, mut pings), (pong, mut pongs)) = (E::channel::<u64>(1), E::channel(1));
        let partner = executor.spawn(async move {
            for _ in 0..trips {
                let x = E::receive(&mut pings).await;
                record_work();
                E::send(&pong, x + 1).await;
            }
        });
        let mut checksum = Checksum::default();
        for x in 0..trips {
            E::send(&ping, x).await;
            checksum += record_value(E::receive(&mut pongs).await);
        }
        E::join(partner).await;
        checksum
    };
    bencher.iter(|| executor.run(ping()))
}

/// The channels have no bound, but neither ever holds more than one value.
fn local_ping_pong<E: LocalExecutor>(
    PingPong { threads, trips }: PingPong,
    bencher: &Bencher,
) -> MeasureResult {
    use local_channel::mpsc::channel;
    const OPEN: &str = "the channel is open";

    let executor = E::with_threads(threads);
    let ping = move || async move {
        let ((ping, mut pings), (pong, mut pongs)) = (channel::<u64>(), channel());
        let partner = executor.spawn_local(async move {
            for _ in 0..trips {
                let x = pings.recv().await.expect(OPEN);
                record_work();
                pong.send(x + 1).expect(OPEN);
            }
        });
        let mut checksum = Checksum::default();
        for x in 0..trips {
            ping.send(x).expect(OPEN);
            checksum += record_value(pongs.recv().await.expect(OPEN));
        }
        E::join(partner).await;
        checksum
    };
    bencher.iter(|| executor.run_local(ping()))
}

pub(super) fn skynet<E: Executor>(workload: Skynet, bencher: &Bencher) -> MeasureResult {
    // An `async fn` that spawns itself cannot be shown to be `Send`.
    #[allow(clippy::manual_async_fn)]
    fn node<E: Executor>(executor: E, span: Span) -> impl Future<Output = Checksum> + Send {
        async move {
            if let Some(report) = span.leaf() {
                return report;
            }
            // A vector keeps the nine tenths of tasks that are leaves small.
            let children =
                Vec::from(span.tenths().map(|tenth| executor.spawn(node(executor, tenth))));
            let mut checksum = Span::PARENT;
            for child in children {
                checksum += E::join(child).await;
            }
            checksum
        }
    }
    let executor = E::with_threads(workload.threads);
    bencher.iter(|| executor.run(node(executor, workload.root())))
}

fn cancel_tree<E: Executor>(workload: CancelTree, bencher: &Bencher) -> MeasureResult {
    let executor = E::with_threads(workload.threads);
    let child = || async {
        let _waiter = Waiter::enter();
        std::future::pending().await
    };
    let parent = move || async move {
        let children = (0..workload.children).map(|_| executor.spawn(child())).collect();
        while !workload.all_started() {
            yield_now().await;
        }
        let stopwatch = Stopwatch::start();
        E::cancel(children, move || workload.all_cleaned_up()).await;
        CancelTree::finish(stopwatch)
    };
    bencher.iter_with_stopwatch(|| executor.run(parent()))
}

fn compute<E: Executor>(workload: Compute, bencher: &Bencher) -> MeasureResult {
    let executor = E::with_threads(workload.threads);
    let task = move |mut x| async move {
        for _ in 0..workload.slices {
            x = workload.slice(x);
            yield_now().await;
        }
        record_value(x)
    };
    bencher.iter(|| executor.run(fan_out(executor, workload.tasks, task)))
}

fn wake_latency<E: ThreadedExecutor>(workload: WakeLatency, _: &Bencher) -> MeasureResult {
    let executor = E::with_threads(workload.threads);
    let root = move || async move {
        let mut tasks = Vec::new();
        for (mut station, mut inbox, next) in workload.ring(E::channel) {
            tasks.push(executor.spawn(async move {
                loop {
                    if let Some(token) = station.outgoing() {
                        E::send(&next, token).await;
                    }
                    if station.is_done() {
                        return station;
                    }
                    station.receive(E::receive(&mut inbox).await);
                }
            }));
        }
        let mut stations = Vec::new();
        for task in tasks {
            stations.push(E::join(task).await);
        }
        stations
    };
    workload.drive(|| executor.run(root()))
}
