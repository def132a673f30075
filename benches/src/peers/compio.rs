//! `compio`: its executor, without the I/O driver.

use compio_executor::{ExecutorConfig, JoinHandle};
use corobench_harness::Contender;
use corobench_reports::Design;

use super::create_peer;
use super::executor::{self, Executor, LocalExecutor};

pub(super) fn create_contender() -> Contender {
    let description =
        "a bare executor: compio's, without its I/O driver; the version is compio-executor's";
    let forms = executor::implement_local::<Compio>();
    create_peer("compio", Design::Stackless, "compio-executor", description, forms)
}

thread_local! {
    // There is no I/O driver to poll between ticks, so a tick need not end early.
    static EXECUTOR: compio_executor::Executor = compio_executor::Executor::with_config(
        ExecutorConfig { max_interval: u32::MAX, ..ExecutorConfig::default() },
    );
}

#[derive(Clone, Copy)]
struct Compio;

impl Executor for Compio {
    type Task<T: Send + 'static> = JoinHandle<T>;

    fn with_threads(_: usize) -> Self {
        Self
    }

    fn run<T: Send + 'static>(self, root: impl Future<Output = T> + Send + 'static) -> T {
        self.run_local(root)
    }

    fn spawn<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.spawn_local(task)
    }

    async fn join<T: Send + 'static>(task: JoinHandle<T>) -> T {
        task.await.expect("the task succeeds")
    }
}

impl LocalExecutor for Compio {
    #[inline]
    fn spawn_local<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + 'static,
    ) -> JoinHandle<T> {
        EXECUTOR.with(|executor| executor.spawn(task))
    }

    fn run_until_idle(self) {
        EXECUTOR.with(|executor| while executor.tick() {});
    }
}
