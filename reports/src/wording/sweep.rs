//! Text for a sweep.

use crate::analysis::{Conclusion, Crossover, Segment, Sweep};
use crate::names::Parameter;
use crate::order::unique;
use crate::units::{times, whole};
use crate::words::{from_clauses, list};
use crate::{Contender, Design};

/// The name of a parameter on an axis.
pub fn format_axis_title(parameter_name: &str) -> &str {
    Parameter::from_name(parameter_name).map_or(parameter_name, |parameter| parameter.title())
}

/// `4 calls per suspension`, or `N = 4` for a parameter without wording.
pub fn format_quantity(parameter_name: &str, value: u64) -> String {
    match Parameter::from_name(parameter_name) {
        Some(parameter) => parameter.quantity(value),
        None => format!("{parameter_name} = {}", whole(value)),
    }
}

/// Who wins where; `None` if no point has both designs.
pub fn format_sweep(sweep: &Sweep) -> Option<String> {
    from_clauses(sweep.segments.iter().map(|segment| format_segment(sweep, segment)))
}

/// `stackful becomes faster between 3 and 5 calls per suspension`
pub(super) fn format_crossover(sweep: &Sweep, crossover: Crossover) -> String {
    let range = format_bounds(sweep, crossover.low, "and", crossover.high);
    format!("{} becomes faster between {range}", crossover.winner.name)
}

/// The conclusion of a segment, its range, and the winner's ratios.
pub fn format_segment(sweep: &Sweep, segment: &Segment) -> String {
    let comparisons = || segment.comparisons.iter().map(|(_, comparison)| comparison);
    let range = format_range(sweep, segment);
    match segment.conclusion() {
        Conclusion::Inconclusive => format!("the run is inconclusive {range}"),
        Conclusion::Tie => {
            let [stackless, stackful] = [Design::Stackless, Design::Stackful].map(|design| {
                let sides = comparisons().flat_map(|pair| [pair.lower, pair.higher]);
                let contenders = sides.map(|side| side.contender);
                format_names(contenders.filter(|contender| contender.design == design))
            });
            format!("{stackless} ties with {stackful} {range}")
        }
        Conclusion::Win(_) => {
            let ratios = || comparisons().map(|comparison| comparison.ratio.value);
            let bounds = [ratios().fold(f64::INFINITY, f64::min), ratios().fold(0.0, f64::max)];
            format!(
                "{} is faster {range} ({} over {})",
                format_names(comparisons().map(|comparison| comparison.lower.contender)),
                unique(bounds.map(times)).join(" to "),
                format_names(comparisons().map(|comparison| comparison.higher.contender)),
            )
        }
    }
}

fn format_range(sweep: &Sweep, segment: &Segment) -> String {
    let (first, last) = (segment.first_value(), segment.last_value());
    let quantity = |value| format_quantity(sweep.parameter_name, value);
    match (first == sweep.points[0].0, last == sweep.points[sweep.points.len() - 1].0) {
        (false, true) => format!("from {}", quantity(first)),
        _ if first == last => format!("at {}", quantity(first)),
        (true, false) => format!("up to {}", quantity(last)),
        (true, true) => format!("throughout, from {}", format_bounds(sweep, first, "to", last)),
        (false, false) => format!("from {}", format_bounds(sweep, first, "to", last)),
    }
}

/// `1 to 4 calls per suspension`, or `N = 1 to 4`.
fn format_bounds(sweep: &Sweep, low: u64, conjunction: &str, high: u64) -> String {
    let quantity = |value| format_quantity(sweep.parameter_name, value);
    match sweep.parameter() {
        Some(_) => format!("{} {conjunction} {}", whole(low), quantity(high)),
        None => format!("{} {conjunction} {}", quantity(low), whole(high)),
    }
}

/// `stackful`, or `stackless or async`.
fn format_names<'a>(contenders: impl Iterator<Item = &'a Contender>) -> String {
    list(&unique(contenders.map(|contender| contender.name.as_str())), "or")
}
