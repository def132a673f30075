//! A workload and contenders that do no real work.

use std::path::PathBuf;

use corobench_harness::*;
use corobench_reports::{self as reports, Case, Design, Figure, Group, Metric, Results, Role};
use serde::{Deserialize, Serialize};

/// An iteration is ten operations, and its checksum is `size`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Probe {
    pub size: u64,
    pub threads: u64,
    /// A file to which an implementation may append.
    pub log: PathBuf,
    #[serde(skip)]
    pub name: &'static str,
}

impl Probe {
    pub fn new(name: &'static str, size: u64) -> Self {
        Self { name, size, threads: 1, log: PathBuf::new() }
    }
}

impl Workload for Probe {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "Nothing.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self::new("probe", 1)]
    }

    fn name(&self) -> String {
        self.name.into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: self.size, count: 10 }
    }
}

pub type Measure = fn(Probe, &Bencher) -> MeasureResult;

pub const CORRECT: Measure =
    |probe, bencher| bencher.iter(|| std::hint::black_box(&probe).expected());

pub fn create_info(name: &str, role: Role) -> reports::Contender {
    let (language, version, description) = Default::default();
    let design = Design::Baseline;
    reports::Contender { name: name.into(), design, role, language, version, description }
}

pub fn create_backend(name: &str, measure: Measure) -> Contender {
    Contender::native(create_info(name, Role::Guest), Implementations::default().with(measure))
}

pub fn create_peer(name: &str, measure: Measure) -> Contender {
    Contender::native(create_info(name, Role::Peer), Implementations::default().with(measure))
}

/// One timed process for each case, and no counting one.
pub fn timing_effort() -> Effort {
    Effort { count: false, ..Effort::at(Scale::Small) }
}

pub fn create_plan(probes: impl IntoIterator<Item = Probe>, effort: Effort) -> Plan {
    Plan::new(probes.into_iter().map(AnyWorkload::from).collect(), effort)
}

/// Measures `plan`, with workers that rerun the calling test up to this call.
pub fn measure(contenders: &[Contender], plan: &Plan) -> Results {
    run_worker_if_requested(contenders);
    let test_name = std::thread::current().name().expect("a test's thread is named").to_owned();
    let arguments = [test_name, "--exact".into(), "--nocapture".into()];
    Session::new(contenders, &arguments, plan).unwrap().run(&mut |_| {})
}

/// Measures the one workload `probe`.
pub fn measure_probe(contenders: &[Contender], effort: Effort) -> Results {
    measure(contenders, &create_plan(Probe::list_instances(Scale::Small), effort))
}

pub fn get_case<'a>(results: &'a Results, workload: &str, contender: &str) -> &'a Case {
    let is_match = |case: &&Case| case.workload == workload && case.contender == contender;
    results.cases.iter().find(is_match).unwrap_or_else(|| panic!("no {workload}/{contender}"))
}

pub fn get_times<'a>(results: &'a Results, workload: &str, contender: &str) -> &'a Figure {
    let case = get_case(results, workload, contender);
    case.figure(&Metric::TIME).unwrap_or_else(|| panic!("no time in {case:?}"))
}

pub fn get_value(case: &Case, metric: &Metric) -> f64 {
    let figure = case.figure(metric).unwrap_or_else(|| panic!("no {metric} in {case:?}"));
    figure.estimate().unwrap().value
}
