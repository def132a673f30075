//! `skynet/T`: a tree of tasks, after <https://github.com/atemerev/skynet>.

use corobench_continuation::Body;
use corobench_runtime::CoroutineScope;

use super::prelude::*;
use crate::styles::tasks::{Sum, iter_on_pool, sum_direct, sum_future};

/// A task for a range of one number reports that number. Any other starts ten tasks for the tenths
/// of its range, and reports their sum. The count is of tasks, the root included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skynet {
    /// Threads that run the tasks.
    pub threads: usize,
    /// The size of the root's range, a power of ten.
    pub leaves: u64,
}

impl Workload for Skynet {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str =
        "One task of a tree in which each parent starts ten children and sums their results.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let leaves = scale.pick(1000, 100_000, 1_000_000);
        scale.thread_counts().map(|threads| Self { threads, leaves }).collect()
    }

    fn name(&self) -> String {
        format!("skynet/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: self.leaves * (self.leaves - 1) / 2, count: (self.leaves * 10 - 1) / 9 }
    }
}

/// The numbers that one task answers for.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    first: u64,
    size: u64,
}

impl Span {
    /// What a task adds to its children's reports.
    pub const PARENT: Checksum = Checksum { sum: 0, count: 1 };

    /// The report, if the task is a leaf. Every task calls this once.
    #[inline]
    pub fn leaf(self) -> Option<Checksum> {
        record_work();
        (self.size == 1).then(|| Checksum::of(self.first))
    }

    #[inline]
    pub fn tenths(self) -> [Self; 10] {
        let size = self.size / 10;
        std::array::from_fn(|i| Self { first: self.first + i as u64 * size, size })
    }
}

impl Skynet {
    pub(crate) fn root(self) -> Span {
        Span { first: 0, size: self.leaves }
    }
}

impl BackendForms for Skynet {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        fn node<D: style::Direct>(span: Span) -> impl Body<Output = Checksum> {
            D::body(move |co| {
                if let Some(report) = span.leaf() {
                    return Ok(report);
                }
                let children = D::scope(co, |context| {
                    span.tenths().map(|tenth| context.async_(node::<D>(tenth)))
                });
                sum_direct::<D>(co, Span::PARENT, children)
            })
        }
        iter_on_pool(self.threads, bencher, || node::<D>(self.root()))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Node(Span);
        impl Routine for Node {
            type Label = Label<Checksum>;
            type Output = Checksum;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match (label, self.0.leaf()) {
                    (Label::Start, Some(report)) => co.finish(report),
                    (Label::Start, None) => {
                        let children =
                            self.0.tenths().map(|tenth| co.async_(C::Backend::body(Node(tenth))));
                        co.call(Sum(Span::PARENT, children.into_iter()), Label::Resumed)
                    }
                    (Label::Resumed(report), _) => co.finish(report?),
                }
            }
        }
        iter_on_pool(self.threads, bencher, || S::body(Node(self.root())))
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        fn node<F: style::Futures>(span: Span) -> impl Body<Output = Checksum> {
            F::body(move |co| async move {
                if let Some(report) = span.leaf() {
                    return Ok(report);
                }
                // A vector keeps the nine tenths of tasks that are leaves small.
                let children = F::scope(&co, |context| {
                    Vec::from(span.tenths().map(|tenth| context.async_(node::<F>(tenth))))
                });
                sum_future::<F>(&co, Span::PARENT, children).await
            })
        }
        iter_on_pool(self.threads, bencher, || node::<F>(self.root()))
    }
}
