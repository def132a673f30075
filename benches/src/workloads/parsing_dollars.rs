//! `parsing_dollars`: three nested handlers, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use std::mem::take;

use super::prelude::*;
use crate::styles::{Created, Handle};

/// A parser reads lines of dollars and emits their lengths. It runs inside a feeder that supplies
/// lines of 0 to `n` dollars and then stops, inside a catcher of that stop, inside the driver, which
/// totals what is emitted. Each handler passes outward what it does not handle. The count is of reads
/// and emits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParsingDollars {
    /// The length of the last line.
    pub n: u64,
}

impl Workload for ParsingDollars {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One read or emit by a parser inside three handlers.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(10, 450, 20_000) }]
    }

    fn name(&self) -> String {
        "parsing_dollars".into()
    }

    fn expected(&self) -> Checksum {
        let dollars = Checksum::one_to(self.n).sum;
        Checksum { sum: dollars, count: (dollars + self.n + 2) + (self.n + 1) }
    }
}

// Requests. One below `STOP` emits its value; `STOP` carries the number of reads in its low bits.
const READ: u64 = u64::MAX;
const STOP: u64 = 1 << 62;

const DOLLAR: u64 = b'$' as u64;
const NEWLINE: u64 = b'\n' as u64;

/// The feeder's state.
#[derive(Default)]
struct Text {
    lines: u64,
    dollars_left: u64,
    reads: u64,
}

/// What a handler does with an event of the coroutine inside it.
enum Handling {
    Reply(u64),
    PassOutward(u64),
    Return(u64),
}

impl Text {
    #[inline]
    fn feed(&mut self, n: u64, event: Event) -> Handling {
        match event {
            Event::Asked(READ) => self.reads += 1,
            Event::Asked(other) => return Handling::PassOutward(other),
            Event::Returned(value) => return Handling::Return(value),
        }
        if self.lines > n {
            Handling::PassOutward(STOP | self.reads)
        } else if self.dollars_left == 0 {
            self.lines += 1;
            self.dollars_left = self.lines;
            Handling::Reply(NEWLINE)
        } else {
            self.dollars_left -= 1;
            Handling::Reply(DOLLAR)
        }
    }
}

fn catch(event: Event) -> Handling {
    match event {
        Event::Asked(request) if request >= STOP => Handling::Return(request - STOP),
        Event::Asked(other) => Handling::PassOutward(other),
        Event::Returned(value) => Handling::Return(value),
    }
}

impl ParsingDollars {
    fn drive<C: Coroutine>(self, bencher: &Bencher, catcher: impl Fn() -> C) -> MeasureResult {
        bencher.iter(|| {
            let mut emitted = Checksum::default();
            let reads = catcher().serve(|length| {
                emitted += Checksum::of(length);
                0
            });
            emitted + Checksum { sum: 0, count: reads }
        })
    }

    fn feeder(self) -> impl FnMut(Event) -> Handling + Send + 'static {
        let mut text = Text::default();
        move |event| text.feed(self.n, event)
    }
}

impl Forms for ParsingDollars {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        fn parser<D: Direct>() -> impl Coroutine {
            D::create(|co| {
                let mut dollars = 0;
                loop {
                    match D::ask(co, READ)? {
                        DOLLAR => dollars += 1,
                        NEWLINE => _ = D::ask(co, take(&mut dollars))?,
                        _ => return D::ask(co, STOP),
                    }
                }
            })
        }
        fn handler<D: Direct, C: Coroutine>(
            inner: impl FnOnce() -> C + Send + 'static,
            mut handle: impl FnMut(Event) -> Handling + Send + 'static,
        ) -> impl Coroutine {
            D::create(move |co| {
                let (mut inner, mut event) = inner().start();
                loop {
                    event = inner.resume(match handle(event) {
                        Handling::Reply(reply) => reply,
                        Handling::PassOutward(request) => D::ask(co, request)?,
                        Handling::Return(value) => return Ok(value),
                    });
                }
            })
        }
        self.drive(bencher, || {
            handler::<D, _>(move || handler::<D, _>(parser::<D>, self.feeder()), catch)
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Parser {
            dollars: u64,
        }
        enum At {
            Start,
            Read(Result<u64>),
            Emitted(Result<u64>),
            Stopped(Result<u64>),
        }
        impl Routine for Parser {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => {}
                    At::Read(character) => match character? {
                        DOLLAR => self.dollars += 1,
                        NEWLINE => return co.suspend(ask(take(&mut self.dollars)), At::Emitted),
                        _ => return co.suspend(ask(STOP), At::Stopped),
                    },
                    At::Emitted(reply) => _ = reply?,
                    At::Stopped(reply) => return co.finish(reply?),
                }
                co.suspend(ask(READ), At::Read)
            }
        }
        struct Handler<H> {
            unstarted: Option<Created>,
            inner: Handle,
            handle: H,
        }
        impl<H: FnMut(Event) -> Handling + Send + 'static> Routine for Handler<H> {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                let mut event;
                match label {
                    Label::Start => {
                        (self.inner, event) = self.unstarted.take().expect("it starts once").start()
                    }
                    Label::Resumed(reply) => event = self.inner.resume(reply?),
                }
                loop {
                    event = self.inner.resume(match (self.handle)(event) {
                        Handling::Reply(reply) => reply,
                        Handling::PassOutward(request) => {
                            return co.suspend(ask(request), Label::Resumed);
                        }
                        Handling::Return(value) => return co.finish(value),
                    });
                }
            }
        }
        fn handler<S: Steps>(
            inner: Created,
            handle: impl FnMut(Event) -> Handling + Send + 'static,
        ) -> Created {
            create::<S>(Handler { unstarted: Some(inner), inner: Handle::default(), handle })
        }
        self.drive(bencher, || {
            handler::<S>(handler::<S>(create::<S>(Parser { dollars: 0 }), self.feeder()), catch)
        })
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        fn parser<F: Futures>() -> impl Coroutine {
            F::create(|co| async move {
                let mut dollars = 0;
                loop {
                    match F::ask(&co, READ).await? {
                        DOLLAR => dollars += 1,
                        NEWLINE => _ = F::ask(&co, take(&mut dollars)).await?,
                        _ => return F::ask(&co, STOP).await,
                    }
                }
            })
        }
        fn handler<F: Futures>(
            inner: impl Coroutine,
            mut handle: impl FnMut(Event) -> Handling + 'static,
        ) -> impl Coroutine {
            F::create(move |co| async move {
                let (mut inner, mut event) = inner.start();
                loop {
                    event = inner.resume(match handle(event) {
                        Handling::Reply(reply) => reply,
                        Handling::PassOutward(request) => F::ask(&co, request).await?,
                        Handling::Return(value) => return Ok(value),
                    });
                }
            })
        }
        self.drive(bencher, || handler::<F>(handler::<F>(parser::<F>(), self.feeder()), catch))
    }
}
