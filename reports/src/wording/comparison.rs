//! Text for one comparison.

use crate::analysis::{
    BestPeer, Conclusion, InconclusiveReason, MIN_WIN_RATIO, PairComparison, TIE_RATIO, Verdict,
};
use crate::document::{Cell, Tone};
use crate::names::Parameter;
use crate::units::{Unit, times, times_interval};

/// The mark of a time or a ratio that does not come from shared rotations.
pub const UNPAIRED: &str = "unpaired";

/// The winner's name, `tie` or `inconclusive`.
pub fn format_conclusion(conclusion: Conclusion<'_>) -> &str {
    match conclusion {
        Conclusion::Win(winner) => &winner.name,
        Conclusion::Tie => "tie",
        Conclusion::Inconclusive => "inconclusive",
    }
}

/// `stackless 2.41×`, `tie` or `inconclusive`.
fn format_short(comparison: &PairComparison) -> String {
    match comparison.conclusion {
        Conclusion::Win(winner) => format!("{} {}", winner.name, times(comparison.ratio.value)),
        conclusion => format_conclusion(conclusion).to_owned(),
    }
}

/// [`format_short`] with the interval. Without a winner, it names the ratio's denominator.
pub fn to_cell(comparison: &PairComparison) -> Cell {
    let cell = Cell::text(format_short(comparison));
    let interval = times_interval(comparison.ratio);
    match comparison.winner() {
        Some(_) => cell.tone(Tone::Strong).detail(mark_unpaired(comparison, interval)),
        None if interval.is_empty() => cell,
        None => {
            let (higher, lower) = (comparison.higher.name(), comparison.lower.name());
            cell.detail(mark_unpaired(comparison, format!("{higher}/{lower} {interval}")))
        }
    }
}

/// `2.41× faster than stackful`
pub fn format_margin(comparison: &PairComparison) -> String {
    let adjective = if comparison.unit == Unit::Bytes { "smaller" } else { "faster" };
    format!("{} {adjective} than {}", times(comparison.ratio.value), comparison.higher.name())
}

/// `95% interval 2.30–2.52`. Empty if the interval has no width.
pub fn format_interval(comparison: &PairComparison) -> String {
    match times_interval(comparison.ratio) {
        interval if interval.is_empty() => mark_unpaired(comparison, interval),
        interval => mark_unpaired(comparison, format!("95% interval {interval}")),
    }
}

fn mark_unpaired(comparison: &PairComparison, text: String) -> String {
    match comparison.needs_unpaired_mark {
        true if text.is_empty() => UNPAIRED.to_owned(),
        true => format!("{text}, {UNPAIRED}"),
        false => text,
    }
}

/// Why a comparison has no winner, as a clause.
pub fn format_explanation(comparison: &PairComparison) -> String {
    let PairComparison { lower, higher, ratio, unit, .. } = comparison;
    let percent = |ratio: f64| format!("{:.0}%", (ratio - 1.0) * 100.0);
    let ratio = times(ratio.value);
    match comparison.inconclusive_reason {
        None => format!("they are within {}", percent(TIE_RATIO)),
        Some(InconclusiveReason::SingleRound) => format!("{ratio} comes from only one process"),
        Some(InconclusiveReason::WideInterval) => format!("{ratio} is too imprecise"),
        Some(InconclusiveReason::SmallRatio) => {
            format!("{ratio} is short of the {} that a win needs", percent(MIN_WIN_RATIO))
        }
        Some(InconclusiveReason::SmallDifference) => {
            format!(
                "a rebuild can cause a gap of {}",
                unit.show((higher.value - lower.value).abs())
            )
        }
    }
}

/// The conclusion with its interval, without a full stop.
pub fn format_clause(comparison: &PairComparison) -> String {
    let claim = match comparison.conclusion {
        Conclusion::Win(winner) => format!("{} is {}", winner.name, format_margin(comparison)),
        Conclusion::Tie => {
            format!("{} ties with {}", comparison.lower.name(), comparison.higher.name())
        }
        Conclusion::Inconclusive => {
            let (lower, higher) = (comparison.lower.name(), comparison.higher.name());
            format!(
                "{lower} against {higher} is inconclusive, as {}",
                format_explanation(comparison)
            )
        }
    };
    match format_interval(comparison) {
        interval if interval.is_empty() => claim,
        interval => format!("{claim} ({interval})"),
    }
}

/// `tokio (mimalloc, 1 thread)`, or `best of each` over several workloads. The thread count is
/// given if it is not that of the verdict.
pub fn format_peer_name(verdict: &Verdict, best_peer: &BestPeer) -> String {
    let [peer] = best_peer.measurements[..] else { return "best of each".to_owned() };
    let thread_count = peer.workload.thread_count();
    let threads = (thread_count != verdict.workloads[0].thread_count())
        .then(|| Parameter::Threads.quantity(thread_count));
    let allocator =
        if peer.case.allocator == "system" { "system allocator" } else { &peer.case.allocator };
    let details: Vec<_> = [allocator, threads.as_deref().unwrap_or_default()]
        .into_iter()
        .filter(|detail| !detail.is_empty())
        .collect();
    match details.is_empty() {
        true => peer.name().to_owned(),
        false => format!("{} ({})", peer.name(), details.join(", ")),
    }
}

/// The best peer against the best backend; `None` without both.
pub fn format_peer_sentence(verdict: &Verdict) -> Option<String> {
    let best_peer = verdict.best_peer.as_ref()?;
    let clause = format_clause(&best_peer.comparison?);
    Some(format!("The best peer is {}; {clause}.", format_peer_name(verdict, best_peer)))
}
