//! `countdown`: bare round trips, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;

/// The driver owns a cell that holds `n`. The coroutine asks for its value, and returns at 0;
/// otherwise it asks to store one less, and starts over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Countdown {
    /// The first value of the cell.
    pub n: u64,
}

impl Workload for Countdown {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One request to read or write the driver's cell.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(5, 50_000, 200_000_000) }]
    }

    fn name(&self) -> String {
        "countdown".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: 0, count: 2 * self.n + 1 }
    }
}

/// The request to read the cell. Any other request is a value to store.
const GET: u64 = u64::MAX;

impl Countdown {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn() -> C) -> MeasureResult {
        bencher.iter(|| {
            let (mut cell, mut count) = (self.n, 0);
            let checksum = create().serve(|request| {
                count += 1;
                if request != GET {
                    cell = request;
                }
                cell
            });
            Checksum { sum: checksum, count }
        })
    }
}

impl Forms for Countdown {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, || {
            D::create(|co| {
                loop {
                    match D::ask(co, GET)? {
                        0 => return Ok(0),
                        value => D::ask(co, value - 1)?,
                    };
                }
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct CountDown;
        enum At {
            Start,
            Got(Result<u64>),
            Stored(Result<u64>),
        }
        impl Routine for CountDown {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => co.suspend(ask(GET), At::Got),
                    At::Got(value) => match value? {
                        0 => co.finish(0),
                        value => co.suspend(ask(value - 1), At::Stored),
                    },
                    At::Stored(reply) => {
                        reply?;
                        co.suspend(ask(GET), At::Got)
                    }
                }
            }
        }
        self.drive(bencher, || create::<S>(CountDown))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, || {
            F::create(|co| async move {
                loop {
                    match F::ask(&co, GET).await? {
                        0 => return Ok(0),
                        value => F::ask(&co, value - 1).await?,
                    };
                }
            })
        })
    }
}
