//! Results, indexed for look-up.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{Measurement, PairComparison};
use crate::order::unique;
use crate::statistics::{
    Ratio, RotationLogs, SpeedStrata, estimate_adjusted_time, fit_rotation_effects,
};
use crate::{Case, Contender, Design, Figure, Group, Metric, Results, Workload};

pub struct ResultsIndex<'a> {
    pub results: &'a Results,
    /// The contenders under comparison, in display order.
    pub contenders: Vec<&'a Contender>,
    /// Whether any figure of the run has rotation numbers.
    pub has_paired_figures: bool,
    workloads: Rc<HashMap<&'a str, WorkloadEntry<'a>>>,
    strata: Rc<SpeedStrata>,
}

struct WorkloadEntry<'a> {
    workload: &'a Workload,
    /// By contender name.
    cases: HashMap<&'a str, &'a Case>,
    rotation_effects: OnceCell<RotationLogs>,
}

impl<'a> ResultsIndex<'a> {
    pub fn new(results: &'a Results) -> Self {
        let entries = results.workloads.iter().map(|workload| {
            let (cases, rotation_effects) = Default::default();
            (workload.name.as_str(), WorkloadEntry { workload, cases, rotation_effects })
        });
        let mut workloads: HashMap<_, _> = entries.collect();
        for case in &results.cases {
            if let Some(entry) = workloads.get_mut(case.workload.as_str()) {
                entry.cases.insert(&case.contender, case);
            }
        }
        let mut figures = results.cases.iter().flat_map(|case| &case.figures);
        Self {
            results,
            contenders: results.contenders.iter().collect(),
            has_paired_figures: figures.any(Figure::is_paired),
            workloads: Rc::new(workloads),
            strata: Rc::new(SpeedStrata::new(results.reference_loop.as_ref())),
        }
    }

    /// The same run with only `backend` and the backends of the other design.
    pub fn with_only_backend(&self, backend: &Contender) -> Self {
        let contenders =
            self.backends().filter(|other| other.design != backend.design || *other == backend);
        Self {
            contenders: contenders.collect(),
            workloads: self.workloads.clone(),
            strata: self.strata.clone(),
            ..*self
        }
    }

