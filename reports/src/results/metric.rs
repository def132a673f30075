//! The quantities that a case can have figures for.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The name of a quantity. Its ending gives the unit: `_ns`, `_bytes`, or else a count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Metric(Cow<'static, str>);

impl Metric {
    /// Time per operation.
    pub const TIME: Self = Self::new("time_ns");
    /// Allocator calls per operation, with warm pools.
    pub const ALLOCS: Self = Self::new("allocs");
    /// Bytes asked of the allocator per operation.
    pub const ALLOC_BYTES: Self = Self::new("alloc_bytes");
    /// Blocks taken from a backend's own pool per operation.
    pub const POOLED_BLOCKS: Self = Self::new("pooled_blocks");
    /// The bytes in those blocks.
    pub const POOLED_BYTES: Self = Self::new("pooled_bytes");
    /// Stacks acquired per operation, from a pool or from the kernel.
    pub const STACKS: Self = Self::new("stacks");
    /// Anonymous resident memory plus page tables, per suspended coroutine.
    pub const RESIDENT_BYTES: Self = Self::new("resident_bytes");
    /// The part of [`RESIDENT_BYTES`](Self::RESIDENT_BYTES) that is page tables.
    pub const PAGE_TABLE_BYTES: Self = Self::new("page_table_bytes");
    /// Address space per suspended coroutine.
    pub const RESERVED_BYTES: Self = Self::new("reserved_bytes");
    /// The high-water mark of one coroutine's stack.
    pub const STACK_BYTES: Self = Self::new("stack_bytes");
    /// Memory mappings per suspended coroutine.
    pub const MAPPINGS: Self = Self::new("mappings");
    /// Page faults per operation.
    pub const PAGE_FAULTS: Self = Self::new("page_faults");
    /// The most coroutines that were alive at once. See [`Case::limit_reached`](crate::Case::limit_reached).
    pub const MAX_LIVE: Self = Self::new("max_live");
    /// The median latency from a wake-up to the task running.
    pub const P50: Self = Self::new("p50_ns");
    /// The 99th percentile of that latency.
    pub const P99: Self = Self::new("p99_ns");
    /// Its 99.9th percentile.
    pub const P999: Self = Self::new("p999_ns");

    /// A metric of your own. It appears in the CSV and in the table of its workload.
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// The name, as the files spell it.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// The name for a column or an axis.
    pub(crate) fn title(&self) -> &str {
        match self.name() {
            "time_ns" => "time",
            "allocs" => "allocator calls",
            "alloc_bytes" => "heap",
            "pooled_blocks" => "pooled blocks",
            "pooled_bytes" => "pooled bytes",
            "resident_bytes" => "resident",
            "page_table_bytes" => "page tables",
            "reserved_bytes" => "reserved",
            "stack_bytes" => "stack used",
            "page_faults" => "page faults",
            "max_live" => "most alive",
            "p50_ns" => "p50",
            "p99_ns" => "p99",
            "p999_ns" => "p99.9",
            other => other,
        }
    }

    /// A shorter [`title`](Self::title), for a chart that has several allocation columns.
    pub(crate) fn column_title(&self) -> &str {
        match self.name() {
            "allocs" | "alloc_bytes" => "allocator",
            "pooled_blocks" | "pooled_bytes" => "pool",
            _ => self.title(),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
