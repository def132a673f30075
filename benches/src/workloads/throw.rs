//! `throw/16`: an error that travels up a call chain.

use super::descend::{Down, down_direct, down_future};
use super::prelude::*;

/// A coroutine suspends `depth` calls deep and is resumed with an error made beforehand. Its top
/// catches the error and descends again from 1, adding 1 in each call, to suspend with `depth + 1`.
/// Those values are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Throw {
    /// Calls between the top of the coroutine and its suspension.
    pub depth: u64,
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Throw {
    const GROUP: Group = Group::Core;
    const OPERATION: &str =
        "Descend, suspend, be resumed with an error made beforehand, and handle it at the top.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { depth: 16, batch: BATCH }]
    }

    fn name(&self) -> String {
        format!("throw/{}", self.depth)
    }

    fn expected(&self) -> Checksum {
        Checksum::of(self.depth + 1).times(self.batch)
    }
}

impl Throw {
    fn drive<C: Coroutine<Error: Fault>>(self, bencher: &Bencher, coroutine: C) -> MeasureResult {
        let mut coroutine = coroutine.started();
        let coroutine = black_box(&mut coroutine);
        let error = C::Error::make();
        bencher.iter(|| {
            (0..self.batch).map(|_| coroutine.resume_with(Err(error.clone())).asked()).sum()
        })
    }
}

impl Forms for Throw {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        let top = D::Fallible::create(move |co| {
            let mut caught = false;
            loop {
                caught = down_direct::<D::Fallible, 1>(co, self.depth, caught.into()).is_err();
            }
        });
        self.drive(bencher, top)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Top {
            depth: u64,
        }
        impl Routine for Top {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                let caught = matches!(label, Label::Resumed(Err(_)));
                co.call(Down::<1> { levels: self.depth, x: caught.into() }, Label::Resumed)
            }
        }
        self.drive(bencher, create::<S>(Top { depth: self.depth }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        let top = F::Fallible::create(move |co| async move {
            let mut caught = false;
            loop {
                let x = caught.into();
                caught = down_future::<F::Fallible, 1>(&co, self.depth, x).await.is_err();
            }
        });
        self.drive(bencher, top)
    }
}