    pub fn backends(&self) -> impl Iterator<Item = &'a Contender> {
        self.contenders.iter().copied().filter(|contender| contender.is_backend())
    }

    pub fn workload(&self, name: &str) -> Option<&'a Workload> {
        Some(self.workloads.get(name)?.workload)
    }

    /// The workloads that have any figure.
    pub fn measured_workloads(&self) -> impl Iterator<Item = &'a Workload> {
        let workloads = self.results.workloads.iter();
        workloads.filter(|workload| self.all_metrics(&workload.name).next().is_some())
    }

    pub fn case(&self, workload: &str, contender: &str) -> Option<&'a Case> {
        self.workloads.get(workload)?.cases.get(contender).copied()
    }

    /// The case, unless it was skipped.
    pub fn attempted_case(&self, workload: &str, contender: &str) -> Option<&'a Case> {
        self.case(workload, contender).filter(|case| case.was_tried())
    }

    /// `None` also for a case that failed or gave a wrong answer.
    pub fn measurement(
        &self,
        workload: &str,
        contender: &str,
        metric: &Metric,
    ) -> Option<Measurement<'a>> {
        let entry = self.workloads.get(workload)?;
        let case = *entry.cases.get(contender)?;
        let figure = case.valid_figure(metric)?;
        let contender = self.results.contenders.iter().find(|other| other.name == contender)?;
        let adjusted_time = (*metric == Metric::TIME && figure.is_paired())
            .then(|| estimate_adjusted_time(figure, self.rotation_effects(entry), &self.strata))
            .flatten();
        Some(Measurement {
            workload: entry.workload,
            contender,
            case,
            figure,
            estimate: adjusted_time.or_else(|| figure.estimate())?,
            is_paired: adjusted_time.is_some(),
        })
    }

    /// Fitted to the backends alone if there are any, so that their times do not depend on which
    /// peers ran, and one configuration has the same times under each of its workload names.
    fn rotation_effects<'e>(&self, entry: &'e WorkloadEntry) -> &'e RotationLogs {
        entry.rotation_effects.get_or_init(|| {
            let times = self.results.contenders.iter().filter_map(|contender| {
                let figure =
                    entry.cases.get(contender.name.as_str())?.valid_figure(&Metric::TIME)?;
                figure.is_paired().then_some((contender.is_backend(), figure))
            });
            let has_backend = times.clone().any(|(is_backend, _)| is_backend);
            let rows = times.filter(|&(is_backend, _)| is_backend == has_backend);
            fit_rotation_effects(rows.map(|(_, figure)| figure), &self.strata)
        })
    }

    /// The measurement of every contender that has one, in display order.
    pub fn measurements(&self, workload: &str, metric: &Metric) -> Vec<Measurement<'a>> {
        let contenders = self.contenders.iter();
        contenders
            .filter_map(|contender| self.measurement(workload, &contender.name, metric))
            .collect()
    }

    /// Whether the report must mark `measurement` as an unpaired time among paired ones.
    pub fn needs_unpaired_mark(&self, measurement: &Measurement) -> bool {
        self.has_paired_figures
            && !measurement.is_paired
            && measurement.figure.metric == Metric::TIME
    }

    /// The metrics that any contender has for `workload`.
    pub fn metrics(&self, workload: &str) -> Vec<&'a Metric> {
        unique(self.all_metrics(workload))
    }

    fn all_metrics(&self, workload: &str) -> impl Iterator<Item = &'a Metric> {
        (self.contenders.iter())
            .filter_map(move |contender| self.case(workload, &contender.name))
            .filter(|case| case.is_measured())
            .flat_map(|case| &case.figures)
            .map(|figure| &figure.metric)
    }

    /// The metric that a workload is judged by.
    pub fn main_metric(&self, workload: &Workload) -> Metric {
        let default =
            if workload.group == Group::Memory { Metric::RESIDENT_BYTES } else { Metric::TIME };
        let metrics = || self.all_metrics(&workload.name);
        let find = |expected: &Metric| metrics().find(|metric| *metric == expected);
        let found = find(&Metric::P99).or_else(|| find(&default)).or_else(|| metrics().next());
        found.cloned().unwrap_or(default)
    }

    /// `numerator / denominator`. On one workload, its value is the ratio of the displayed values.
    pub fn estimate_ratio(&self, numerator: &Measurement, denominator: &Measurement) -> Ratio {
        let (top, bottom) = (numerator.figure, denominator.figure);
        let workload = &numerator.workload.name;
        // Workers that do not fit in memory together are each paired with one reference contender.
        let pair_through = |reference: &&Contender| {
            let reference = self.case(workload, &reference.name)?.valid_figure(&top.metric)?;
            Ratio::paired(top, reference)?.divide(Ratio::paired(bottom, reference)?)
        };
        let ratio = Ratio::stratified(top, bottom, &self.strata)
            .or_else(|| Ratio::paired(top, bottom))
            .or_else(|| self.contenders.iter().find_map(pair_through))
            .or_else(|| Ratio::unpaired(top, bottom))
            .expect("a measurement has a finite sample");
        let has_adjusted_value = numerator.is_paired || denominator.is_paired;
        if has_adjusted_value && (*workload == denominator.workload.name || !ratio.is_paired) {
            ratio.with_value(numerator.value() / denominator.value())
        } else {
            ratio
        }
    }

    /// The best stackless backend against the best stackful one, on the main metric.
    pub fn compare_designs(&self, workload: &Workload) -> Option<PairComparison<'a>> {
        let metric = self.main_metric(workload);
        let backends = self.backends().filter_map(|backend| {
            Some(vec![self.measurement(&workload.name, &backend.name, &metric)?])
        });
        PairComparison::between_designs(self, &Vec::from_iter(backends))
    }

    /// The lowest measurement of a peer that has coroutines. On several threads, each peer may use
    /// any smaller thread count of the same family too, since many are faster on one.
    pub fn find_best_peer(&self, workload: &Workload, metric: &Metric) -> Option<Measurement<'a>> {
        let alternatives = self.results.workloads.iter().filter(|other| {
            other.name == workload.name
                || workload.sweeps_threads()
                    && other.sweeps_threads()
                    && other.family == workload.family
                    && other.thread_count() < workload.thread_count()
        });
        let measurements = alternatives.flat_map(|other| self.measurements(&other.name, metric));
        Measurement::find_lowest(measurements.filter(|Measurement { contender, .. }| {
            !contender.is_backend() && contender.design != Design::Baseline
        }))
    }
}
