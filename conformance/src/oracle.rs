//! Expected traces from live Kotlin, in place of the model's.

use crate::model::{self, Departure};
use crate::scenario::Scenario;
use crate::{Difference, Trace, kotlin};
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// What Kotlin made of some scenarios. It displays as a summary, with any contradictions.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The scenarios that it ran, each with its trace as `expect`.
    pub recorded: Vec<Scenario>,
    /// Those among them that came with another `expect`, by name.
    pub contradicted: Vec<(String, Difference)>,
    /// How many it was not given, because they meet a case in which it is not the reference.
    pub left_out: BTreeMap<Departure, usize>,
}

impl Verdict {
    /// Runs the scenarios in Kotlin. `progress` is told how many more are done.
    ///
    /// Setting `stop` ends it with [`kotlin::Error::Interrupted`], and leaves no process or file behind.
    pub fn of(
        toolchain: &kotlin::Toolchain,
        scenarios: Vec<Scenario>,
        stop: &Arc<AtomicBool>,
        mut progress: impl FnMut(usize),
    ) -> Result<Verdict, kotlin::Error> {
        let mut verdict = Verdict::default();
        for scenario in scenarios {
            match model::predict_kotlin_trace(&scenario) {
                Ok(_) => verdict.recorded.push(scenario),
                Err(departure) => {
                    let departure = departure.or_else(|| model::run(&scenario).departure);
                    let departure =
                        departure.expect("only a known difference can make Kotlin's run longer");
                    *verdict.left_out.entry(departure).or_default() += 1;
                }
            }
        }
        progress(verdict.count_left_out());
        let traces = toolchain.record_traces(&verdict.recorded, stop, progress)?;
        for (scenario, trace) in verdict.recorded.iter_mut().zip(traces) {
            // An `expect` may also be the backends' own trace for a known difference.
            let is_own_trace = |expected: &&Trace| {
                model::find_known_difference(scenario).is_some()
                    && **expected == model::run(scenario).trace
            };
            let expected = scenario.expect.as_ref().filter(|expected| !is_own_trace(expected));
            let difference = expected.and_then(|expected| expected.difference(&trace));
            verdict
                .contradicted
                .extend(difference.map(|difference| (scenario.name.clone(), difference)));
            scenario.expect = Some(trace);
        }
        Ok(verdict)
    }

    /// Whether 5% or more were left out, of enough scenarios for that not to be chance.
    pub fn left_out_too_many(&self) -> bool {
        let left_out = self.count_left_out();
        let total = left_out + self.recorded.len();
        total >= 200 && left_out * 20 >= total
    }

    fn count_left_out(&self) -> usize {
        self.left_out.values().sum()
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, difference) in &self.contradicted {
            writeln!(f, "Kotlin contradicts the `expect` of {name:?}: {difference}")?;
        }
        let left_out = self.count_left_out();
        write!(
            f,
            "Kotlin ran {} scenarios; {left_out} were left out because it is not their reference.",
            self.recorded.len()
        )?;
        for (departure, count) in &self.left_out {
            write!(f, "\n{count:>6}  {departure}")?;
        }
        if self.left_out_too_many() {
            f.write_str("\nThat is 5% or more, too many for a generated series.")?;
        }
        Ok(())
    }
}
