//! `tokio`, with `spawn` and, on one thread, also with a `LocalSet`. The faster is reported.

use corobench_harness::Contender;
use corobench_reports::Design;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, LocalSet};

use super::create_peer;
use super::executor::{self, Executor, ThreadedExecutor};
use crate::workloads::Compute;

pub(super) fn create_contender() -> Contender {
    let description = "the usual async runtime: the faster of spawn and a LocalSet";
    // `compute` spends a thousandth of its time in the scheduler, so one way is enough.
    let local = executor::implement_threaded::<Tokio<true>>()
        .filter(executor::is_single_threaded)
        .filter_instances(|_: &Compute| false);
    let spawned = executor::implement_threaded::<Tokio<false>>();
    create_peer("tokio", Design::Stackless, "tokio", description, spawned)
        .with_variant("LocalSet", local)
}

#[derive(Clone, Copy)]
struct Tokio<const LOCAL: bool>(&'static Runtime);

impl<const LOCAL: bool> Executor for Tokio<LOCAL> {
    type Task<T: Send + 'static> = JoinHandle<T>;

    fn with_threads(threads: usize) -> Self {
        let runtime = match threads {
            1 => Builder::new_current_thread().build(),
            _ => Builder::new_multi_thread().worker_threads(threads).build(),
        };
        Self(Box::leak(Box::new(runtime.expect("the runtime starts"))))
    }

    fn run<T: Send + 'static>(self, root: impl Future<Output = T> + Send + 'static) -> T {
        let root = async { Self::join(self.spawn(root)).await };
        if LOCAL { LocalSet::new().block_on(self.0, root) } else { self.0.block_on(root) }
    }

    fn spawn<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        if LOCAL { tokio::task::spawn_local(task) } else { tokio::spawn(task) }
    }

    async fn join<T: Send + 'static>(task: JoinHandle<T>) -> T {
        task.await.expect("the task succeeds")
    }

    async fn cancel(tasks: Vec<JoinHandle<()>>, _: impl Fn() -> bool + Send) {
        tasks.iter().for_each(JoinHandle::abort);
        for task in tasks {
            _ = task.await;
        }
    }
}

impl<const LOCAL: bool> ThreadedExecutor for Tokio<LOCAL> {
    type Sender<T: Send + 'static> = mpsc::Sender<T>;
    type Receiver<T: Send + 'static> = mpsc::Receiver<T>;

    fn channel<T: Send + 'static>(capacity: usize) -> (mpsc::Sender<T>, mpsc::Receiver<T>) {
        mpsc::channel(capacity)
    }

    /// Trying first spares the future that queues for a permit.
    async fn send<T: Send + 'static>(sender: &mpsc::Sender<T>, value: T) {
        if let Err(refused) = sender.try_send(value) {
            sender.send(refused.into_inner()).await.expect("the channel is open");
        }
    }

    async fn receive<T: Send + 'static>(receiver: &mut mpsc::Receiver<T>) -> T {
        receiver.recv().await.expect("the channel is open")
    }
}
