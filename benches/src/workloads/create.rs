//! `create`: the whole life of a coroutine, on warm memory.

use super::prelude::*;

/// For each `x` of `0..batch`, a new coroutine suspends with `x`, is resumed with it, and returns
/// `x + 1`. The results are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Create {
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Create {
    const GROUP: Group = Group::Core;
    const OPERATION: &str =
        "Make a coroutine, run it to one suspension, resume it to its end and destroy it.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { batch: BATCH }]
    }

    fn name(&self) -> String {
        "create".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.batch)
    }
}

impl Create {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        let live_and_die = |x| {
            let (mut coroutine, first) = black_box(create(x)).start();
            coroutine.resume(first.asked().sum).returned()
        };
        bencher.iter(|| (0..self.batch).map(&live_and_die).sum())
    }
}

impl Forms for Create {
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

#[inline]
pub(super) fn once_direct<D: Direct>(x: u64) -> impl Coroutine {
    D::create(move |co| Ok(D::ask(co, x)? + 1))
}

pub(super) struct Once(pub u64);

impl Routine for Once {
    type Label = Label;
    type Output = u64;
    const START: Self::Label = Label::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        match label {
            Label::Start => co.suspend(ask(self.0), Label::Resumed),
            Label::Resumed(reply) => co.finish(reply? + 1),
        }
    }
}

#[inline]
pub(super) fn once_future<F: Futures>(x: u64) -> impl Coroutine {
    F::create(move |co| async move { Ok(F::ask(&co, x).await? + 1) })
}
