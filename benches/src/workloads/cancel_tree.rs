//! `cancel_tree/T`: cancelling many waiting tasks at once.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use corobench_continuation::{Body, Context};
use corobench_runtime::dispatch::Pool;
use corobench_runtime::{CoroutineScope, OwnedScope, await_cancellation, yield_now};

use super::prelude::*;
use crate::styles::tasks::run;

/// Children are started and wait forever, untimed. Then all are cancelled and joined. The checksum
/// counts those that had started by then, and the count those whose clean-up ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelTree {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Children in an iteration.
    pub children: u64,
}

impl Workload for CancelTree {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str = "Cancel and join one of many children that are already waiting.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let children = scale.pick(100, 10_000, 10_000);
        scale.thread_counts().map(|threads| Self { threads, children }).collect()
    }

    fn name(&self) -> String {
        format!("cancel_tree/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum::of(1).times(self.children)
    }
}

static STARTED: AtomicU64 = AtomicU64::new(0);
static CLEANED_UP: AtomicU64 = AtomicU64::new(0);

/// What each child holds while it waits.
pub(crate) struct Waiter(());

impl Waiter {
    pub fn enter() -> Self {
        STARTED.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        record_work();
        CLEANED_UP.fetch_add(1, Relaxed);
    }
}

impl CancelTree {
    pub(crate) fn all_started(self) -> bool {
        STARTED.load(Relaxed) == self.children
    }

    pub(crate) fn all_cleaned_up(self) -> bool {
        CLEANED_UP.load(Relaxed) == self.children
    }

    /// Starts the children under one job.
    fn plant<B: Body<Output = ()>>(self, context: &Context, child: impl Fn() -> B) -> OwnedScope {
        let tree = OwnedScope::new(context);
        (0..self.children).for_each(|_| _ = tree.launch(child()));
        tree
    }

    fn drive<B: Body<Output = (ResourceUsage, Checksum)>>(
        self,
        bencher: &Bencher,
        parent: impl Fn() -> B,
    ) -> MeasureResult {
        let pool = Pool::new(self.threads);
        bencher.iter_with_stopwatch(|| run(pool.dispatcher(), parent()))
    }

    /// Ends an iteration, whose cancelling and joining `stopwatch` has timed.
    pub(crate) fn finish(stopwatch: Stopwatch) -> (ResourceUsage, Checksum) {
        let usage = stopwatch.stop();
        (usage, Checksum { sum: STARTED.swap(0, Relaxed), count: CLEANED_UP.swap(0, Relaxed) })
    }
}

impl BackendForms for CancelTree {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        let child = || {
            D::body(move |co| {
                let _waiter = Waiter::enter();
                D::suspend(co, await_cancellation())
            })
        };
        self.drive(bencher, || {
            D::body(move |co| {
                let tree = D::scope(co, |context| self.plant(context, child));
                while !self.all_started() {
                    D::suspend(co, yield_now())?;
                }
                let stopwatch = Stopwatch::start();
                D::suspend(co, tree.job().cancel_and_join())?;
                Ok(Self::finish(stopwatch))
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Child(Option<Waiter>);
        impl Routine for Child {
            type Label = Label<()>;
            type Output = ();
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start => {
                        self.0 = Some(Waiter::enter());
                        co.suspend(await_cancellation(), Label::Resumed)
                    }
                    Label::Resumed(cancelled) => co.finish(cancelled?),
                }
            }
        }
        struct Parent {
            workload: CancelTree,
            tree: Option<OwnedScope>,
            stopwatch: Option<Stopwatch>,
        }
        impl Routine for Parent {
            type Label = Label<()>;
            type Output = (ResourceUsage, Checksum);
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                label.check()?;
                if let Some(stopwatch) = self.stopwatch.take() {
                    return co.finish(CancelTree::finish(stopwatch));
                }
                let plant = || self.workload.plant(co.as_ref(), || C::Backend::body(Child(None)));
                let tree: &OwnedScope = self.tree.get_or_insert_with(plant);
                if !self.workload.all_started() {
                    return co.suspend(yield_now(), Label::Resumed);
                }
                self.stopwatch = Some(Stopwatch::start());
                co.suspend(tree.job().cancel_and_join(), Label::Resumed)
            }
        }
        self.drive(bencher, || S::body(Parent { workload: self, tree: None, stopwatch: None }))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        let child = || {
            F::body(move |co| async move {
                let _waiter = Waiter::enter();
                F::suspend(&co, await_cancellation()).await
            })
        };
        self.drive(bencher, || {
            F::body(move |co| async move {
                let tree = F::scope(&co, |context| self.plant(context, child));
                while !self.all_started() {
                    F::suspend(&co, yield_now()).await?;
                }
                let stopwatch = Stopwatch::start();
                F::suspend(&co, tree.job().cancel_and_join()).await?;
                Ok(Self::finish(stopwatch))
            })
        })
    }
}
