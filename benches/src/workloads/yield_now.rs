//! `yield/T`: a trip through the run queue.

use corobench_runtime::yield_now;

use super::prelude::*;
use crate::styles::tasks::{FanOut, fan_out_direct, fan_out_future, iter_on_pool};

/// Task `k` of `0..tasks` yields `yields` times, and accumulates `k + 1` after each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Yield {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Tasks that take turns.
    pub tasks: u64,
    /// Yields of each task.
    pub yields: u64,
}

impl Workload for Yield {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str = "One yield to the scheduler.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let yields = scale.pick(10, 1000, 1000);
        scale.thread_counts().map(|threads| Self { threads, tasks: 100, yields }).collect()
    }

    fn name(&self) -> String {
        format!("yield/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.tasks).times(self.yields)
    }
}

impl BackendForms for Yield {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        let task = move |k| {
            D::body(move |co| {
                let mut checksum = Checksum::default();
                for _ in 0..self.yields {
                    D::suspend(co, yield_now())?;
                    checksum += record_value(k);
                }
                Ok(checksum)
            })
        };
        iter_on_pool(self.threads, bencher, || fan_out_direct::<D, _>(self.tasks, task))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Task {
            k: u64,
            yields: u64,
            checksum: Checksum,
        }
        impl Routine for Task {
            type Label = Label<()>;
            type Output = Checksum;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                if let Label::Resumed(yielded) = label {
                    yielded?;
                    self.checksum += record_value(self.k);
                }
                if self.checksum.count < self.yields {
                    co.suspend(yield_now(), Label::Resumed)
                } else {
                    co.finish(self.checksum)
                }
            }
        }
        let task = move |k| S::body(Task { k, yields: self.yields, checksum: Checksum::default() });
        iter_on_pool(self.threads, bencher, || S::body(FanOut(self.tasks, task)))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        let task = move |k| {
            F::body(move |co| async move {
                let mut checksum = Checksum::default();
                for _ in 0..self.yields {
                    F::suspend(&co, yield_now()).await?;
                    checksum += record_value(k);
                }
                Ok(checksum)
            })
        };
        iter_on_pool(self.threads, bencher, || fan_out_future::<F, _>(self.tasks, task))
    }
}
