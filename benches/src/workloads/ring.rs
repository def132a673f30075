//! `ring/N`: a switch among so many coroutines that caches matter.

use super::prelude::*;
use super::switch::{Add, add_direct, add_future};

/// Coroutine `k` of `0..live` answers `x` with `x + k`. Each lap resumes them all in turn with 1.
/// The answers are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ring {
    /// Coroutines in the ring.
    pub live: u64,
    /// Laps in an iteration.
    pub laps: u64,
}

impl Workload for Ring {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "One resume among many live coroutines that are taken in turn.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let largest = scale.pick(100, 100_000, 1_000_000);
        [10, 100, 1000, 10_000, 100_000, 1_000_000]
            .into_iter()
            .filter(|&live| live <= largest)
            .map(|live| Self { live, laps: BATCH.div_ceil(live) })
            .collect()
    }

    fn name(&self) -> String {
        format!("ring/{}", self.live)
    }

    fn swept_parameters(&self) -> Vec<&'static str> {
        vec!["live"]
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.live).times(self.laps)
    }
}

impl Ring {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        let ring = bencher.create_live_set(self.live, |k| create(k).started()).require_all()?;
        let mut lap =
            || ring.iter_mut().map(|coroutine| coroutine.resume(1).asked()).sum::<Checksum>();
        let bencher = bencher.with_min_warm_up_time(get_warm_up_time(self.live));
        bencher.iter(|| (0..self.laps).map(|_| lap()).sum())
    }
}

impl Forms for Ring {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |k| D::create(move |co| add_direct::<D>(co, k)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |k| create::<S>(Add(k)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |k| F::create(move |co| add_future::<F>(co, k)))
    }
}
