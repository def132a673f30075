//! `shape`: a program described by seven numbers, swept to find where the winner changes.

mod driver;
mod forms;
mod futures;

use corobench_reports::names::{self, Parameter};

use self::driver::REPLY;
use super::prelude::*;
use crate::arithmetic::{rounds_lasting, scramble};

/// `live` coroutines are resumed in turn, and replaced as they end. Each descends `depth` calls
/// once, and there suspends `suspensions` times. For each of those it descends `calls` further
/// levels, suspends, does `work_ns` of arithmetic on the reply, and adds 1 in each return.
///
/// The coroutines' ages are staggered, so any stretch of turns holds its share of creations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    depth: u64,
    calls: u64,
    frame_bytes: u64,
    live: u64,
    suspensions: u64,
    work_ns: u64,
    threads: u64,
    /// The rounds of arithmetic that take `work_ns` on this machine.
    rounds: u64,
    #[serde(skip)]
    place: Place,
}

/// Where a shape stands in a run, which decides its name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Place {
    #[default]
    Alone,
    Sweep(Parameter),
    /// In the grid of calls against live coroutines.
    Grid,
}

/// The default, and the only size that is compiled for peers.
const FRAME_BYTES: usize = 32;

/// The bytes that a frame writes on entry and keeps until it returns.
struct Locals<const N: usize>([u8; N]);

impl<const N: usize> Locals<N> {
    const NEW: Self = Self([0; N]);

    /// Makes the compiler keep the bytes in memory at this point.
    #[inline]
    fn touch(&mut self) {
        black_box(&mut self.0);
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            depth: 1,
            calls: 0,
            frame_bytes: FRAME_BYTES as u64,
            live: 1,
            suspensions: 100,
            work_ns: 0,
            threads: 1,
            rounds: 0,
            place: Place::Alone,
        }
    }
}

impl Shape {
    /// The values of `parameter` that can be measured.
    pub fn range(parameter: Parameter) -> std::ops::RangeInclusive<u64> {
        match parameter {
            Parameter::Depth => 1..=10_000,
            Parameter::Calls => 0..=10_000,
            Parameter::FrameBytes => 0..=16_384,
            Parameter::Live => 1..=10_000_000,
            Parameter::Suspensions => 1..=1_000_000_000,
            Parameter::WorkNs => 0..=10_000_000,
            Parameter::Threads => 1..=256,
        }
    }

    /// The value of `parameter`.
    pub fn get(mut self, parameter: Parameter) -> u64 {
        *self.field(parameter)
    }

    /// This shape with another value of `parameter`, which is brought within [`Shape::range`].
    /// Frames are compiled in powers of two from 16 bytes, so their size is rounded up to one.
    pub fn with(mut self, parameter: Parameter, value: u64) -> Self {
        let range = Self::range(parameter);
        *self.field(parameter) = value.clamp(*range.start(), *range.end());
        self.frame_bytes = self.frame_bytes.next_power_of_two().max(16);
        self.rounds = rounds_lasting(self.work_ns);
        self
    }

    /// The same as [`Shape::with`], but named as a point of the sweep of `parameter`.
    pub(crate) fn swept(self, parameter: Parameter, value: u64) -> Self {
        Self { place: Place::Sweep(parameter), ..self.with(parameter, value) }
    }

    /// Whether Rust peers run it. They run the same sweeps as the peers in other languages.
    pub(crate) fn runs_on_peers(self) -> bool {
        self.frame_bytes == FRAME_BYTES as u64
            && !matches!(self.place, Place::Grid | Place::Sweep(Parameter::Threads))
    }

    /// Whether it is a point of the sweep of calls.
    pub(crate) fn is_in_calls_sweep(self) -> bool {
        self.place == Place::Sweep(Parameter::Calls)
    }

