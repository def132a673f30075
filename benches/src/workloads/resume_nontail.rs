//! `resume_nontail`: work that is pending after each resume, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;

/// A coroutine asks with `n`, `n - 1`, ..., 1 and returns its seed. For each request the handler
/// first resumes the rest of the run, then combines the two. Each of 1,000 runs seeds the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResumeNontail {
    /// Requests in a run.
    pub n: u64,
}

impl Workload for ResumeNontail {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One request whose handler has work left after the resume.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(5, 500, 10_000) }]
    }

    fn name(&self) -> String {
        "resume_nontail".into()
    }

    fn expected(&self) -> Checksum {
        let run = |seed| (1..=self.n).fold(seed, |y, x| combine(x, y));
        Checksum { sum: (0..RUNS).fold(0, |seed, _| run(seed)), count: RUNS * self.n }
    }
}

const RUNS: u64 = 1000;

fn combine(x: u64, y: u64) -> u64 {
    (x + 37).abs_diff(503 * y) % 1009
}

impl ResumeNontail {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        fn handle(coroutine: &mut impl Resume, event: Event, count: &mut u64) -> u64 {
            match event {
                Event::Returned(seed) => seed,
                Event::Asked(x) => {
                    *count += 1;
                    let next = coroutine.resume(0);
                    combine(x, handle(coroutine, next, count))
                }
            }
        }
        bencher.iter(|| {
            let mut count = 0;
            let checksum = (0..RUNS).fold(0, |seed, _| {
                let (mut coroutine, first) = create(seed).start();
                handle(&mut coroutine, first, &mut count)
            });
            Checksum { sum: checksum, count }
        })
    }
}

impl Forms for ResumeNontail {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |seed| {
            D::create(move |co| {
                for x in (1..self.n + 1).rev() {
                    D::ask(co, x)?;
                }
                Ok(seed)
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Run {
            xs: std::ops::Range<u64>,
            seed: u64,
        }
        impl Routine for Run {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                label.check()?;
                match self.xs.next_back() {
                    Some(x) => co.suspend(ask(x), Label::Resumed),
                    None => co.finish(self.seed),
                }
            }
        }
        self.drive(bencher, |seed| create::<S>(Run { xs: 1..self.n + 1, seed }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |seed| {
            F::create(move |co| async move {
                for x in (1..self.n + 1).rev() {
                    F::ask(&co, x).await?;
                }
                Ok(seed)
            })
        })
    }
}
