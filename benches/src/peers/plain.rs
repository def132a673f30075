//! `plain`: the same work with no coroutine, as the floor under the others.

use std::hint::black_box;

use corobench_harness::{Bencher, Checksum, Contender, Implementations, MeasureResult};
use corobench_reports::Design;

use super::{Thrown, create_peer};
use crate::styles::{Coroutine, Event, Fault, Resume, keep_frame};
use crate::workloads::{
    BinarySearch, Call, Compute, Descend, FibonacciRecursive, Hanoi, Login, Switch, Throw,
    binary_search,
};

pub(super) fn create_contender() -> Contender {
    let description = "ordinary calls and callbacks, with no coroutine";
    let forms = Implementations::default()
        .with(switch)
        .with(call)
        .with(descend)
        .with(throw)
        .with(login)
        .with(fibonacci)
        .with(hanoi)
        .with(search)
        .with(compute)
        .filter_instances(|workload: &Compute| workload.threads == 1);
    create_peer("plain", Design::Baseline, "", description, forms)
}

fn switch(workload: Switch, bencher: &Bencher) -> MeasureResult {
    let callback = black_box::<&dyn Fn(u64) -> u64>(&|x| x + 1);
    bencher.iter(|| (0..workload.batch).map(|x| Checksum::of(callback(x))).sum())
}

fn call(workload: Call, bencher: &Bencher) -> MeasureResult {
    #[inline(never)]
    fn callee(x: u64) -> u64 {
        keep_frame(x + 1)
    }
    bencher.iter(|| (0..workload.batch).map(|x| Checksum::of(callee(x))).sum())
}

fn descend(workload: Descend, bencher: &Bencher) -> MeasureResult {
    #[inline(never)]
    fn down(levels: u64, x: u64) -> u64 {
        keep_frame(if levels == 1 { x } else { down(levels - 1, x) }) + 1
    }
    bencher.iter(|| (0..workload.batch).map(|x| Checksum::of(down(workload.depth, x))).sum())
}

fn throw(workload: Throw, bencher: &Bencher) -> MeasureResult {
    type Leaf<'a> = dyn FnMut(u64) -> Result<u64, Thrown> + 'a;
    #[inline(never)]
    fn down(levels: u64, x: u64, leaf: &mut Leaf<'_>) -> Result<u64, Thrown> {
        Ok(keep_frame(if levels == 1 { leaf(x + 1) } else { down(levels - 1, x + 1, leaf) })? + 1)
    }
    let (error, mut caught) = (Thrown::make(), true);
    bencher.iter(|| {
        let mut checksum = Checksum::default();
        let mut leaf = |x| {
            checksum += Checksum::of(x);
            Err(error.clone())
        };
        let leaf = black_box::<&mut Leaf<'_>>(&mut leaf);
        for _ in 0..workload.batch {
            caught = down(workload.depth, caught.into(), leaf).is_err();
        }
        checksum
    })
}

/// A program in callback style: each request comes with a boxed closure that takes the reply.
enum Step {
    Ask(u64, Box<dyn FnOnce(u64) -> Step>),
    Done(u64),
}

/// Such a program and its argument.
struct Beginning(fn(u64) -> Step, u64);

/// The services' side: the callback that waits for their reply.
struct Waiting(Option<Box<dyn FnOnce(u64) -> Step>>);

impl Waiting {
    fn accept(&mut self, step: Step) -> Event {
        match step {
            Step::Done(value) => Event::Returned(value),
            Step::Ask(request, callback) => {
                self.0 = Some(black_box(callback));
                Event::Asked(request)
            }
        }
    }
}

impl Coroutine for Beginning {
    type Error = !;
    type Handle = Waiting;

    fn start(self) -> (Waiting, Event) {
        let mut waiting = Waiting(None);
        let event = waiting.accept(self.0(self.1));
        (waiting, event)
    }
}

impl Resume for Waiting {
    type Error = !;

    fn resume_with(&mut self, Ok(reply): Result<u64, !>) -> Event {
        let callback = self.0.take().expect("a callback is waiting");
        self.accept(callback(reply))
    }
}

fn login(workload: Login, bencher: &Bencher) -> MeasureResult {
    fn login(id: u64) -> Step {
        let logged_in = move |user| {
            let stored = move |row| Step::Done(Login::checked(id, row));
            Step::Ask(user, Box::new(stored))
        };
        Step::Ask(id, Box::new(logged_in))
    }
    workload.drive(bencher, |id| Beginning(login, id))
}

fn fibonacci(workload: FibonacciRecursive, bencher: &Bencher) -> MeasureResult {
    #[inline(never)]
    fn f(n: u64) -> u64 {
        if n < 2 { n } else { f(n - 1) + keep_frame(f(n - 2)) }
    }
    bencher.iter(|| Checksum { sum: f(black_box(workload.n)), count: 0 })
}

fn hanoi(workload: Hanoi, bencher: &Bencher) -> MeasureResult {
    bencher.iter(|| {
        let mut checksum = Checksum::default();
        let mut emit = |step| checksum += Checksum::of(step);
        workload.tower().solve(black_box::<&mut dyn FnMut(u64)>(&mut emit));
        checksum
    })
}

fn search(workload: BinarySearch, bencher: &Bencher) -> MeasureResult {
    let (array, keys) = (workload.array(), workload.drawn_keys());
    let once = |_| {
        black_box(&keys).iter().map(|&key| binary_search::search(&array, key)).sum::<Checksum>()
    };
    bencher.iter(|| (0..workload.repeats).map(once).sum())
}

fn compute(workload: Compute, bencher: &Bencher) -> MeasureResult {
    let task = |k| (0..workload.slices).fold(black_box(k), |x, _| workload.slice(x));
    bencher.iter(|| (1..=workload.tasks).map(task).map(Checksum::of).sum())
}
