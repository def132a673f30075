//! `handler_sieve`: deeply nested handlers, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;
use crate::styles::{Created, Handle};

/// For each `i` of `2..n` the search asks whether `i` is prime. After a yes it goes on inside a new
/// coroutine, whose handler says no to multiples of `i` and otherwise asks outward. The driver says
/// yes. The checksum totals the primes, and the count is of handler visits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandlerSieve {
    /// The end of the search.
    pub n: u64,
}

impl Workload for HandlerSieve {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One visit of a request to one of many nested handlers.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(10, 2000, 60_000) }]
    }

    fn name(&self) -> String {
        "handler_sieve".into()
    }

    fn expected(&self) -> Checksum {
        let (mut primes, mut checksum) = (Vec::<u32>::new(), Checksum::default());
        for i in 2..self.n as u32 {
            let divisor = primes.iter().rev().position(|&prime| i.is_multiple_of(prime));
            checksum.count += divisor.unwrap_or(primes.len()) as u64 + 1;
            if divisor.is_none() {
                primes.push(i);
                checksum.sum += u64::from(i);
            }
        }
        checksum
    }
}

// A reply is a packed checksum: the number if it is prime and otherwise 0, and the handlers visited.
const VISIT: u64 = Checksum { sum: 0, count: 1 }.pack();

/// How far the search has come.
#[derive(Clone, Copy)]
struct Search {
    i: u64,
    end: u64,
    found: Checksum,
}

impl Search {
    /// Takes the reply about `i` and moves on. Returns `i` if it is prime.
    #[inline]
    fn advance(&mut self, reply: u64) -> Option<u64> {
        let reply = Checksum::unpack(reply);
        self.found += reply;
        self.i += 1;
        (reply.sum != 0).then_some(reply.sum)
    }
}

impl HandlerSieve {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(Search) -> C) -> MeasureResult {
        let search = Search { i: 2, end: self.n, found: Checksum::default() };
        bencher.iter(|| Checksum::unpack(create(search).serve(|i| Checksum::of(i).pack())))
    }
}

impl Forms for HandlerSieve {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        fn level<D: Direct>(mut search: Search) -> impl Coroutine {
            D::create(move |co| {
                let prime = loop {
                    if search.i == search.end {
                        return Ok(search.found.pack());
                    }
                    if let Some(prime) = search.advance(D::ask(co, search.i)?) {
                        break prime;
                    }
                };
                let (mut inner, mut event) = level::<D>(search).start();
                loop {
                    event = inner.resume(match event {
                        Event::Returned(found) => return Ok(found),
                        Event::Asked(i) if i.is_multiple_of(prime) => VISIT,
                        Event::Asked(i) => D::ask(co, i)? + VISIT,
                    });
                }
            })
        }
        self.drive(bencher, level::<D>)
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        fn level<S: Steps>(search: Search) -> Created {
            create::<S>(Level { search, prime: 0, inner: Handle::default() })
        }
        struct Level {
            search: Search,
            prime: u64,
            inner: Handle,
        }
        enum At {
            Start,
            Answered(Result<u64>),
            Relayed(Result<u64>),
        }
        impl Routine for Level {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                let mut event;
                match label {
                    At::Start if self.search.i == self.search.end => {
                        return co.finish(self.search.found.pack());
                    }
                    At::Start => return co.suspend(ask(self.search.i), At::Answered),
                    At::Answered(reply) => {
                        let Some(prime) = self.search.advance(reply?) else {
                            return co.goto(At::Start);
                        };
                        self.prime = prime;
                        (self.inner, event) = level::<C::Backend>(self.search).start();
                    }
                    At::Relayed(reply) => event = self.inner.resume(reply? + VISIT),
                }
                loop {
                    event = self.inner.resume(match event {
                        Event::Returned(found) => return co.finish(found),
                        Event::Asked(i) if i.is_multiple_of(self.prime) => VISIT,
                        Event::Asked(i) => return co.suspend(ask(i), At::Relayed),
                    });
                }
            }
        }
        self.drive(bencher, level::<S>)
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        fn level<F: Futures>(mut search: Search) -> impl Coroutine {
            F::create(move |co| async move {
                let prime = loop {
                    if search.i == search.end {
                        return Ok(search.found.pack());
                    }
                    let reply = F::ask(&co, search.i).await?;
                    if let Some(prime) = search.advance(reply) {
                        break prime;
                    }
                };
                let (mut inner, mut event) = level::<F>(search).start();
                loop {
                    event = inner.resume(match event {
                        Event::Returned(found) => return Ok(found),
                        Event::Asked(i) if i.is_multiple_of(prime) => VISIT,
                        Event::Asked(i) => F::ask(&co, i).await? + VISIT,
                    });
                }
            })
        }
        self.drive(bencher, level::<F>)
    }
}
