//! The evidence that a contender did the work.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// The sum of the values that some work produced, and their number. Both wrap on overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum {
    /// The sum of the values.
    pub sum: u64,
    /// The number of values, such as suspensions or tasks.
    pub count: u64,
}

impl Checksum {
    /// The checksum of a single value.
    #[inline]
    pub fn of(value: u64) -> Self {
        Self { sum: value, count: 1 }
    }

    /// The checksum of the values `1..=n`.
    pub fn one_to(n: u64) -> Self {
        Self { sum: n * (n + 1) / 2, count: n }
    }

    /// Packs `sum` and `count`, which must each be below 2³², into one word.
    #[inline]
    pub const fn pack(self) -> u64 {
        self.sum << 32 | self.count
    }

    /// The inverse of [`Checksum::pack`].
    #[inline]
    pub fn unpack(word: u64) -> Self {
        Self { sum: word >> 32, count: word & u64::from(u32::MAX) }
    }

    /// The checksum of `n` repetitions of the same work.
    #[must_use]
    pub fn times(self, n: u64) -> Self {
        Self { sum: self.sum.wrapping_mul(n), count: self.count.wrapping_mul(n) }
    }
}

impl Add for Checksum {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { sum: self.sum.wrapping_add(other.sum), count: self.count.wrapping_add(other.count) }
    }
}

impl AddAssign for Checksum {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Checksum {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(checksums: I) -> Self {
        checksums.fold(Self::default(), Add::add)
    }
}