    fn field(&mut self, parameter: Parameter) -> &mut u64 {
        match parameter {
            Parameter::Depth => &mut self.depth,
            Parameter::Calls => &mut self.calls,
            Parameter::FrameBytes => &mut self.frame_bytes,
            Parameter::Live => &mut self.live,
            Parameter::Suspensions => &mut self.suspensions,
            Parameter::WorkNs => &mut self.work_ns,
            Parameter::Threads => &mut self.threads,
        }
    }

    /// Turns that each thread takes in an iteration: a batch, or fewer if they are slow.
    fn turns(self) -> u64 {
        let frames = self.calls + self.depth.div_ceil(self.suspensions);
        let guessed_ns = self.work_ns + frames * (10 + self.frame_bytes / 32);
        (500_000 / guessed_ns).clamp(1, BATCH)
    }

    /// The default stack, or a larger one if the deepest chain with its bookkeeping needs it.
    fn stack_bytes(self) -> usize {
        let overhead = if cfg!(debug_assertions) { 512 } else { 128 };
        let chain = (self.depth + self.calls) * (self.frame_bytes + overhead);
        (chain as usize + (64 << 10)).max(corobench_stackful::StackSize::DEFAULT.bytes())
    }
}

fn sweep(parameter: Parameter, scale: Scale) -> Vec<u64> {
    match parameter {
        Parameter::Calls => (0..=8).chain([12, 16, 32, 64]).collect(),
        Parameter::Depth => vec![1, 2, 4, 16, 64, 256],
        Parameter::FrameBytes => vec![16, 128, 1024, 4096, 16_384],
        Parameter::Live => (0..=scale.pick(2, 5, 6)).map(|power| 10_u64.pow(power)).collect(),
        Parameter::Suspensions => vec![1, 2, 4, 10, 100, 1000],
        Parameter::WorkNs => vec![0, 10, 100, 1000, 10_000],
        Parameter::Threads => scale.thread_counts().map(|count| count as u64).collect(),
    }
}

impl Workload for Shape {
    const GROUP: Group = Group::Shape;
    const OPERATION: &str = "One suspension with its calls, its work and its share of a creation.";
    const CALIBRATED_FIELDS: &[&str] = &["rounds"];

    fn list_instances(scale: Scale) -> Vec<Self> {
        let sweeps = Parameter::ALL.into_iter().flat_map(|parameter| {
            sweep(parameter, scale).into_iter().map(move |it| Self::default().swept(parameter, it))
        });
        let lives: &[u64] =
            scale.pick(&[1, 100], &[1, 100, 10_000], &[1, 100, 10_000, 100_000, 1_000_000]);
        let grid = [0, 1, 2, 4, 16].into_iter().flat_map(|calls| {
            let row = Self { place: Place::Grid, ..Self::default() }.with(Parameter::Calls, calls);
            lives.iter().map(move |&live| row.with(Parameter::Live, live))
        });
        sweeps.chain(grid).collect()
    }

    fn name(&self) -> String {
        match self.place {
            Place::Alone => names::SHAPE.into(),
            Place::Sweep(parameter) => names::sweep(parameter, self.get(parameter)),
            Place::Grid => names::grid(self.calls, self.live),
        }
    }

    fn expected(&self) -> Checksum {
        let answer = scramble(REPLY, self.rounds).wrapping_add(self.calls);
        Checksum::of(answer).times(self.turns() * self.threads)
    }

    fn swept_parameters(&self) -> Vec<&'static str> {
        match self.place {
            Place::Alone => Vec::new(),
            Place::Sweep(parameter) => vec![parameter.name()],
            Place::Grid => vec![Parameter::Calls.name(), Parameter::Live.name()],
        }
    }

    fn rotation_key(&self) -> String {
        match self.place {
            // The whole grid would not fit in memory at once.
            Place::Alone | Place::Grid => self.name(),
            // Its point for one thread is also the first point of the sweep of calls.
            Place::Sweep(Parameter::Threads) => Parameter::Calls.name().into(),
            Place::Sweep(parameter) => parameter.name().into(),
        }
    }
}
