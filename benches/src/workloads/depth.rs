//! `depth/D`: whether a switch costs more from deep in a call chain.

use super::prelude::*;
use super::switch::{Add, add_direct, answers, drive};

pub(super) const DEPTHS: [u64; 5] = [1, 4, 16, 64, 256];

/// A coroutine descends `depth` calls once, counting them. There it answers each `x` of `0..batch`
/// with `x + depth`. The answers are accumulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Depth {
    /// Calls between the top of the coroutine and its suspension.
    pub depth: u64,
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for Depth {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "A round trip from the leaf of a chain of calls that is built once.";

    fn list_instances(_: Scale) -> Vec<Self> {
        DEPTHS.map(|depth| Self { depth, batch: BATCH }).into()
    }

    fn name(&self) -> String {
        format!("depth/{}", self.depth)
    }

    fn swept_parameters(&self) -> Vec<&'static str> {
        vec!["depth"]
    }

    fn expected(&self) -> Checksum {
        answers(self.batch, self.depth)
    }
}

impl Forms for Depth {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn down<D: Direct>(co: &mut D::Co<'_>, level: u64, depth: u64) -> Returned<D> {
            if level < depth {
                return keep_frame(down::<D>(co, level + 1, depth));
            }
            add_direct::<D>(co, level)
        }
        drive(self.batch, bencher, D::create(move |co| down::<D>(co, 1, self.depth)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Down {
            level: u64,
            depth: u64,
        }
        impl Routine for Down {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start if self.level < self.depth => {
                        co.call(Down { level: self.level + 1, ..*self }, Label::Resumed)
                    }
                    Label::Start => co.call(Add(self.level), Label::Resumed),
                    Label::Resumed(result) => co.finish(result?),
                }
            }
        }
        drive(self.batch, bencher, create::<S>(Down { level: 1, depth: self.depth }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn down<F: Futures>(co: &F::Co, level: u64, depth: u64) -> Returned<F> {
            if level < depth {
                return Box::pin(down::<F>(co, level + 1, depth)).await;
            }
            // Awaiting `add_future` would put one more poll in the chain.
            let mut x = 0;
            loop {
                x = F::ask(co, x + level).await?;
            }
        }
        let top = F::create(move |co| async move { down::<F>(&co, 1, self.depth).await });
        drive(self.batch, bencher, top)
    }
}
