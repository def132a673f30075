//! `ping_pong/T`: two tasks that wake each other.

use corobench_runtime::{Capacity, Channel, CoroutineScope};

use super::prelude::*;
use crate::styles::tasks::iter_on_pool;

/// One task sends each `x` of `0..trips` and waits for the other to send back `x + 1`. The replies
/// are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PingPong {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Round trips in an iteration.
    pub trips: u64,
}

impl Workload for PingPong {
    const GROUP: Group = Group::Tasks;
    const OPERATION: &str = "A round trip between two tasks over two channels of capacity 1.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let trips = scale.pick(100, 10_000, 10_000);
        scale.thread_counts().map(|threads| Self { threads, trips }).collect()
    }

    fn name(&self) -> String {
        format!("ping_pong/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.trips)
    }
}

#[derive(Clone)]
struct Ends {
    pings: Channel<u64>,
    pongs: Channel<u64>,
}

impl Ends {
    fn new() -> Self {
        let [pings, pongs] = [Capacity::Buffered(1); 2].map(Channel::new);
        Self { pings, pongs }
    }
}

impl BackendForms for PingPong {
    fn direct<D: style::Direct>(self, bencher: &Bencher) -> MeasureResult {
        let pong = move |Ends { pings, pongs }| {
            D::body(move |co| {
                for _ in 0..self.trips {
                    let x = D::suspend(co, pings.receive())?;
                    record_work();
                    D::suspend(co, pongs.send(x + 1))?;
                }
                Ok(())
            })
        };
        let ping = || {
            D::body(move |co| {
                let ends = Ends::new();
                D::scope(co, |context| context.launch(pong(ends.clone())));
                let mut checksum = Checksum::default();
                for x in 0..self.trips {
                    D::suspend(co, ends.pings.send(x))?;
                    checksum += record_value(D::suspend(co, ends.pongs.receive())?);
                }
                Ok(checksum)
            })
        };
        iter_on_pool(self.threads, bencher, ping)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        enum At {
            Start,
            Sent(Result<()>),
            Received(Result<u64>),
        }
        struct Pong {
            ends: Ends,
            trips: u64,
        }
        impl Routine for Pong {
            type Label = At;
            type Output = ();
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => {}
                    At::Received(x) => {
                        record_work();
                        return co.suspend(self.ends.pongs.send(x? + 1), At::Sent);
                    }
                    At::Sent(sent) => {
                        sent?;
                        self.trips -= 1;
                    }
                }
                if self.trips > 0 {
                    co.suspend(self.ends.pings.receive(), At::Received)
                } else {
                    co.finish(())
                }
            }
        }
        struct Ping {
            ends: Ends,
            trips: u64,
            checksum: Checksum,
        }
        impl Routine for Ping {
            type Label = At;
            type Output = Checksum;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => {
                        _ = co.launch(C::Backend::body(Pong {
                            ends: self.ends.clone(),
                            trips: self.trips,
                        }))
                    }
                    At::Sent(sent) => {
                        sent?;
                        return co.suspend(self.ends.pongs.receive(), At::Received);
                    }
                    At::Received(reply) => self.checksum += record_value(reply?),
                }
                match self.checksum.count {
                    x if x < self.trips => co.suspend(self.ends.pings.send(x), At::Sent),
                    _ => co.finish(self.checksum),
                }
            }
        }
        let ping = || {
            S::body(Ping { ends: Ends::new(), trips: self.trips, checksum: Checksum::default() })
        };
        iter_on_pool(self.threads, bencher, ping)
    }

    fn futures<F: style::Futures>(self, bencher: &Bencher) -> MeasureResult {
        let pong = move |Ends { pings, pongs }| {
            F::body(move |co| async move {
                for _ in 0..self.trips {
                    let x = F::suspend(&co, pings.receive()).await?;
                    record_work();
                    F::suspend(&co, pongs.send(x + 1)).await?;
                }
                Ok(())
            })
        };
        let ping = || {
            F::body(move |co| async move {
                let ends = Ends::new();
                F::scope(&co, |context| context.launch(pong(ends.clone())));
                let mut checksum = Checksum::default();
                for x in 0..self.trips {
                    F::suspend(&co, ends.pings.send(x)).await?;
                    checksum += record_value(F::suspend(&co, ends.pongs.receive()).await?);
                }
                Ok(checksum)
            })
        };
        iter_on_pool(self.threads, bencher, ping)
    }
}
