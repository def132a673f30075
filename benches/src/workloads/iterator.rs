//! `iterator`: a flat generator, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;

/// The coroutine emits `0..=n`, and the driver totals the values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlatIterator {
    /// The last value.
    pub n: u64,
}

impl Workload for FlatIterator {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One emitted value.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(5, 100_000, 40_000_000) }]
    }

    fn name(&self) -> String {
        "iterator".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::of(0) + Checksum::one_to(self.n)
    }
}

impl Forms for FlatIterator {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        bencher.iter(|| {
            let emitter = D::create(move |co| {
                for value in 0..self.n + 1 {
                    D::ask(co, value)?;
                }
                Ok(0)
            });
            emitter.drain()
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Emit(std::ops::Range<u64>);
        impl Routine for Emit {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                label.check()?;
                match self.0.next() {
                    Some(value) => co.suspend(ask(value), Label::Resumed),
                    None => co.finish(0),
                }
            }
        }
        bencher.iter(|| create::<S>(Emit(0..self.n + 1)).drain())
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        bencher.iter(|| {
            let emitter = F::create(move |co| async move {
                for value in 0..self.n + 1 {
                    F::ask(&co, value).await?;
                }
                Ok(0)
            });
            emitter.drain()
        })
    }
}
