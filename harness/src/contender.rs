//! The things that run workloads.

use std::any::type_name;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process;

use corobench_reports::{self as reports, Role};
use corobench_supervisor::Supervisor;

use crate::allocator::Allocator;
use crate::outcome::{Failure, MeasureResult, get_panic_message};
use crate::protocol::{Mode, Request, Response};
use crate::worker::{Bencher, Counter};
use crate::workload::{AnyWorkload, Workload};

type Predicate = Box<dyn Fn(&AnyWorkload) -> bool>;

/// Deserializes a workload and measures it.
type Implementation = Box<dyn Fn(&str, &Bencher) -> MeasureResult>;

/// A contender's Rust code for each workload type that it can express.
#[derive(Default)]
pub struct Implementations {
    by_type_name: HashMap<&'static str, Implementation>,
    filters: Vec<Predicate>,
}

impl Implementations {
    /// Adds or replaces the implementation of `W`, which sets itself up and calls the bencher.
    #[must_use]
    pub fn with<W: Workload>(mut self, measure: fn(W, &Bencher) -> MeasureResult) -> Self {
        let implementation = move |json: &str, bencher: &Bencher| {
            let workload = serde_json::from_str(json).map_err(|error| {
                Failure::Failed(format!("cannot deserialize `{}`: {error}", type_name::<W>()))
            })?;
            measure(workload, bencher)
        };
        self.by_type_name.insert(type_name::<W>(), Box::new(implementation));
        self
    }

    /// Excludes the instances for which `predicate` is false.
    #[must_use]
    pub fn filter(mut self, predicate: impl Fn(&AnyWorkload) -> bool + 'static) -> Self {
        self.filters.push(Box::new(predicate));
        self
    }

    /// Excludes the instances of `W` for which `predicate` is false.
    #[must_use]
    pub fn filter_instances<W: Workload>(self, predicate: fn(&W) -> bool) -> Self {
        self.filter(move |workload| workload.downcast_ref().is_none_or(predicate))
    }

    fn supports(&self, workload: &AnyWorkload) -> bool {
        self.by_type_name.contains_key(workload.type_name())
            && self.filters.iter().all(|predicate| predicate(workload))
    }
}

/// A contender that is a separate program, in any language. Its samples are unpaired.
///
/// The harness calls `read_version`, then `build` once, then `measure` for each round of each
/// supported case. Every process must be started through the [`Supervisor`].
pub trait External {
    /// Whether it implements `workload`.
    fn supports(&self, workload: &AnyWorkload) -> bool;

    /// The version of its toolchain.
    ///
    /// # Errors
    /// [`Failure::Skipped`], naming what to install, if the toolchain is missing.
    fn read_version(&self, supervisor: &Supervisor) -> Result<String, Failure>;

    /// Builds it in `directory`, which starts empty and exists until the run ends.
    ///
    /// # Errors
    /// If it does not build. Each of its cases then has that failure.
    fn build(&self, directory: &Path, supervisor: &Supervisor) -> Result<(), Failure>;

    /// Measures `workload` in one new process.
    ///
    /// # Errors
    /// If the process fails or its output is invalid.
    fn measure(&self, workload: &AnyWorkload, supervisor: &Supervisor) -> MeasureResult;
}

/// One way to configure a contender, among which the pilot chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub variant_index: usize,
    pub allocator: Allocator,
}

/// Something that runs workloads: Rust code in this program, or an [`External`] program.
pub struct Contender {
    /// Its entry in the results.
    pub info: reports::Contender,
    /// Each has a name, which is empty for the first. An external program has none.
    variants: Vec<(&'static str, Implementations)>,
    external: Option<Box<dyn External>>,
    is_optional: fn(&AnyWorkload) -> bool,
    counters: Vec<Counter>,
    /// Each with the function that enables it.
    pool_counters: Vec<(fn(), Counter)>,
}

impl Contender {
    /// A contender whose code is in this program.
    pub fn native(info: reports::Contender, implementations: Implementations) -> Self {
        Self {
            info,
            variants: vec![("", implementations)],
            external: None,
            is_optional: |_| false,
            counters: Vec::new(),
            pool_counters: Vec::new(),
        }
    }

    /// A contender that is a separate program. All of its cases are optional.
    pub fn external(info: reports::Contender, program: impl External + 'static) -> Self {
        Self {
            variants: Vec::new(),
            external: Some(Box::new(program)),
            is_optional: |_| true,
            ..Self::native(info, Implementations::default())
        }
    }

    /// Adds another way to use it. A pilot selects the fastest variant for each workload.
    #[must_use]
    pub fn with_variant(mut self, name: &'static str, implementations: Implementations) -> Self {
        self.variants.push((name, implementations));
        self
    }

