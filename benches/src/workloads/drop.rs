//! `drop/16`: destroying a coroutine that has not finished.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;

/// `batch` coroutines are suspended `depth` calls deep, untimed, and then destroyed. Each call holds
/// a value with a destructor. The checksum counts the destructors that ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DropSuspended {
    /// Calls between the top of the coroutine and its suspension.
    pub depth: u64,
    /// Operations in an iteration.
    pub batch: u64,
}

impl Workload for DropSuspended {
    const GROUP: Group = Group::Core;
    const OPERATION: &str =
        "Destroy a coroutine that is suspended in a chain of calls, with a destructor in each.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { depth: 16, batch: 100 }]
    }

    fn name(&self) -> String {
        format!("drop/{}", self.depth)
    }

    fn expected(&self) -> Checksum {
        Checksum::of(self.depth).times(self.batch)
    }
}

/// Atomic only because `os-thread` runs destructors on other threads, one thread at a time.
static DESTROYED: AtomicU64 = AtomicU64::new(0);

/// The local of each call.
struct Resource;

impl Drop for Resource {
    #[inline]
    fn drop(&mut self) {
        DESTROYED.store(DESTROYED.load(Relaxed) + 1, Relaxed);
    }
}

impl DropSuspended {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn() -> C) -> MeasureResult {
        let mut coroutines = Vec::new();
        bencher.iter_with_stopwatch(|| {
            coroutines.extend((0..self.batch).map(|_| create().started()));
            let count = coroutines.len() as u64;
            DESTROYED.store(0, Relaxed);
            let stopwatch = Stopwatch::start();
            coroutines.clear();
            (stopwatch.stop(), Checksum { sum: DESTROYED.load(Relaxed), count })
        })
    }
}

impl Forms for DropSuspended {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn down<D: Direct>(co: &mut D::Co<'_>, levels: u64) -> Returned<D> {
            let _resource = Resource;
            keep_frame(if levels == 1 { D::ask(co, 0) } else { down::<D>(co, levels - 1) })
        }
        self.drive(bencher, || D::create(move |co| down::<D>(co, self.depth)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Down(u64, Resource);
        impl Routine for Down {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start if self.0 == 1 => co.suspend(ask(0), Label::Resumed),
                    Label::Start => co.call(Down(self.0 - 1, Resource), Label::Resumed),
                    Label::Resumed(reply) => co.finish(reply?),
                }
            }
        }
        self.drive(bencher, || create::<S>(Down(self.depth, Resource)))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn down<F: Futures>(co: &F::Co, levels: u64) -> Returned<F> {
            let _resource = Resource;
            match levels {
                1 => F::ask(co, 0).await,
                _ => Box::pin(down::<F>(co, levels - 1)).await,
            }
        }
        self.drive(bencher, || F::create(move |co| async move { down::<F>(&co, self.depth).await }))
    }
}
