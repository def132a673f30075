//! `compute/T`: whether real work scales with threads.

use corobench_runtime::yield_now;

use super::prelude::*;
use crate::arithmetic::{rounds_lasting, scramble};
use crate::styles::tasks::{FanOut, fan_out_direct, fan_out_future, iter_on_pool};

/// Task `k` of `0..tasks` starts from `x = k + 1` and, `slices` times, applies `rounds` rounds of
/// `x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15` and yields. The final values are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compute {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Tasks in an iteration.
    pub tasks: u64,
    /// Slices of each task.
    pub slices: u64,
    /// Rounds that take 10 µs on this machine.
    pub rounds: u64,
}

impl Workload for Compute {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str =
        "One task that does 100 µs of arithmetic in ten slices, and yields after each.";
    const CALIBRATED_FIELDS: &[&str] = &["rounds"];

    fn list_instances(scale: Scale) -> Vec<Self> {
        let (tasks, rounds) = (scale.pick(10, 200, 1000), rounds_lasting(10_000));
        scale.thread_counts().map(|threads| Self { threads, tasks, slices: 10, rounds }).collect()
    }

    fn name(&self) -> String {
        format!("compute/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        (1..=self.tasks).map(|x| Checksum::of(scramble(x, self.slices * self.rounds))).sum()
    }
}

impl Compute {
    #[inline]
    pub(crate) fn slice(self, x: u64) -> u64 {
        scramble(x, self.rounds)
    }
}

impl BackendForms for Compute {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        let task = move |mut x| {
            D::body(move |co| {
                for _ in 0..self.slices {
                    x = self.slice(x);
                    D::suspend(co, yield_now())?;
                }
                Ok(record_value(x))
            })
        };
        iter_on_pool(self.threads, bencher, || fan_out_direct::<D, _>(self.tasks, task))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Task {
            workload: Compute,
            x: u64,
            done: u64,
        }
        impl Routine for Task {
            type Label = Label<()>;
            type Output = Checksum;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                label.check()?;
                if self.done == self.workload.slices {
                    return co.finish(record_value(self.x));
                }
                self.x = self.workload.slice(self.x);
                self.done += 1;
                co.suspend(yield_now(), Label::Resumed)
            }
        }
        let task = move |x| S::body(Task { workload: self, x, done: 0 });
        iter_on_pool(self.threads, bencher, || S::body(FanOut(self.tasks, task)))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        let task = move |mut x| {
            F::body(move |co| async move {
                for _ in 0..self.slices {
                    x = self.slice(x);
                    F::suspend(&co, yield_now()).await?;
                }
                Ok(record_value(x))
            })
        };
        iter_on_pool(self.threads, bencher, || fan_out_future::<F, _>(self.tasks, task))
    }
}
