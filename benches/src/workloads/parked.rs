//! `parked`: the memory that a suspended coroutine holds, and how many can exist.

use super::prelude::*;
use super::switch::{Add, add_direct, add_future};

/// The coroutines of [`Ring`](super::Ring) are started until there are `live` or no more can be
/// made, and memory is read. Then each is resumed with 1, and its answer less its `k` is accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parked {
    /// The most coroutines to try.
    pub live: u64,
}

impl Workload for Parked {
    const GROUP: Group = Group::Memory;
    const METHOD: Method = Method::Memory;
    const OPERATION: &str = "One suspended coroutine with its handle.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { live: scale.pick(1000, 100_000, 1_000_000) }]
    }

    fn name(&self) -> String {
        "parked".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::of(1)
    }
}

impl Parked {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        let LiveSet { coroutines, limit, mut memory } =
            bencher.create_live_set(self.live, |k| create(k).started());
        let live = coroutines.len() as u64;
        memory.push((Metric::MAX_LIVE, vec![live as f64]));
        let answer = |(k, coroutine): (u64, &mut C::Handle)| {
            let answer = coroutine.resume(1).asked();
            Checksum { sum: answer.sum.wrapping_sub(k), ..answer }
        };
        Ok(ProcessResult {
            iterations: live,
            checksum: (0..).zip(coroutines).map(answer).sum(),
            samples: memory,
            limit_reached: limit.is_some(),
            note: limit.map_or_default(|limit| limit.to_string()),
            ..ProcessResult::default()
        })
    }
}

impl Forms for Parked {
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
