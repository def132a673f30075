//! `pipeline/D`: three stages joined by channels, after `ChannelSinkDepthBenchmark` of
//! kotlinx.coroutines (<https://github.com/Kotlin/kotlinx.coroutines>).

use corobench_continuation::Body;
use corobench_runtime::dispatch::unconfined;
use corobench_runtime::{Capacity, Channel, CoroutineScope};

use super::prelude::*;
use crate::styles::tasks::{root_of, run};

/// A producer of `1..=values`, a filter that keeps multiples of 4, and a summer are joined by
/// rendezvous channels on the unconfined dispatcher. The filter's loop sits `depth` calls deep. What
/// the summer receives is accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// Calls above the filter's loop.
    pub depth: u64,
    /// Values that are produced.
    pub values: u64,
}

impl Workload for Pipeline {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One value offered to a filter between two rendezvous channels.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let depths = [1, 10, 100, 1000].into_iter().take(scale.pick(2, 4, 4));
        depths.map(|depth| Self { depth, values: 10_000 }).collect()
    }

    fn name(&self) -> String {
        format!("pipeline/{}", self.depth)
    }

    fn swept_parameters(&self) -> Vec<&'static str> {
        vec!["depth"]
    }

    fn expected(&self) -> Checksum {
        let kept = Checksum::one_to(self.values / 4);
        Checksum { sum: 4 * kept.sum, ..kept }
    }

    fn operation_count(&self) -> f64 {
        self.values as f64
    }
}

/// Room for 1,000 frames, even of a debug build.
const STACK_BYTES: usize = 4 << 20;

#[derive(Clone)]
struct Pipes {
    all: Channel<u64>,
    kept: Channel<u64>,
}

fn is_kept(value: u64) -> bool {
    value.is_multiple_of(4)
}

/// Ends a stage that has nothing to report.
fn close(output: &Channel<u64>) -> Checksum {
    output.close();
    Checksum::default()
}

/// Makes the body of one stage.
trait Stage: Fn(Pipes) -> Self::Body + Copy + Send + 'static {
    type Body: Body<Output = Checksum>;
}

impl<B: Body<Output = Checksum>, F: Fn(Pipes) -> B + Copy + Send + 'static> Stage for F {
    type Body = B;
}

fn drive(
    bencher: &Bencher,
    producer: impl Stage,
    filter: impl Stage,
    summer: impl Stage,
) -> MeasureResult {
    bencher.iter(|| {
        let root = root_of(move |context| {
            let [all, kept] = [Capacity::Rendezvous; 2].map(Channel::new);
            let pipes = Pipes { all, kept };
            vec![
                context.async_(producer(pipes.clone())),
                context.async_(filter(pipes.clone())),
                context.async_(summer(pipes)),
            ]
        });
        run(unconfined(), root).into_iter().sum()
    })
}

impl BackendForms for Pipeline {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn filter<D: style::Direct>(
            co: &mut D::Co<'_>,
            depth: u64,
            pipes: &Pipes,
        ) -> Result<Checksum> {
            if depth > 1 {
                return keep_frame(filter::<D>(co, depth - 1, pipes));
            }
            while let Some(value) = D::suspend(co, pipes.all.next())? {
                if is_kept(value) {
                    D::suspend(co, pipes.kept.send(value))?;
                }
            }
            Ok(close(&pipes.kept))
        }
        let producer = move |pipes: Pipes| {
            D::body(move |co| {
                for value in 1..self.values + 1 {
                    D::suspend(co, pipes.all.send(value))?;
                }
                Ok(close(&pipes.all))
            })
        };
        let filter = move |pipes| {
            D::body_on_stack(STACK_BYTES, move |co| filter::<D>(co, self.depth, &pipes))
        };
        let summer = |pipes: Pipes| {
            D::body(move |co| {
                let mut checksum = Checksum::default();
                while let Some(value) = D::suspend(co, pipes.kept.next())? {
                    checksum += Checksum::of(value);
                }
                Ok(checksum)
            })
        };
        drive(bencher, producer, filter, summer)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Filter {
            depth: u64,
            pipes: Pipes,
        }
        enum At {
            Start,
            Received(Result<Option<u64>>),
            Sent(Result<()>),
            Returned(Result<Checksum>),
        }
        impl Routine for Filter {
            type Label = At;
            type Output = Checksum;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start if self.depth > 1 => {
                        return co.call(
                            Filter { depth: self.depth - 1, pipes: self.pipes.clone() },
                            At::Returned,
                        );
                    }
                    At::Start => {}
                    At::Returned(result) => return co.finish(result?),
                    At::Sent(sent) => sent?,
                    At::Received(value) => match value? {
                        None => return co.finish(close(&self.pipes.kept)),
                        Some(value) if is_kept(value) => {
                            return co.suspend(self.pipes.kept.send(value), At::Sent);
                        }
                        Some(_) => {}
                    },
                }
                co.suspend(self.pipes.all.next(), At::Received)
            }
        }
        struct Producer {
            values: std::ops::Range<u64>,
            pipes: Pipes,
        }
        impl Routine for Producer {
            type Label = Label<()>;
            type Output = Checksum;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                label.check()?;
                match self.values.next() {
                    Some(value) => co.suspend(self.pipes.all.send(value), Label::Resumed),
                    None => co.finish(close(&self.pipes.all)),
                }
            }
        }
        struct Summer {
            checksum: Checksum,
            pipes: Pipes,
        }
        impl Routine for Summer {
            type Label = Label<Option<u64>>;
            type Output = Checksum;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                if let Label::Resumed(value) = label {
                    let Some(value) = value? else { return co.finish(self.checksum) };
                    self.checksum += Checksum::of(value);
                }
                co.suspend(self.pipes.kept.next(), Label::Resumed)
            }
        }
        let producer = move |pipes| S::body(Producer { values: 1..self.values + 1, pipes });
        let filter = move |pipes| S::body(Filter { depth: self.depth, pipes });
        let summer = |pipes| S::body(Summer { checksum: Checksum::default(), pipes });
        drive(bencher, producer, filter, summer)
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn filter<F: style::Futures>(
            co: &F::Co,
            depth: u64,
            pipes: &Pipes,
        ) -> Result<Checksum> {
            if depth > 1 {
                return Box::pin(filter::<F>(co, depth - 1, pipes)).await;
            }
            while let Some(value) = F::suspend(co, pipes.all.next()).await? {
                if is_kept(value) {
                    F::suspend(co, pipes.kept.send(value)).await?;
                }
            }
            Ok(close(&pipes.kept))
        }
        let producer = move |pipes: Pipes| {
            F::body(move |co| async move {
                for value in 1..self.values + 1 {
                    F::suspend(&co, pipes.all.send(value)).await?;
                }
                Ok(close(&pipes.all))
            })
        };
        let filter = move |pipes| {
            F::body(move |co| async move { filter::<F>(&co, self.depth, &pipes).await })
        };
        let summer = |pipes: Pipes| {
            F::body(move |co| async move {
                let mut checksum = Checksum::default();
                while let Some(value) = F::suspend(&co, pipes.kept.next()).await? {
                    checksum += Checksum::of(value);
                }
                Ok(checksum)
            })
        };
        drive(bencher, producer, filter, summer)
    }
}
