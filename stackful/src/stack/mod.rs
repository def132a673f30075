//! Where stacks come from: guarded slabs on Unix, and corosensei's own stacks elsewhere.

#[cfg(unix)]
mod cache;
mod counting;
#[cfg(not(unix))]
mod fallback;
#[cfg(unix)]
mod guard;
#[cfg(unix)]
mod mapping;
#[cfg(unix)]
mod overflow;
#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod slab;

#[cfg(unix)]
pub use cache::trim;
pub use counting::{enable_stack_counting, read_stack_count};
#[cfg(not(unix))]
pub(crate) use fallback::{Gauge, Stack, StackView};
#[cfg(not(unix))]
pub use fallback::{guard_kind, trim};
#[cfg(unix)]
pub use guard::guard_kind;
#[cfg(unix)]
pub(crate) use {cache::Stack, cache::StackView, slab::Gauge};

/// The size of a stack: a power of two from 32 KiB to 1 GiB. Up to 2 KiB of it goes to colouring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StackSize {
    log2: u8,
}

impl StackSize {
    /// 32 KiB. A panic that prints a backtrace needs about 23.
    pub const MIN: Self = Self { log2: 15 };
    /// 256 KiB.
    pub const DEFAULT: Self = Self { log2: 18 };
    /// 1 GiB.
    pub const MAX: Self = Self { log2: 30 };
    pub(crate) const LARGE: Self = Self { log2: 23 };

    /// The smallest size that holds `bytes`.
    ///
    /// # Panics
    /// Above [`MAX`](Self::MAX).
    pub const fn at_least(bytes: usize) -> Self {
        assert!(bytes <= Self::MAX.bytes(), "a stack cannot be larger than 1 GiB");
        if bytes <= Self::MIN.bytes() {
            Self::MIN
        } else {
            Self { log2: bytes.next_power_of_two().ilog2() as u8 }
        }
    }

    /// The largest size that fits `bytes`, which must be in range.
    #[inline(always)]
    pub(crate) const fn at_most(bytes: std::num::NonZeroUsize) -> Self {
        Self { log2: bytes.ilog2() as u8 }
    }

    /// The size in bytes.
    #[inline]
    pub const fn bytes(self) -> usize {
        1 << self.log2
    }
}

impl Default for StackSize {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How the page below each stack is made to fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// `MADV_GUARD_INSTALL`, from Linux 6.13. Only memory limits the number of stacks.
    Region,
    /// `mprotect`, which takes two mappings a stack. Linux allows about 30,000 by default.
    /// It is used wherever a guard region is refused or does not fault.
    /// `COROBENCH_GUARD=mprotect` in the environment chooses this even where there are regions.
    Mprotect,
    /// Whatever corosensei does on this platform.
    Platform,
}

impl std::fmt::Display for GuardKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Region => "MADV_GUARD_INSTALL",
            Self::Mprotect => "mprotect",
            Self::Platform => "the platform's own",
        })
    }
}

/// There is no stack for a coroutine. It goes to the completion, or to the frame that made the call.
#[derive(thiserror::Error, Debug)]
pub enum NoStack {
    /// Another guard would leave the process too few mappings for its threads and its heap.
    #[error(
        "no stack is left: {0} are guarded by mprotect, which is all that vm.max_map_count allows"
    )]
    MappingLimit(usize),
    /// The system refused.
    #[error("no stack is left: {0}")]
    System(#[from] std::io::Error),
}
