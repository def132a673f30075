//! The text for what `analysis` concluded. Nothing here decides anything.

mod comparison;
mod machine;
mod overview;
mod sweep;

pub use comparison::{
    UNPAIRED, format_clause, format_conclusion, format_explanation, format_interval, format_margin,
    format_peer_name, format_peer_sentence, to_cell,
};
pub use machine::{format_contention, format_machine_state, format_speed, format_warnings};
pub use overview::{
    format_alternatives, format_basis, format_crossovers, format_topic, format_winners,
};
pub use sweep::{format_axis_title, format_quantity, format_segment, format_sweep};
