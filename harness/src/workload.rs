//! What is measured, independently of who runs it.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use corobench_reports::{self as reports, Group};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::checksum::Checksum;
use crate::scale::Scale;

/// How a workload is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Timed over many iterations, after a warm-up.
    Warm,
    /// Timed over the first iteration of a process.
    Cold,
    /// Not timed: the implementation reports the memory of a [`LiveSet`](crate::LiveSet). An
    /// iteration is one coroutine.
    Memory,
    /// Not timed as a whole: the implementation reports percentiles of its own.
    Latency,
}

/// A family of workloads. A value of the type is one instance, and its fields are its parameters.
///
/// Work comes in identical *iterations*. An iteration consists of one or more *operations*, the
/// unit in which figures are reported.
///
/// An instance reaches a worker process in serialized form. Instances that serialize identically
/// are one configuration: it is measured once, and reported under each of their names.
///
/// A worker process has no usable `PATH`, so an implementation starts any program by its full path.
pub trait Workload: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The section of the report that shows it.
    const GROUP: Group;
    /// What one operation is, in a sentence.
    const OPERATION: &str;
    /// How it is measured.
    const METHOD: Method = Method::Warm;
    /// Fields whose value is calibrated on each machine. Results omit them, so that they do not
    /// prevent the comparison of two runs.
    const CALIBRATED_FIELDS: &[&str] = &[];

    /// The instances that a run at `scale` measures.
    fn list_instances(scale: Scale) -> Vec<Self>;

    /// The unique name of this instance, such as `depth/16`. Its first segment names the family.
    fn name(&self) -> String;

    /// The checksum of one iteration.
    fn expected(&self) -> Checksum;

    /// The number of operations in one iteration.
    fn operation_count(&self) -> f64 {
        self.expected().count as f64
    }

    /// The parameters that vary across this instance's chart: one for a curve, two for a grid. A
    /// parameter's name is its field's with `-` for `_`. By default, `threads` if there is one.
    fn swept_parameters(&self) -> Vec<&'static str> {
        let has_threads = list_integer_fields(self).contains_key("threads");
        Vec::from_iter(has_threads.then_some("threads"))
    }

    /// Instances of a family with the same key are sampled in the same rotations, so that their
    /// times can be compared in pairs. By default, those that share a chart.
    fn rotation_key(&self) -> String {
        self.swept_parameters().join(" ")
    }
}

fn list_integer_fields(workload: &impl Serialize) -> BTreeMap<String, u64> {
    let value = serde_json::to_value(workload).unwrap_or_default();
    let fields = value.as_object().into_iter().flatten();
    fields.filter_map(|(name, value)| Some((name.clone(), value.as_u64()?))).collect()
}

/// The identity of an instance, from which a worker process recreates it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Configuration {
    pub type_name: String,
    pub json: String,
}

/// An instance of any [`Workload`].
#[derive(Clone)]
pub struct AnyWorkload(Arc<Instance>);

struct Instance {
    value: Box<dyn Any + Send + Sync>,
    description: reports::Workload,
    configuration: Configuration,
    fields: BTreeMap<String, u64>,
    method: Method,
    rotation_key: String,
    compute_output: fn(&AnyWorkload) -> (Checksum, f64),
    /// The checksum and the operation count, which can take as long to compute as an iteration.
    output: OnceLock<(Checksum, f64)>,
}

impl<W: Workload> From<W> for AnyWorkload {
    fn from(workload: W) -> Self {
        let (name, fields) = (workload.name(), list_integer_fields(&workload));
        let parameters =
            fields.iter().filter(|(name, _)| !W::CALIBRATED_FIELDS.contains(&name.as_str()));
        let sizes: Vec<_> =
            parameters.clone().map(|(name, value)| format!("{name} {value}")).collect();
        let description = reports::Workload {
            operation: W::OPERATION.to_owned(),
            size: sizes.join(", "),
            family: name.split('/').next().unwrap_or_default().to_owned(),
            parameters: parameters.map(|(name, &value)| (name.replace('_', "-"), value)).collect(),
            swept: workload.swept_parameters().into_iter().map(String::from).collect(),
            cold: W::METHOD == Method::Cold,
            ..reports::Workload::new(name, W::GROUP)
        };
        let json = serde_json::to_string(&workload)
            .unwrap_or_else(|error| panic!("cannot serialize `{}`: {error}", description.name));
        Self(Arc::new(Instance {
            description,
            configuration: Configuration { type_name: type_name::<W>().to_owned(), json },
            fields,
            method: W::METHOD,
            rotation_key: workload.rotation_key(),
            compute_output: |workload| {
                let workload = workload.downcast_ref::<W>().expect("it was created from a `W`");
                (workload.expected(), workload.operation_count())
            },
            output: OnceLock::new(),
            value: Box::new(workload),
        }))
    }
}

impl AnyWorkload {
    /// [`Workload::list_instances`] of `W`.
    pub fn list_instances<W: Workload>(scale: Scale) -> Vec<Self> {
        W::list_instances(scale).into_iter().map(Self::from).collect()
    }

    /// The instance, if it is a `W`.
    pub fn downcast_ref<W: Workload>(&self) -> Option<&W> {
        self.0.value.downcast_ref()
    }

    /// See [`Workload::name`].
    pub fn name(&self) -> &str {
        &self.0.description.name
    }

    /// Its entry in the results: group, family, parameters and size.
    pub fn description(&self) -> &reports::Workload {
        &self.0.description
    }

    /// Its integer fields by name, including the calibrated ones.
    pub fn fields(&self) -> &BTreeMap<String, u64> {
        &self.0.fields
    }

    /// See [`Workload::METHOD`].
    pub fn method(&self) -> Method {
        self.0.method
    }

    /// See [`Workload::expected`].
    pub fn expected(&self) -> Checksum {
        self.output().0
    }

    /// See [`Workload::operation_count`].
    pub fn operation_count(&self) -> f64 {
        self.output().1
    }

    /// The name of its type, which is the same for all instances of a [`Workload`].
    pub fn type_name(&self) -> &str {
        &self.0.configuration.type_name
    }

    pub(crate) fn configuration(&self) -> &Configuration {
        &self.0.configuration
    }

    pub(crate) fn shares_rotations_with(&self, other: &Self) -> bool {
        self.type_name() == other.type_name() && self.0.rotation_key == other.0.rotation_key
    }

    fn output(&self) -> (Checksum, f64) {
        *self.0.output.get_or_init(|| (self.0.compute_output)(self))
    }
}

impl fmt::Debug for AnyWorkload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), self.0.configuration.json)
    }
}
