//! What the backends' forms of the task workloads share.

use corobench_conformance::style::{Direct, Futures, Routine, Stepper};
use corobench_continuation::{Body, Context, Operation, Result, from_function, suspend_or_return};
use corobench_harness::{Bencher, Checksum, MeasureResult};
use corobench_runtime::dispatch::Pool;
use corobench_runtime::{CoroutineScope, Deferred, await_all, run_blocking_with};

use super::steps::Label;

/// Runs `root` as a task on `dispatcher`, and blocks until it ends.
pub(crate) fn run<T: Send + 'static>(dispatcher: Context, root: impl Body<Output = T>) -> T {
    run_blocking_with(dispatcher, root).unwrap_or_else(|exception| panic!("{exception}"))
}

/// Measures whole runs of `root` on a pool of `threads`.
pub(crate) fn iter_on_pool<B: Body<Output = Checksum>>(
    threads: usize,
    bencher: &Bencher,
    root: impl Fn() -> B,
) -> MeasureResult {
    let pool = Pool::new(threads);
    bencher.iter(|| run(pool.dispatcher(), root()))
}

/// A root in no style, for workloads that are about its children: it starts them and awaits all.
pub(crate) fn root_of<T: Send + 'static>(
    start: impl FnOnce(&Context) -> Vec<Deferred<T>> + Send + 'static,
) -> impl Body<Output = Vec<T>> {
    from_function(|| {
        suspend_or_return(|current| await_all(start(current.context())).begin(current))
    })
}

/// Starts task `k` for each of `1..=tasks`.
#[inline]
fn start_all<B: Body<Output = Checksum>>(
    context: &Context,
    tasks: u64,
    task: impl Fn(u64) -> B,
) -> Vec<Deferred<Checksum>> {
    (1..tasks + 1).map(|k| context.async_(task(k))).collect()
}

// Each style has a sum, which awaits tasks in order and adds their results to a checksum, and a fan-out,
// which is the root that starts task `k` for each of `1..=tasks` and then sums them.

#[inline]
pub(crate) fn sum_direct<D: Direct>(
    co: &mut D::Co<'_>,
    mut checksum: Checksum,
    tasks: impl IntoIterator<Item = Deferred<Checksum>>,
) -> Result<Checksum> {
    for task in tasks {
        checksum += D::suspend(co, task.await_())?;
    }
    Ok(checksum)
}

pub(crate) fn fan_out_direct<D: Direct, B: Body<Output = Checksum>>(
    tasks: u64,
    task: impl Fn(u64) -> B + Send + 'static,
) -> impl Body<Output = Checksum> {
    D::body(move |co| {
        let tasks = D::scope(co, |context| start_all(context, tasks, task));
        sum_direct::<D>(co, Checksum::default(), tasks)
    })
}

/// The checksum so far, and the tasks still to await.
pub(crate) struct Sum<I>(pub Checksum, pub I);

impl<I: Iterator<Item = Deferred<Checksum>> + Send + 'static> Routine for Sum<I> {
    type Label = Label<Checksum>;
    type Output = Checksum;
    const START: Self::Label = Label::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        let Self(checksum, tasks) = self;
        if let Label::Resumed(result) = label {
            *checksum += result?;
        }
        match tasks.next() {
            Some(task) => co.suspend(task.await_(), Label::Resumed),
            None => co.finish(*checksum),
        }
    }
}

/// The number of tasks, and what makes task `k`.
pub(crate) struct FanOut<T>(pub u64, pub T);

impl<B: Body<Output = Checksum>, T: Fn(u64) -> B + Send + 'static> Routine for FanOut<T> {
    type Label = Label<Checksum>;
    type Output = Checksum;
    const START: Self::Label = Label::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        match label {
            Label::Start => {
                let tasks = start_all(co.as_ref(), self.0, &self.1);
                co.call(Sum(Checksum::default(), tasks.into_iter()), Label::Resumed)
            }
            Label::Resumed(checksum) => co.finish(checksum?),
        }
    }
}

pub(crate) async fn sum_future<F: Futures>(
    co: &F::Co,
    mut checksum: Checksum,
    tasks: Vec<Deferred<Checksum>>,
) -> Result<Checksum> {
    for task in tasks {
        checksum += F::suspend(co, task.await_()).await?;
    }
    Ok(checksum)
}

pub(crate) fn fan_out_future<F: Futures, B: Body<Output = Checksum>>(
    tasks: u64,
    task: impl Fn(u64) -> B + Send + 'static,
) -> impl Body<Output = Checksum> {
    F::body(move |co| async move {
        let tasks = F::scope(&co, |context| start_all(context, tasks, task));
        sum_future::<F>(&co, Checksum::default(), tasks).await
    })
}
