//! `switch`: the round trip into a coroutine and back.

use super::prelude::*;

/// One long-lived coroutine answers each `x` of `0..batch` with `x + 1`. The answers are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Switch {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "One resume and one suspend, a u64 each way, through an opaque handle.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { batch: BATCH }]
    }

    fn name(&self) -> String {
        "switch".into()
    }

    fn expected(&self) -> Checksum {
        answers(self.batch, 1)
    }
}

/// What [`drive`] accumulates if the coroutine answers each `x` with `x + addend`.
pub(super) fn answers(batch: u64, addend: u64) -> Checksum {
    (0..batch).map(|x| Checksum::of(x + addend)).sum()
}

/// Resumes one long-lived coroutine with each of `0..batch`, and accumulates its answers.
pub(super) fn drive(batch: u64, bencher: &Bencher, coroutine: impl Coroutine) -> MeasureResult {
    let mut coroutine = coroutine.started();
    let coroutine = black_box(&mut coroutine);
    bencher.iter(|| (0..batch).map(|x| coroutine.resume(x).asked()).sum())
}

impl Forms for Switch {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        drive(self.batch, bencher, D::create(|co| add_direct::<D>(co, 1)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        drive(self.batch, bencher, create::<S>(Add(1)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        drive(self.batch, bencher, F::create(|co| add_future::<F>(co, 1)))
    }
}

/// Answers every `x` with `x + addend`.
#[inline(always)]
pub(super) fn add_direct<D: Direct>(co: &mut D::Co<'_>, addend: u64) -> Returned<D> {
    let mut x = 0;
    loop {
        x = D::ask(co, x + addend)?;
    }
}

pub(super) struct Add(pub u64);

impl Routine for Add {
    type Label = Label;
    type Output = u64;
    const START: Self::Label = Label::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        let x = match label {
            Label::Start => 0,
            Label::Resumed(reply) => reply?,
        };
        co.suspend(ask(x + self.0), Label::Resumed)
    }
}

// An `async fn` would hold a second copy of its arguments.
#[allow(clippy::manual_async_fn)]
pub(super) fn add_future<F: Futures>(co: F::Co, addend: u64) -> impl Future<Output = Returned<F>> {
    async move {
        let mut x = 0;
        loop {
            x = F::ask(&co, x + addend).await?;
        }
    }
}
