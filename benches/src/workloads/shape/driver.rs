//! Resumes the coroutines of `shape` in turn, on each of its threads.

use std::sync::mpsc;
use std::thread;

use super::Shape;
use crate::workloads::prelude::*;

/// What every suspension is resumed with.
pub(super) const REPLY: u64 = 1;

/// What one coroutine is to do.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub calls: u32,
    pub suspensions: u32,
    pub rounds: u64,
    /// The value of its first suspension, which is what its predecessor returned.
    pub first: u64,
}

/// A pointer, so that the driver is compiled once for all frame sizes.
type Create<C> = fn(&Shape, Life) -> C;

/// One thread's coroutines.
struct Share<C: 'static> {
    coroutines: &'static mut [C],
    next: usize,
}

impl Shape {
    fn life(self, suspensions: u64, first: u64) -> Life {
        Life {
            calls: self.calls as u32,
            suspensions: suspensions as u32,
            rounds: self.rounds,
            first,
        }
    }

    fn populate<C: Coroutine>(self, bencher: &Bencher, create: Create<C>) -> LiveSet<C::Handle> {
        let staggered = |k| create(&self, self.life(1 + k % self.suspensions, 0)).started();
        bencher.create_live_set(self.live.div_ceil(self.threads), staggered)
    }

    fn take_turns<C: Coroutine>(
        self,
        share: &mut Share<C::Handle>,
        create: Create<C>,
        iterations: u64,
    ) -> Checksum {
        let (coroutines, mut next) = (&mut *share.coroutines, share.next);
        let mut checksum = Checksum::default();
        for _ in 0..iterations * self.turns() {
            let coroutine = &mut coroutines[next];
            checksum += match coroutine.resume(REPLY) {
                Event::Asked(value) => Checksum::of(value),
                Event::Returned(value) => {
                    let first;
                    (*coroutine, first) = create(&self, self.life(self.suspensions, value)).start();
                    first.asked()
                }
            };
            next = if next + 1 == coroutines.len() { 0 } else { next + 1 };
        }
        share.next = next;
        record_work();
        checksum
    }

    /// Each thread makes and resumes its own share, so no coroutine ever moves.
    pub(super) fn drive<C: Coroutine>(self, bencher: &Bencher, create: Create<C>) -> MeasureResult {
        let mut live_set = self.populate(bencher, create);
        let resident =
            live_set.memory.extract_if(.., |(metric, _)| *metric == Metric::RESIDENT_BYTES);
        let memory: Vec<_> = resident.collect();
        let mut own = Share { coroutines: live_set.require_all()?, next: 0 };
        let help = move |orders: mpsc::Receiver<u64>, results: mpsc::SyncSender<_>| {
            let mut share = self
                .populate(bencher, create)
                .require_all()
                .map(|coroutines| Share { coroutines, next: 0 });
            for iterations in orders {
                let share = share.as_mut().map_err(|failure| failure.clone());
                _ = results.send(share.map(|share| self.take_turns(share, create, iterations)));
            }
        };
        thread::scope(|scope| {
            let mut helpers = Vec::new();
            for _ in 1..self.threads {
                let ((order, orders), (result, results)) =
                    (mpsc::sync_channel(1), mpsc::sync_channel(1));
                scope.spawn(move || help(orders, result));
                // An empty order waits until the share is made.
                _ = order.send(0);
                results.recv().expect("a helper thread panicked")?;
                helpers.push((order, results));
            }
            // A slice must start with every coroutine in the cache, as far as they fit.
            let lap_iterations = (own.coroutines.len() as u64).div_ceil(self.turns());
            let bencher = bencher.with_min_warm_up_time(get_warm_up_time(self.live));
            let mut result =
                bencher.with_min_warm_up(lap_iterations).iter_custom(&mut |iterations| {
                    let stopwatch = Stopwatch::start();
                    helpers.iter().for_each(|(order, _)| _ = order.send(iterations));
                    let own = self.take_turns(&mut own, create, iterations);
                    let others =
                        helpers.iter().flat_map(|(_, results)| results.recv()).flatten().sum();
                    (stopwatch.stop(), own + others)
                })?;
            result.samples.extend(memory);
            Ok(result)
        })
    }
}
