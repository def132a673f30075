//! `fibonacci_recursive`: calls that never suspend, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use super::prelude::*;

/// The doubly recursive Fibonacci function, written as a suspendable one. The count is of
/// suspensions, so it is 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FibonacciRecursive {
    /// The argument.
    pub n: u64,
}

impl Workload for FibonacciRecursive {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One call of a suspendable function that never suspends.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(5, 28, 42) }]
    }

    fn name(&self) -> String {
        "fibonacci_recursive".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: fibonacci(self.n), count: 0 }
    }

    fn operation_count(&self) -> f64 {
        (2 * fibonacci(self.n + 1) - 1) as f64
    }
}

fn fibonacci(n: u64) -> u64 {
    (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0
}

impl FibonacciRecursive {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn(u64) -> C) -> MeasureResult {
        bencher.iter(|| {
            let mut count = 0;
            let checksum = create(black_box(self.n)).serve(|_| {
                count += 1;
                0
            });
            Checksum { sum: checksum, count }
        })
    }
}

impl Forms for FibonacciRecursive {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn f<D: Direct>(co: &mut D::Co<'_>, n: u64) -> Returned<D> {
            if n < 2 {
                return Ok(n);
            }
            Ok(f::<D>(co, n - 1)? + keep_frame(f::<D>(black_box(co), n - 2))?)
        }
        self.drive(bencher, |n| D::create(move |co| f::<D>(co, n)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct F {
            n: u64,
            first: u64,
        }
        enum At {
            Start,
            First(Result<u64>),
            Second(Result<u64>),
        }
        impl Routine for F {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start if self.n < 2 => co.finish(self.n),
                    At::Start => co.call(F { n: self.n - 1, first: 0 }, At::First),
                    At::First(first) => {
                        self.first = first?;
                        co.call(F { n: self.n - 2, first: 0 }, At::Second)
                    }
                    At::Second(second) => co.finish(self.first + second?),
                }
            }
        }
        self.drive(bencher, |n| create::<S>(F { n, first: 0 }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn f<F: Futures>(co: &F::Co, n: u64) -> Returned<F> {
            if n < 2 {
                return Ok(n);
            }
            Ok(Box::pin(f::<F>(co, n - 1)).await? + Box::pin(f::<F>(black_box(co), n - 2)).await?)
        }
        self.drive(bencher, |n| F::create(move |co| async move { f::<F>(&co, n).await }))
    }
}
