//! `wake_latency/T`: how long a woken task waits before it runs.

use std::time::{Duration, Instant};

use corobench_continuation::Body;
use corobench_harness::count_work;
use corobench_runtime::dispatch::Pool;
use corobench_runtime::{Capacity, Channel, CoroutineScope};

use super::prelude::*;
use crate::arithmetic::{rounds_lasting, scramble};
use crate::styles::tasks::{root_of, run};

/// 64 tasks stand in a ring of channels, and four tokens go round it. A task that receives a token
/// records how long ago it was sent, does 2 µs of arithmetic and sends it on. So there is always
/// more runnable work than two threads can take. Each token's hop numbers are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WakeLatency {
    /// Threads that run the tasks.
    pub threads: usize,
    /// Tokens that each task receives.
    pub laps: u64,
    /// Rounds of arithmetic that take 2 µs on this machine.
    pub rounds: u64,
}

impl Workload for WakeLatency {
    const GROUP: Group = Group::Tasks;
    const METHOD: Method = Method::Latency;
    const OPERATION: &str = "The time from a send to the receiving task running, on a busy pool.";
    const CALIBRATED_FIELDS: &[&str] = &["rounds"];

    fn list_instances(scale: Scale) -> Vec<Self> {
        let (laps, rounds) = (scale.pick(10, 400, 10_000), rounds_lasting(2000));
        let pools = scale.thread_counts().filter(|&threads| threads > 1);
        pools.map(|threads| Self { threads, laps, rounds }).collect()
    }

    fn name(&self) -> String {
        format!("wake_latency/{}t", self.threads)
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.laps * (STATIONS / TOKENS) as u64).times(TOKENS as u64)
    }
}

const STATIONS: usize = 64;
const TOKENS: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Token {
    sent: Instant,
    hop: u64,
}

/// One task's part. It sends whatever [`Station::outgoing`] gives, then receives, until it is done.
pub(crate) struct Station {
    workload: WakeLatency,
    /// Whether a token starts here, and so ends here.
    terminus: bool,
    next_hop: Option<u64>,
    checksum: Checksum,
    delays: Vec<Duration>,
}

impl Station {
    pub fn outgoing(&mut self) -> Option<Token> {
        self.next_hop.take().map(|hop| Token { sent: Instant::now(), hop })
    }

    pub fn is_done(&self) -> bool {
        self.checksum.count == self.workload.laps
    }

    pub fn receive(&mut self, token: Token) {
        self.delays.push(token.sent.elapsed());
        self.checksum += record_value(token.hop);
        black_box(scramble(token.hop, self.workload.rounds));
        self.next_hop = (!(self.terminus && self.is_done())).then_some(token.hop + 1);
    }
}

impl WakeLatency {
    /// Each station with its inbox and the next one's. `channel` makes one of a given capacity.
    pub(crate) fn ring<S, R>(self, channel: impl Fn(usize) -> (S, R)) -> Vec<(Station, R, S)> {
        let (mut senders, receivers): (Vec<S>, Vec<R>) =
            (0..STATIONS).map(|_| channel(TOKENS)).unzip();
        senders.rotate_left(1);
        let station = |index: usize| {
            let terminus = index.is_multiple_of(STATIONS / TOKENS);
            let delays = Vec::with_capacity(self.laps as usize);
            Station {
                workload: self,
                terminus,
                next_hop: terminus.then_some(1),
                checksum: Checksum::default(),
                delays,
            }
        };
        let ends = receivers.into_iter().zip(senders).enumerate();
        ends.map(|(index, (inbox, next))| (station(index), inbox, next)).collect()
    }

    fn drive_on_pool<B: Body<Output = Station>>(
        self,
        task: fn(Station, Channel<Token>, Channel<Token>) -> B,
    ) -> MeasureResult {
        let pool = Pool::new(self.threads);
        let channel = |capacity| {
            let channel = Channel::new(Capacity::Buffered(capacity));
            (channel.clone(), channel)
        };
        self.drive(|| {
            let ring = self.ring(channel).into_iter();
            let root = root_of(move |context| {
                ring.map(|(it, inbox, next)| context.async_(task(it, inbox, next))).collect()
            });
            run(pool.dispatcher(), root)
        })
    }

    /// Runs the ring once to warm up, and takes the percentiles of a second run.
    pub(crate) fn drive(self, mut run: impl FnMut() -> Vec<Station>) -> MeasureResult {
        let mut warm_up = Vec::new();
        let work_counts = count_work(|| warm_up = run());
        let stations = run();
        let mut delays: Vec<Duration> = stations.iter().flat_map(|it| it.delays.clone()).collect();
        delays.sort_unstable();
        let percentile = |(metric, thousandths): (Metric, usize)| {
            (metric, vec![delays[delays.len() * thousandths / 1000].as_nanos() as f64])
        };
        Ok(ProcessResult {
            iterations: 2,
            checksum: warm_up.iter().chain(&stations).map(|station| station.checksum).sum(),
            samples: [(Metric::P50, 500), (Metric::P99, 990), (Metric::P999, 999)]
                .map(percentile)
                .into(),
            work_counts,
            ..ProcessResult::default()
        })
    }
}

impl BackendForms for WakeLatency {
    fn direct<D: style::Direct>(self, _: &Bencher) -> MeasureResult {
        self.drive_on_pool(|mut station, inbox, next| {
            D::body(move |co| {
                loop {
                    if let Some(token) = station.outgoing() {
                        D::suspend(co, next.send(token))?;
                    }
                    if station.is_done() {
                        return Ok(station);
                    }
                    station.receive(D::suspend(co, inbox.receive())?);
                }
            })
        })
    }

    fn steps<S: Steps>(self, _: &Bencher) -> MeasureResult {
        struct Task {
            station: Option<Station>,
            inbox: Channel<Token>,
            next: Channel<Token>,
        }
        enum At {
            Start,
            Sent(Result<()>),
            Received(Result<Token>),
        }
        impl Routine for Task {
            type Label = At;
            type Output = Station;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                let mut station = self.station.take().expect("it has not returned");
                match label {
                    At::Start => {}
                    At::Sent(sent) => sent?,
                    At::Received(token) => station.receive(token?),
                }
                let outgoing = station.outgoing();
                if outgoing.is_none() && station.is_done() {
                    return co.finish(station);
                }
                self.station = Some(station);
                match outgoing {
                    Some(token) => co.suspend(self.next.send(token), At::Sent),
                    None => co.suspend(self.inbox.receive(), At::Received),
                }
            }
        }
        self.drive_on_pool(|station, inbox, next| {
            S::body(Task { station: Some(station), inbox, next })
        })
    }

    fn futures<F: style::Futures>(self, _: &Bencher) -> MeasureResult {
        self.drive_on_pool(|mut station, inbox, next| {
            F::body(move |co| async move {
                loop {
                    if let Some(token) = station.outgoing() {
                        F::suspend(&co, next.send(token)).await?;
                    }
                    if station.is_done() {
                        return Ok(station);
                    }
                    station.receive(F::suspend(&co, inbox.receive()).await?);
                }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warm_up_is_tallied_too() {
        let workload = WakeLatency { threads: 2, laps: 1, rounds: 0 };
        let mut hops = [3, 40].into_iter();
        let result = workload.drive(|| {
            let (mut station, (), ()) = workload.ring(|_| ((), ())).remove(0);
            station.receive(Token { sent: Instant::now(), hop: hops.next().unwrap() });
            vec![station]
        });
        let ProcessResult { iterations, checksum, .. } = result.unwrap();
        assert_eq!((iterations, checksum), (2, Checksum { sum: 43, count: 2 }));
    }
}
