//! `spawn_join/T`: the life of a task.

use super::prelude::*;
use crate::styles::tasks::{FanOut, fan_out_direct, fan_out_future, iter_on_pool};

/// A task starts task `k` of `0..tasks`, which returns `k + 1`, and then awaits each in order. The
/// results are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnJoin {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Tasks in an iteration.
    pub tasks: u64,
}

impl Workload for SpawnJoin {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str = "One trivial task, started and awaited among many.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let tasks = scale.pick(100, 10_000, 10_000);
        scale.thread_counts().map(|threads| Self { threads, tasks }).collect()
    }

    fn name(&self) -> String {
        format!("spawn_join/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.tasks)
    }
}

impl BackendForms for SpawnJoin {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        let task = |k| D::body(move |_| Ok(record_value(k)));
        iter_on_pool(self.threads, bencher, || fan_out_direct::<D, _>(self.tasks, task))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Task(u64);
        impl Routine for Task {
            type Label = ();
            type Output = Checksum;
            const START: Self::Label = ();

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, (): ()) -> Result<C::Next> {
                co.finish(record_value(self.0))
            }
        }
        let task = |k| S::body(Task(k));
        iter_on_pool(self.threads, bencher, || S::body(FanOut(self.tasks, task)))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        let task = |k| F::body(move |_| async move { Ok(record_value(k)) });
        iter_on_pool(self.threads, bencher, || fan_out_future::<F, _>(self.tasks, task))
    }
}
