//! What the figures say, as data. Every judgement in a report is computed here, from the run's own
//! samples; `wording` turns it into text.

mod chart_group;
mod comparison;
mod conclusions;
mod conformance;
mod index;
mod machine;
mod measurement;
mod overview;
mod sweep;
mod verdict;

pub use chart_group::{ChartGroup, Grid};
pub use comparison::{
    Conclusion, InconclusiveReason, MIN_WIN_RATIO, PairComparison, Side, TIE_RATIO,
    group_by_conclusion,
};
pub use conclusions::{DesignOutcome, compare_designs, find_crossover};
pub use conformance::Standing;
pub use index::ResultsIndex;
pub use machine::{MachineSpeed, Warning, find_warnings};
pub use measurement::Measurement;
pub use overview::{Alternative, Overview, find_imprecise_headlines};
pub use sweep::{Crossover, Segment, Sweep};
pub use verdict::{BestPeer, Topic, Verdict};
