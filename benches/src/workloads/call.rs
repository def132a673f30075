//! `call`: what the ability to suspend costs a call that does not use it.

use std::mem::take;

use super::prelude::*;

/// A coroutine calls a function that could suspend but returns `x + 1`, for each `x` of `0..batch`.
/// The results are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Call {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "A suspendable call, not inlined, that finishes without suspending.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { batch: BATCH }]
    }

    fn name(&self) -> String {
        "call".into()
    }

    fn expected(&self) -> Checksum {
        Checksum::one_to(self.batch)
    }
}

/// The callee suspends on an argument above this, which it never gets but cannot rule out.
const SUSPEND_ABOVE: u64 = 1 << 30;

impl Call {
    /// Each resume makes the coroutine do a batch of calls, and suspend with their checksum.
    fn drive(self, bencher: &Bencher, coroutine: impl Coroutine) -> MeasureResult {
        let mut coroutine = coroutine.started();
        bencher.iter(|| Checksum::unpack(coroutine.resume(self.batch).asked().sum))
    }
}

impl Forms for Call {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn callee<D: Direct>(co: &mut D::Co<'_>, x: u64) -> Returned<D> {
            if x > SUSPEND_ABOVE { D::ask(co, x) } else { Ok(x + 1) }
        }
        let caller = D::create(|co| {
            let mut checksum = Checksum::default();
            loop {
                let batch = D::ask(co, take(&mut checksum).pack())?;
                for x in 0..batch {
                    checksum += Checksum::of(callee::<D>(co, x)?);
                }
            }
        });
        self.drive(bencher, caller)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Callee(u64);
        impl Routine for Callee {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(never)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start if self.0 > SUSPEND_ABOVE => {
                        co.suspend(ask(self.0), Label::Resumed)
                    }
                    Label::Start => co.finish(self.0 + 1),
                    Label::Resumed(reply) => co.finish(reply?),
                }
            }
        }
        struct Caller {
            batch: u64,
            checksum: Checksum,
        }
        enum At {
            Start,
            Told(Result<u64>),
            Called(Result<u64>),
        }
        impl Routine for Caller {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => {}
                    At::Told(batch) => self.batch = batch?,
                    At::Called(value) => self.checksum += Checksum::of(value?),
                }
                match self.checksum.count {
                    x if x < self.batch => co.call(Callee(x), At::Called),
                    _ => co.suspend(ask(take(&mut self.checksum).pack()), At::Told),
                }
            }
        }
        self.drive(bencher, create::<S>(Caller { batch: 0, checksum: Checksum::default() }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn callee<F: Futures>(co: &F::Co, x: u64) -> Returned<F> {
            if x > SUSPEND_ABOVE { F::ask(co, x).await } else { Ok(x + 1) }
        }
        let caller = F::create(|co| async move {
            let mut checksum = Checksum::default();
            loop {
                let batch = F::ask(&co, take(&mut checksum).pack()).await?;
                for x in 0..batch {
                    checksum += Checksum::of(not_inlined(callee::<F>(&co, x)).await?);
                }
            }
        });
        self.drive(bencher, caller)
    }
}
