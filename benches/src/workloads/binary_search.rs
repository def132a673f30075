//! `binary_search`: Gor Nishanov's interleaved lookups, as kept in libseff
//! (<https://github.com/effect-handlers/libseff>).

use rand_mt::Mt64;

use super::prelude::*;

/// Each lookup in the array 0, 2, 4, ... is a coroutine that prefetches the middle element and
/// suspends before reading it. The driver rotates among 15 of them. The checksum is the hits, and the
/// count is of probes. The contender `plain` searches without prefetching.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BinarySearch {
    /// The size of the array of 32-bit integers.
    pub bytes: u64,
    /// Keys to look up.
    pub keys: u64,
    /// Times that each key is looked up.
    pub repeats: u64,
}

impl Workload for BinarySearch {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One lookup, divided by the base-2 logarithm of the array's length.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        let (bytes, keys, repeats) =
            scale.pick((16 << 10, 1024, 1), (6 << 20, 1 << 14, 1), (256 << 20, 1 << 20, 5));
        vec![Self { bytes, keys, repeats }]
    }

    fn name(&self) -> String {
        "binary_search".into()
    }

    fn expected(&self) -> Checksum {
        let (array, keys) = (self.array(), self.drawn_keys());
        keys.iter().map(|&key| search(&array, key)).sum::<Checksum>().times(self.repeats)
    }

    fn operation_count(&self) -> f64 {
        (self.keys * self.repeats) as f64 * (self.length() as f64).log2()
    }
}

const IN_FLIGHT: usize = 15;

/// A search that has not found its key yet.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    candidates: &'a [u32],
    key: u32,
}

impl Lookup<'_> {
    #[inline]
    fn middle(&self) -> Option<&u32> {
        self.candidates.get(self.candidates.len() / 2)
    }

    /// Starts to fetch the next element to probe. Returns whether there is one.
    #[inline]
    fn prefetch(&self) -> bool {
        self.middle().inspect(|&middle| prefetch(middle)).is_some()
    }

    /// Reads the middle element and halves the candidates. Returns whether it was the key.
    #[inline]
    fn probe(&mut self) -> bool {
        let (below, rest) = self.candidates.split_at(self.candidates.len() / 2);
        self.candidates = if rest[0] < self.key { &rest[1..] } else { below };
        rest[0] == self.key
    }
}

/// One lookup without a coroutine.
pub(crate) fn search(candidates: &[u32], key: u32) -> Checksum {
    let (mut lookup, mut checksum) = (Lookup { candidates, key }, Checksum::default());
    while checksum.sum == 0 && lookup.middle().is_some() {
        checksum += Checksum::of(lookup.probe().into());
    }
    checksum
}

#[inline]
fn prefetch(element: &u32) {
    const NON_TEMPORAL: i32 = 3;
    branches::prefetch_read_data::<_, NON_TEMPORAL>(element);
}

impl BinarySearch {
    fn length(self) -> u64 {
        self.bytes / 4
    }

    pub(crate) fn array(self) -> Vec<u32> {
        (0..self.length() as u32).map(|index| 2 * index).collect()
    }

    /// The keys that reproduce the original's outputs.
    pub(crate) fn drawn_keys(self) -> Vec<u32> {
        let largest = 2 * self.length();
        let mask = u64::MAX >> largest.leading_zeros();
        let mut random = Mt64::new(0);
        let draws = std::iter::repeat_with(|| random.next_u64() & mask);
        draws.filter(|&key| key <= largest).take(self.keys as usize).map(|key| key as u32).collect()
    }

    fn drive<C: Coroutine>(
        self,
        bencher: &Bencher,
        create: impl Fn(Lookup<'static>) -> C,
    ) -> MeasureResult {
        let (candidates, keys) = (&*self.array().leak(), self.drawn_keys());
        let lookups = || keys.iter().map(|&key| create(Lookup { candidates, key }));
        bencher.iter(|| (0..self.repeats).map(|_| take_turns(IN_FLIGHT, lookups())).sum())
    }
}

impl Forms for BinarySearch {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |mut lookup| {
            D::create(move |co| {
                while lookup.prefetch() {
                    D::ask(co, 0)?;
                    if lookup.probe() {
                        return Ok(1);
                    }
                }
                Ok(0)
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Search(Lookup<'static>);
        impl Routine for Search {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                if let Label::Resumed(reply) = label {
                    reply?;
                    if self.0.probe() {
                        return co.finish(1);
                    }
                }
                if self.0.prefetch() { co.suspend(ask(0), Label::Resumed) } else { co.finish(0) }
            }
        }
        self.drive(bencher, |lookup| create::<S>(Search(lookup)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |mut lookup| {
            F::create(move |co| async move {
                while lookup.prefetch() {
                    F::ask(&co, 0).await?;
                    if lookup.probe() {
                        return Ok(1);
                    }
                }
                Ok(0)
            })
        })
    }
}
