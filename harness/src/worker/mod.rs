//! The inside of a worker process, which measures one case.

mod bencher;
mod live_set;
mod sampling;
mod stopwatch;
mod work_counts;

pub use bencher::Bencher;
pub use live_set::LiveSet;
pub use stopwatch::{Counter, ResourceUsage, Stopwatch};
pub use work_counts::{count_work, record_work};
