//! `create/cold`: the whole life of a coroutine, on memory never used before.

use super::create::{Once, once_direct, once_future};
use super::prelude::*;

/// [`Create`](super::Create) with every coroutine started before any ends, so that none can reuse
/// another's memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreateCold {
    /// Coroutines alive at once.
    pub live: u64,
}

impl Workload for CreateCold {
    const GROUP: Group = Group::Core;
    const METHOD: Method = Method::Cold;
    const OPERATION: &str = "The same as create, on memory never used before.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { live: scale.pick(100, 2000, 2000) }]
    }

    fn name(&self) -> String {
        "create/cold".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.live)
    }
}

impl CreateCold {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        bencher.iter(|| {
            let mut coroutines: Vec<_> = (0..self.live).map(|x| create(x).started()).collect();
            black_box(&mut coroutines);
            (0..).zip(coroutines).map(|(x, mut coroutine)| coroutine.resume(x).returned()).sum()
        })
    }
}

impl Forms for CreateCold {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, once_direct::<D>)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |x| create::<S>(Once(x)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, once_future::<F>)
    }
}
