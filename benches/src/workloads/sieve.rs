//! `sieve`: many live coroutines, from benchfx (<https://github.com/wasmfx/benchfx>).

use super::prelude::*;

/// Each prime gets a coroutine that answers whether it divides a candidate. The candidates 2, 3, 4, ...
/// are offered to them, oldest first, until one says yes. The checksum totals the primes, and the
/// count is of offers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sieve {
    /// Primes to find.
    pub primes: u64,
}

impl Workload for Sieve {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One offer of a candidate to a prime's coroutine.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { primes: scale.pick(10, 1000, 8100) }]
    }

    fn name(&self) -> String {
        "sieve".into()
    }

    fn expected(&self) -> Checksum {
        self.run(|prime| prime, |&mut prime, candidate| candidate.is_multiple_of(prime)).0
    }
}

impl Sieve {
    /// Finds the primes, and returns their filters too.
    fn run<T>(
        self,
        filter: impl Fn(u64) -> T,
        divides: impl Fn(&mut T, u64) -> bool,
    ) -> (Checksum, Vec<T>) {
        let (mut checksum, mut filters) =
            (Checksum::default(), Vec::with_capacity(self.primes as usize));
        let mut candidate = 2;
        while filters.len() < self.primes as usize {
            let composite = filters.iter_mut().any(|filter| {
                checksum.count += 1;
                divides(filter, candidate)
            });
            if !composite {
                checksum.sum += candidate;
                filters.push(filter(candidate));
            }
            candidate += 1;
        }
        (checksum, filters)
    }

    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        bencher.iter(|| {
            let divides =
                |filter: &mut C::Handle, candidate| filter.resume(candidate) == Event::Asked(1);
            let (checksum, filters) = self.run(|prime| create(prime).started(), divides);
            for mut filter in filters {
                filter.resume(END);
            }
            checksum
        })
    }
}

/// The candidate that tells a filter to return.
const END: u64 = 0;

impl Forms for Sieve {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |prime| {
            D::create(move |co| {
                let mut candidate = D::ask(co, 0)?;
                while candidate != END {
                    candidate = D::ask(co, candidate.is_multiple_of(prime).into())?;
                }
                Ok(0)
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Filter {
            prime: u64,
        }
        impl Routine for Filter {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start => co.suspend(ask(0), Label::Resumed),
                    Label::Resumed(reply) => match reply? {
                        END => co.finish(0),
                        candidate => co.suspend(
                            ask(candidate.is_multiple_of(self.prime).into()),
                            Label::Resumed,
                        ),
                    },
                }
            }
        }
        self.drive(bencher, |prime| create::<S>(Filter { prime }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |prime| {
            F::create(move |co| async move {
                let mut candidate = F::ask(&co, 0).await?;
                while candidate != END {
                    candidate = F::ask(&co, candidate.is_multiple_of(prime).into()).await?;
                }
                Ok(0)
            })
        })
    }
}
