//! Text for the machine's state and the run's warnings.

use crate::analysis::{MachineSpeed, ResultsIndex, Warning, find_warnings};
use crate::units::{Unit, times};
use crate::words::{counted, from_clauses};
use crate::{Contention, Results};

/// `2.10 ns, varying 1.90× (p5 2.00 ns, p95 3.80 ns)`
pub fn format_speed(MachineSpeed { p5, median, p95 }: MachineSpeed) -> String {
    let [p5_text, median_text, p95_text] =
        [p5, median, p95].map(|time| Unit::Nanoseconds.show(time));
    format!("{median_text}, varying {} (p5 {p5_text}, p95 {p95_text})", times(p95 / p5))
}

pub fn format_contention(Contention { other_cores, stolen_cores }: Contention) -> String {
    format!("other processes used {other_cores:.2} cores and the host stole {stolen_cores:.2}")
}

/// The machine's speed and contention in a sentence; `None` if the run recorded neither.
pub fn format_machine_state(results: &Results) -> Option<String> {
    let speed = MachineSpeed::new(results)
        .map(|speed| format!("the reference loop took {}", format_speed(speed)));
    let clauses = speed.into_iter().chain(results.environment.contention.map(format_contention));
    Some(format!("During the run, {}", from_clauses(clauses)?))
}

/// The reasons to doubt a run, a sentence each.
pub fn format_warnings(index: &ResultsIndex) -> Vec<String> {
    let format_warning = |warning| match warning {
        Warning::Recorded(text) => text.to_owned(),
        Warning::Contended(contention) => format!(
            "The machine was noisy: {:.1} cores were busy with other work on average.",
            contention.total_cores()
        ),
        Warning::Unpaired => {
            "Every time is unpaired, so a change in the machine's speed can distort a ratio."
                .to_owned()
        }
        Warning::Unsteady(factor) => format!(
            "The machine was unsteady: a case's time typically moved by {:.0}% from one process \
             to the next.",
            (factor - 1.0) * 100.0
        ),
        Warning::Interrupted => "The run stopped before its last case.".to_owned(),
        Warning::WrongAnswers(count) => format!("{} gave a wrong answer.", counted(count, "case")),
    };
    find_warnings(index).into_iter().map(format_warning).collect()
}