    /// Makes its cases on the workloads that satisfy `predicate` optional: they run only if the
    /// [`Selection`](crate::Selection) enables them.
    #[must_use]
    pub fn with_optional_cases(self, predicate: fn(&AnyWorkload) -> bool) -> Self {
        Self { is_optional: predicate, ..self }
    }

    /// Adds one of up to five counters that are read along with the allocator's, while
    /// [`is_counting`](crate::is_counting) is true.
    #[must_use]
    pub fn with_counter(mut self, counter: Counter) -> Self {
        self.counters.push(counter);
        self
    }

    /// Adds one of up to eight counters that would distort the allocator's, such as that of a pool
    /// which must be bypassed. They are read in a process of their own, which first calls `enable`.
    #[must_use]
    pub fn with_pool_counter(mut self, enable: fn(), counter: Counter) -> Self {
        self.pool_counters.push((enable, counter));
        self
    }

    /// Its name in results and filters.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether it competes in the comparison, unlike a peer.
    pub fn is_backend(&self) -> bool {
        self.info.role != Role::Peer
    }

    /// The separate program, if it is one.
    pub fn as_external(&self) -> Option<&dyn External> {
        self.external.as_deref()
    }

    /// Whether it implements `workload`.
    pub fn supports(&self, workload: &AnyWorkload) -> bool {
        !self.list_candidates(workload).is_empty()
    }

    pub(crate) fn is_optional(&self, workload: &AnyWorkload) -> bool {
        (self.is_optional)(workload)
    }

    pub(crate) fn has_pool_counter(&self, metric: &reports::Metric) -> bool {
        self.pool_counters.iter().any(|(_, counter)| counter.metric == *metric)
    }

    pub(crate) fn has_pool_counters(&self) -> bool {
        !self.pool_counters.is_empty()
    }

    pub(crate) fn variant_name(&self, variant_index: usize) -> &'static str {
        self.variants.get(variant_index).map_or("", |(name, _)| name)
    }

    /// Its configurations for `workload`, the default first. A Rust peer may use either allocator.
    pub(crate) fn list_candidates(&self, workload: &AnyWorkload) -> Vec<Candidate> {
        if let Some(program) = &self.external {
            let candidate = Candidate { variant_index: 0, allocator: Allocator::System };
            return Vec::from_iter(program.supports(workload).then_some(candidate));
        }
        let allocators: &[Allocator] = if self.is_backend() {
            &[Allocator::System]
        } else {
            &[Allocator::System, Allocator::Mimalloc]
        };
        (0..self.variants.len())
            .filter(|&index| self.variants[index].1.supports(workload))
            .flat_map(|variant_index| {
                allocators.iter().map(move |&allocator| Candidate { variant_index, allocator })
            })
            .collect()
    }

    fn execute(&self, request: &Request) -> Option<MeasureResult> {
        let (_, implementations) = self.variants.get(request.variant_index)?;
        let measure = implementations.by_type_name.get(&*request.configuration.type_name)?;
        let counters = if request.mode == Mode::CountPools {
            self.pool_counters.iter().for_each(|(enable, _)| enable());
            self.pool_counters.iter().map(|(_, counter)| counter.clone()).collect()
        } else {
            self.counters.clone()
        };
        let bencher = Bencher::new(request.clone(), counters);
        let result =
            catch_unwind(AssertUnwindSafe(|| measure(&request.configuration.json, &bencher)));
        Some(result.unwrap_or_else(|panic| {
            Err(Failure::Failed(format!("panicked: {}", get_panic_message(&*panic))))
        }))
    }
}

/// If this process is a worker of a run, measures its case and exits. Otherwise returns at once.
///
/// A worker is a copy of the running program, which must call this with the same `contenders`
/// before it does anything else.
pub fn run_worker_if_requested(contenders: &[Contender]) {
    let Some(request) = Request::from_env() else { return };
    let contender = contenders.iter().find(|contender| contender.name() == request.contender);
    let result = contender.and_then(|contender| contender.execute(&request)).unwrap_or_else(|| {
        Err(Failure::Failed(format!(
            "the worker's contender `{}` does not implement `{}`, as the parent's does",
            request.contender, request.configuration.type_name
        )))
    });
    let Mode::Criterion { workload_name, expected } = request.mode else {
        Response::Finished(result).send();
        process::exit(0)
    };
    // The output is criterion's, and is shown to the user.
    match result.and_then(|result| result.verify(expected)) {
        Ok(_) => {}
        Err(Failure::Skipped(reason) | Failure::InsufficientMemory(reason)) => {
            println!("{workload_name}/{} is skipped: {reason}", request.contender);
        }
        Err(failure) => {
            eprintln!("{failure}");
            process::exit(1)
        }
    }
    process::exit(0)
}
