//! `smol`, through the crates that it re-exports, which leaves out its I/O reactor.

use async_channel::{Receiver, Sender};
use async_executor::{StaticExecutor, Task};
use corobench_harness::Contender;
use corobench_reports::Design;
use futures_lite::future::{block_on, pending};

use super::create_peer;
use super::executor::{self, Executor, ThreadedExecutor};

pub(super) fn create_contender() -> Contender {
    let description = "smol's executor and channels; the version is async-executor's";
    create_peer(
        "smol",
        Design::Stackless,
        "async-executor",
        description,
        executor::implement_threaded::<Smol>(),
    )
}

#[derive(Clone, Copy)]
struct Smol {
    /// Faster than an ordinary executor, as it need not keep a list of its tasks to drop.
    executor: &'static StaticExecutor,
    has_pool: bool,
}

impl Executor for Smol {
    type Task<T: Send + 'static> = Task<T>;

    fn with_threads(threads: usize) -> Self {
        let executor = async_executor::Executor::new().leak();
        let has_pool = threads > 1;
        if has_pool {
            for _ in 0..threads {
                std::thread::spawn(|| block_on(executor.run(pending::<()>())));
            }
        }
        Self { executor, has_pool }
    }

    fn run<T: Send + 'static>(self, root: impl Future<Output = T> + Send + 'static) -> T {
        let root = self.spawn(root);
        if !self.has_pool {
            // Faster than `run`, which first moves each task to a queue that others can steal from.
            while self.executor.try_tick() {}
        }
        block_on(root)
    }

    fn spawn<T: Send + 'static>(self, task: impl Future<Output = T> + Send + 'static) -> Task<T> {
        self.executor.spawn(task)
    }

    fn join<T: Send + 'static>(task: Task<T>) -> impl Future<Output = T> + Send {
        task
    }
}

impl ThreadedExecutor for Smol {
    type Sender<T: Send + 'static> = Sender<T>;
    type Receiver<T: Send + 'static> = Receiver<T>;

    fn channel<T: Send + 'static>(capacity: usize) -> (Sender<T>, Receiver<T>) {
        async_channel::bounded(capacity)
    }

    async fn send<T: Send + 'static>(sender: &Sender<T>, value: T) {
        if let Err(refused) = sender.try_send(value) {
            sender.send(refused.into_inner()).await.expect("the channel is open");
        }
    }

    async fn receive<T: Send + 'static>(receiver: &mut Receiver<T>) -> T {
        receiver.recv().await.expect("the channel is open")
    }
}
