//! The input sizes of a run.

/// How large the inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// The smallest inputs that exercise every code path, for tests.
    Small,
    /// Inputs whose iteration takes at most a few milliseconds.
    Default,
    /// The large inputs of `--full`.
    Full,
}

impl Scale {
    /// Selects the value for this scale.
    pub fn pick<T>(self, small: T, default: T, full: T) -> T {
        match self {
            Self::Small => small,
            Self::Default => default,
            Self::Full => full,
        }
    }

    /// The thread counts for parallel workloads: 1 and 2, then the largest power of two up to the
    /// core count at [`Scale::Default`], or every such power at [`Scale::Full`].
    pub fn thread_counts(self) -> impl Iterator<Item = usize> {
        let core_count = std::thread::available_parallelism().map_or(1, usize::from);
        let max_power = core_count.ilog2();
        let min_power = self.pick(max_power + 1, max_power, 2).max(2);
        [1, 2].into_iter().chain((min_power..=max_power).map(|power| 1 << power))
    }
}
