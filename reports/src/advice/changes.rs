//! What would change a recommendation.

use super::Question;
use super::field::{Field, Saving};
use crate::Design;
use crate::analysis::ResultsIndex;
use crate::names::{Parameter, sweep};
use crate::units::{Unit, whole};
use crate::wording::format_clause;
use crate::words::list;

/// For each parameter and direction, the nearest value at which the choice of design is another.
pub fn of_shape(data: &ResultsIndex, question: &Question, base: &Field) -> Vec<String> {
    let design = |field: &Field| (field.choice().map(|it| it.design), field.eligible.is_empty());
    let (mut changes, mut harmless) = (Vec::new(), Vec::new());
    for parameter in Parameter::ALL {
        let change_at = |value: &u64| {
            let field =
                Field::new(data, &question.with(parameter, *value), &sweep(parameter, *value));
            let outcome =
                field.between_designs.map_or_else(|| exclusions(&field), |it| format_clause(&it));
            (design(&field) != design(base))
                .then(|| format!("At {}, {outcome}.", parameter.quantity(*value)))
        };
        let current = question.value(parameter).unwrap_or(0);
        let values = tried_values(data, base, parameter, current);
        let (below, above) = values.split_at(values.partition_point(|value| *value < current));
        match (
            [below.iter().rev().find_map(change_at), above.iter().find_map(change_at)],
            values.last(),
        ) {
            ([None, None], Some(&last)) => {
                let values: Vec<_> = values.into_iter().map(whole).collect();
                harmless.push(format!("{} {}", list(&values, "or"), parameter.noun(last)));
            }
            (found, _) => changes.extend(found.into_iter().flatten()),
        }
    }
    if !harmless.is_empty() {
        changes.push(format!("Nothing changes at {}.", harmless.join("; at ")));
    }
    changes
}

/// The other values of `parameter` that every eligible backend tried, rising.
fn tried_values(data: &ResultsIndex, base: &Field, parameter: Parameter, current: u64) -> Vec<u64> {
    let tried = |workload: &str| {
        base.eligible.iter().all(|it| data.attempted_case(workload, it.name()).is_some())
    };
    let mut values: Vec<u64> = (data.measured_workloads())
        .filter(|workload| workload.swept == [parameter.name()])
        .flat_map(|workload| workload.swept_values())
        .filter(|value| *value != current && tried(&sweep(parameter, *value)))
        .collect();
    values.sort_unstable();
    values.dedup();
    values
}

fn exclusions(field: &Field) -> String {
    let excluded = field.candidates.iter().filter_map(|candidate| {
        Some(format!("{} is ruled out ({})", candidate.backend, candidate.ruled_out.as_ref()?))
    });
    list(&excluded.collect::<Vec<_>>(), "and")
}

/// The hard needs that would matter if they were added or dropped.
pub fn of_needs(question: &Question, field: &Field) -> Vec<String> {
    let Some(&fastest) = field.eligible.first() else {
        return vec!["Dropping a hard need, or a smaller shape.".to_owned()];
    };
    let mut changes = Vec::new();
    for (design, need, needed) in [
        (Design::Stackful, "suspend through foreign frames", question.foreign_frames),
        (Design::Stackless, "move between threads", question.moves_between_threads),
    ] {
        let able = field.eligible.iter().find(|reading| reading.contender.design == design);
        if let Some(able) = able.filter(|it| !needed && Some(it.contender) != field.choice()) {
            changes.push(format!("A need to {need} would make it {}.", able.name()));
        }
    }
    if let (Some(choice), Some(Saving { name, least, usual })) =
        (field.choice(), field.leaner_than(fastest.name()))
    {
        let choice = &choice.name;
        changes.push(format!(
            "A memory cap under {usual} would rule out {choice}; {name} takes {least}."
        ));
    }
    let to_beat = fastest.estimate.low;
    for candidate in field.candidates.iter().filter(|it| it.ruled_out.is_some()) {
        if let Some(time) = candidate.time_ns.filter(|time| time.high < to_beat) {
            let (name, time) = (&candidate.backend, Unit::Nanoseconds.show(time.value));
            changes.push(format!(
                "Without the need that rules it out, {name} would be faster, at {time}."
            ));
        }
    }
    changes
}
