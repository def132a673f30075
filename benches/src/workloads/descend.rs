//! `descend/D`: the cost of the calls around a suspension.

use super::depth::DEPTHS;
use super::prelude::*;
use super::switch::{answers, drive};

/// A coroutine descends `depth` calls and suspends. Resumed with each `x` of `0..batch`, it adds 1
/// in each return, descends again and suspends with `x + depth`. The answers are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Descend {
    /// Calls between the top of the coroutine and its suspension.
    pub depth: u64,
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Descend {
    const GROUP: Group = Group::Core;
    const OPERATION: &str =
        "Call down the given number of levels, suspend once, and return all the way up.";

    fn list_instances(_: Scale) -> Vec<Self> {
        DEPTHS.map(|depth| Self { depth, batch: BATCH }).into()
    }

    fn name(&self) -> String {
        format!("descend/{}", self.depth)
    }

    fn swept_parameters(&self) -> Vec<&'static str> {
        vec!["depth"]
    }

    fn expected(&self) -> Checksum {
        answers(self.batch, self.depth)
    }
}

impl Forms for Descend {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        let top = D::create(move |co| {
            let mut x = 0;
            loop {
                x = down_direct::<D, 0>(co, self.depth, x)?;
            }
        });
        drive(self.batch, bencher, top)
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
                let x = match label {
                    Label::Start => 0,
                    Label::Resumed(x) => x?,
                };
                co.call(Down::<0> { levels: self.depth, x }, Label::Resumed)
            }
        }
        drive(self.batch, bencher, create::<S>(Top { depth: self.depth }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        let top = F::create(move |co| async move {
            let mut x = 0;
            loop {
                x = not_inlined(down_future::<F, 0>(&co, self.depth, x)).await?;
            }
        });
        drive(self.batch, bencher, top)
    }
}

/// Descends `levels` calls, adding `STEP` to `x` in each, and asks with the sum. Each return adds 1
/// to the reply.
#[inline(never)]
pub(super) fn down_direct<D: Direct, const STEP: u64>(
    co: &mut D::Co<'_>,
    levels: u64,
    x: u64,
) -> Returned<D> {
    let reply = match levels {
        1 => D::ask(co, x + STEP),
        _ => down_direct::<D, STEP>(co, levels - 1, x + STEP),
    };
    Ok(keep_frame(reply)? + 1)
}

pub(super) struct Down<const STEP: u64> {
    pub levels: u64,
    pub x: u64,
}

impl<const STEP: u64> Routine for Down<STEP> {
    type Label = Label;
    type Output = u64;
    const START: Self::Label = Label::Start;

    #[inline(always)]
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
        match label {
            Label::Start if self.levels == 1 => co.suspend(ask(self.x + STEP), Label::Resumed),
            Label::Start => {
                co.call(Self { levels: self.levels - 1, x: self.x + STEP }, Label::Resumed)
            }
            Label::Resumed(reply) => co.finish(reply? + 1),
        }
    }
}

pub(super) async fn down_future<F: Futures, const STEP: u64>(
    co: &F::Co,
    levels: u64,
    x: u64,
) -> Returned<F> {
    let reply = match levels {
        1 => F::ask(co, x + STEP).await,
        _ => Box::pin(down_future::<F, STEP>(co, levels - 1, x + STEP)).await,
    };
    Ok(reply? + 1)
}
