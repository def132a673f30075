//! Backends behind `Continuation` as contenders. Ours run the same forms as a guest's.

use corobench_conformance::backends::{Async, Stackful, Stackless};
use corobench_conformance::{Subject, style};
use corobench_continuation::raw::blocks;
use corobench_harness::{self as harness, Bencher, Counter, Implementations, MeasureResult};
use corobench_reports::{self as reports, Design, Metric, Role};

use crate::styles::{Backend, Coroutine, Created, Forms, Resume, ask};
use crate::workloads::{
    Parked, implement_direct_backend, implement_futures_backend, implement_steps_backend,
};

/// A backend that a [`Suite`](crate::Suite) checks, and measures on every workload.
pub struct Contender {
    pub(crate) measured: harness::Contender,
    pub(crate) subject: Subject,
}

impl Contender {
    /// A stackful backend, whose code is in direct style.
    pub fn direct<B: style::Direct>(name: &'static str) -> Self {
        Self::new(Subject::direct::<B>(name), Design::Stackful, implement_direct_backend::<B>())
    }

    /// A stackless backend whose code is written as steps.
    pub fn steps<B: style::Steps>(name: &'static str) -> Self {
        Self::new(Subject::steps::<B>(name), Design::Stackless, implement_steps_backend::<B>())
    }

    /// A stackless backend whose code is written as futures.
    pub fn futures<B: style::Futures>(name: &'static str) -> Self {
        Self::new(Subject::futures::<B>(name), Design::Stackless, implement_futures_backend::<B>())
    }

    /// Sets the version, and the phrase that the report introduces it with.
    #[must_use]
    pub fn described(mut self, version: &str, description: &str) -> Self {
        self.measured.info.version = version.to_owned();
        self.measured.info.description = description.to_owned();
        self
    }

    /// Declares that it cannot keep a rule or a group of rules, as [`Subject::cannot`] does.
    #[must_use]
    pub fn cannot(self, rule: &'static str, reason: &'static str) -> Self {
        Self { subject: self.subject.cannot(rule, reason), ..self }
    }

    fn new(subject: Subject, design: Design, implementations: Implementations) -> Self {
        let info = reports::Contender {
            name: subject.name().to_owned(),
            design,
            role: Role::Guest,
            language: "Rust".to_owned(),
            version: String::new(),
            description: String::new(),
        };
        let blocks = Counter { metric: Metric::POOLED_BLOCKS, read: || blocks::read_counts().0 };
        let bytes = Counter { metric: Metric::POOLED_BYTES, read: || blocks::read_counts().1 };
        let measured = harness::Contender::native(info, implementations)
            .with_pool_counter(blocks::enable_counting, blocks)
            .with_pool_counter(blocks::enable_counting, bytes);
        Self { measured, subject }
    }
}

pub(crate) fn list_built_in() -> [Contender; 3] {
    let create = |name, design, implementations, description| {
        // The conformance crate has already compiled its interpreter for these.
        let subject = Subject::built_in().into_iter().find(|subject| subject.name() == name);
        let mut backend = Contender::new(subject.expect("it is built in"), design, implementations);
        let stacks = Counter { metric: Metric::STACKS, read: corobench_stackful::read_stack_count };
        backend.measured =
            backend.measured.with_pool_counter(corobench_stackful::enable_stack_counting, stacks);
        backend.measured.info.role = Role::Ours;
        backend.described(env!("CARGO_PKG_VERSION"), description)
    };
    [
        create(
            "stackless",
            Design::Stackless,
            implement_steps_backend::<Stackless>(),
            "hand-written state machines that match on a label",
        ),
        create(
            "stackful",
            Design::Stackful,
            implement_direct_backend::<Stackful>().with(measure_parked_stacks),
            "stack switching on pooled, guarded stacks",
        ),
        create(
            "async",
            Design::Stackless,
            implement_futures_backend::<Async>(),
            "the state machines that rustc makes of async blocks",
        ),
    ]
}

/// `parked`, with one more figure that only `stackful` can give.
fn measure_parked_stacks(workload: Parked, bencher: &Bencher) -> MeasureResult {
    let stack_bytes = measure_high_water_mark();
    let mut result = workload.direct::<Backend<Stackful>>(bencher)?;
    result.samples.extend(stack_bytes.map(|bytes| (Metric::STACK_BYTES, vec![bytes as f64])));
    Ok(result)
}

/// The stack that a coroutine has used after one suspension, if the platform can tell.
fn measure_high_water_mark() -> Option<u64> {
    let body = corobench_stackful::Builder::new().measured().body(|co| {
        co.suspend(ask(0))?;
        Ok(co.high_water_mark().unwrap_or(0) as u64)
    });
    Some(Created::new(body).started().resume(0).returned().sum).filter(|&bytes| bytes > 0)
}
