//! `c10m`: churn of short-lived coroutines, from benchfx (<https://github.com/wasmfx/benchfx>).

use std::mem::{MaybeUninit, replace};

use super::prelude::*;

/// Slots are filled with new coroutines. Each suspends once, touches 32 KiB of stack and returns 1.
/// Each turn runs the next slot's coroutine to its end and replaces it; then the rest are finished.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct C10m {
    /// Coroutines that exist at once.
    pub slots: u64,
    /// Coroutines that are replaced.
    pub turns: u64,
}

impl Workload for C10m {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One coroutine that suspends once and then touches 32 KiB of stack.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let (slots, turns) = scale.pick((10, 100), (10_000, 90_000), (10_000, 10_000_000));
        vec![Self { slots, turns }]
    }

    fn name(&self) -> String {
        "c10m".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::of(1).times(self.slots + self.turns)
    }
}

#[inline(never)]
fn touch_stack() -> u64 {
    let mut pages = [const { MaybeUninit::<u8>::uninit() }; 32 << 10];
    for byte in pages.iter_mut().step_by(4 << 10) {
        byte.write(1);
    }
    black_box(&mut pages);
    1
}

impl C10m {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn() -> C) -> MeasureResult {
        let finish = |coroutine: C| {
            let (mut coroutine, first) = coroutine.start();
            let count = first.asked().count;
            Checksum { count, ..coroutine.resume(0).returned() }
        };
        bencher.iter(|| {
            let mut slots: Vec<C> = (0..self.slots).map(|_| create()).collect();
            let turns = (0..slots.len()).cycle().take(self.turns as usize);
            let churned: Checksum =
                turns.map(|slot| finish(replace(&mut slots[slot], create()))).sum();
            churned + slots.into_iter().map(finish).sum()
        })
    }
}

impl Forms for C10m {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, || {
            D::create(|co| {
                D::ask(co, 0)?;
                Ok(touch_stack())
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Request;
        impl Routine for Request {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start => co.suspend(ask(0), Label::Resumed),
                    Label::Resumed(reply) => reply.and_then(|_| co.finish(touch_stack())),
                }
            }
        }
        self.drive(bencher, || create::<S>(Request))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, || {
            F::create(|co| async move {
                F::ask(&co, 0).await?;
                Ok(touch_stack())
            })
        })
    }
}
