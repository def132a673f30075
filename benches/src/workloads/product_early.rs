//! `product_early`: discarding frames, from effect-handlers-bench
//! (<https://github.com/effect-handlers/effect-handlers-bench>).

use corobench_continuation::Exception;

use super::prelude::*;

/// The list 1000, 999, ..., 0 is multiplied by non-tail recursion, which aborts to the top on meeting
/// the 0. That is done `n` times. The checksum totals the products, and the count is of aborts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProductEarly {
    /// How many products are taken.
    pub n: u64,
}

impl Workload for ProductEarly {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "A descent of 1,000 calls that is aborted by an error.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { n: scale.pick(5, 100, 100_000) }]
    }

    fn name(&self) -> String {
        "product_early".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: 0, count: self.n }
    }
}

/// Room for 1,000 frames, even of a debug build.
const STACK_BYTES: usize = 1 << 20;

struct List {
    head: u64,
    tail: Option<&'static List>,
}

impl ProductEarly {
    fn drive<C: Coroutine>(
        self,
        bencher: &Bencher,
        create: impl Fn(&'static List) -> C,
    ) -> MeasureResult {
        let prepend = |tail, head| &*Box::leak(Box::new(List { head, tail: Some(tail) }));
        let list = (1..=1000).fold(&List { head: 0, tail: None }, prepend);
        bencher.iter(|| Checksum::unpack(create(black_box(list)).start().1.returned().sum))
    }
}

fn outcome<E>(product: Result<u64, E>) -> Checksum {
    product.map_or(Checksum::of(0), |checksum| Checksum { sum: checksum, count: 0 })
}

impl Forms for ProductEarly {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn product<E: Fault>(list: &List, abort: &E) -> Result<u64, E> {
            match (list.head, list.tail) {
                (0, _) => Err(abort.clone()),
                (head, None) => Ok(head),
                (head, Some(tail)) => Ok(head.wrapping_mul(keep_frame(product(tail, abort))?)),
            }
        }
        self.drive(bencher, |list| {
            D::create_with_stack(STACK_BYTES, move |_| {
                let abort = <D::Fallible as Style>::Error::make();
                Ok((0..self.n).map(|_| outcome(product(list, &abort))).sum::<Checksum>().pack())
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        #[derive(Clone, Copy)]
        struct Product {
            list: &'static List,
            abort: &'static Exception,
        }
        impl Routine for Product {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match (label, self.list.head, self.list.tail) {
                    (Label::Start, 0, _) => Err(self.abort.clone()),
                    (Label::Start, head, None) => co.finish(head),
                    (Label::Start, _, Some(list)) => {
                        co.call(Product { list, ..*self }, Label::Resumed)
                    }
                    (Label::Resumed(rest), head, _) => co.finish(head.wrapping_mul(rest?)),
                }
            }
        }
        struct Top {
            product: Product,
            runs: std::ops::Range<u64>,
            checksum: Checksum,
        }
        impl Routine for Top {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                if let Label::Resumed(product) = label {
                    self.checksum += outcome(product);
                }
                match self.runs.next() {
                    Some(_) => co.call(self.product, Label::Resumed),
                    None => co.finish(self.checksum.pack()),
                }
            }
        }
        let abort = &*Box::leak(Box::new(Exception::make()));
        self.drive(bencher, |list| {
            create::<S>(Top {
                product: Product { list, abort },
                runs: 0..self.n,
                checksum: Checksum::default(),
            })
        })
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn product<E: Fault>(list: &List, abort: &E) -> Result<u64, E> {
            match (list.head, list.tail) {
                (0, _) => Err(abort.clone()),
                (head, None) => Ok(head),
                (head, Some(tail)) => Ok(head.wrapping_mul(Box::pin(product(tail, abort)).await?)),
            }
        }
        self.drive(bencher, |list| {
            F::create(move |_| async move {
                let abort = <F::Fallible as Style>::Error::make();
                let mut checksum = Checksum::default();
                for _ in 0..self.n {
                    checksum += outcome(product(list, &abort).await);
                }
                Ok(checksum.pack())
            })
        })
    }
}
