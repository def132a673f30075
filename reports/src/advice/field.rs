//! The backends on one shape, and which of them to choose.

use super::{Candidate, Question, Recommendation};
use crate::analysis::{Conclusion, Measurement, PairComparison, ResultsIndex, TIE_RATIO};
use crate::names::{Parameter, SHAPE};
use crate::units::Unit;
use crate::wording::format_clause;
use crate::words::sentence;
use crate::{Contender, Metric};

pub struct Field<'a> {
    pub candidates: Vec<Candidate>,
    /// Those that are not ruled out, fastest first.
    pub eligible: Vec<Measurement<'a>>,
    /// The fastest eligible backend of each design.
    pub between_designs: Option<PairComparison<'a>>,
}

/// The backend `name` takes `least` memory where another takes `usual`.
pub struct Saving<'a> {
    pub name: &'a str,
    pub least: String,
    pub usual: String,
}

impl<'a> Field<'a> {
    pub fn new(data: &ResultsIndex<'a>, question: &Question, workload: &str) -> Self {
        let live = question.value(Parameter::Live).unwrap_or(1);
        let mut field =
            Self { candidates: Vec::new(), eligible: Vec::new(), between_designs: None };
        for contender in data.backends() {
            let measure = |workload, metric| data.measurement(workload, &contender.name, &metric);
            let time = measure(workload, Metric::TIME);
            // Memory is measured for the user's own shape, and stands for the nearby ones too.
            let resident = [workload, SHAPE].map(|it| measure(it, Metric::RESIDENT_BYTES));
            let resident_bytes = resident.into_iter().flatten().next().map(|it| it.value());
            let total_bytes = resident_bytes.map(|bytes| bytes * live as f64);
            let ruled_out = match (time, data.case(workload, &contender.name)) {
                (Some(_), _) => question.objection(contender.design, total_bytes),
                (None, Some(case)) => Some(case.outcome_with_reason()),
                (None, None) => Some("it was not measured".to_owned()),
            };
            if let (Some(measurement), None) = (time, &ruled_out) {
                field.eligible.push(measurement);
            }
            field.candidates.push(Candidate {
                backend: contender.name.clone(),
                time_ns: time.map(|time| time.estimate),
                resident_bytes,
                total_bytes,
                ruled_out,
            });
        }
        field.eligible.sort_by(|a, b| a.value().total_cmp(&b.value()));
        let candidates = Vec::from_iter(field.eligible.iter().map(|&time| vec![time]));
        field.between_designs = PairComparison::between_designs(data, &candidates);
        field
    }

    pub fn choice(&self) -> Option<&'a Contender> {
        match self.between_designs {
            Some(comparison) => comparison.winner(),
            None => self.eligible.first().map(|fastest| fastest.contender),
        }
    }

    pub fn recommendation(&self) -> Recommendation {
        match self.choice() {
            Some(choice) => Recommendation::Backend(choice.name.clone()),
            None if self.eligible.is_empty() => Recommendation::None,
            None => match self.between_designs.map(|comparison| comparison.conclusion) {
                Some(Conclusion::Tie) => Recommendation::Tie,
                _ => Recommendation::Inconclusive,
            },
        }
    }

    fn memory(&self, name: &str) -> Option<f64> {
        self.candidates.iter().find(|candidate| candidate.backend == name)?.total_bytes
    }

    /// The eligible backend with the least memory, if that is clearly less than `other` takes.
    pub fn leaner_than(&self, other: &str) -> Option<Saving<'a>> {
        let usual = self.memory(other)?;
        let sizes =
            self.eligible.iter().filter_map(|it| Some((it.name(), self.memory(it.name())?)));
        let (name, least) = sizes.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (least * TIE_RATIO < usual).then(|| Saving {
            name,
            least: Unit::Bytes.show(least),
            usual: Unit::Bytes.show(usual),
        })
    }

    pub fn reason(&self, data: &ResultsIndex) -> String {
        let [fastest, others @ ..] = &self.eligible[..] else {
            return "Every backend is ruled out.".to_owned();
        };
        if others.is_empty() {
            return format!("{} is the only backend that is not ruled out.", fastest.name());
        }
        let comparisons =
            others.iter().filter_map(|other| PairComparison::new(data, &[*fastest], &[*other]));
        let sentences = comparisons.map(|comparison| sentence(&format_clause(&comparison)));
        sentences.chain(self.tie_break()).collect::<Vec<_>>().join(" ")
    }

    fn tie_break(&self) -> Option<String> {
        let tie = self.between_designs.filter(|comparison| comparison.winner().is_none())?;
        let larger = if self.memory(tie.lower.name()) > self.memory(tie.higher.name()) {
            tie.lower.name()
        } else {
            tie.higher.name()
        };
        let Saving { name, least, usual } = self.leaner_than(larger)?;
        Some(format!("If memory decides, {name} takes {least} against {usual}."))
    }
}
