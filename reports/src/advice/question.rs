//! What the user asks advice on.

use serde::{Serialize, Serializer};

use crate::Design;
use crate::names::Parameter;
use crate::units::Unit;

/// A program's shape and hard needs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Question {
    /// The parameters that were measured.
    #[serde(serialize_with = "by_name")]
    pub shape: Vec<(Parameter, u64)>,
    /// It must suspend through ordinary functions or C callbacks, which takes a stack.
    pub foreign_frames: bool,
    /// A started coroutine must move between threads, which a stack cannot do in safe code.
    pub moves_between_threads: bool,
    /// The most resident bytes that all its live coroutines may take.
    pub memory_cap: Option<u64>,
}

fn by_name<S: Serializer>(shape: &[(Parameter, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(shape.iter().map(|(parameter, value)| (parameter.name(), value)))
}

impl Question {
    pub(super) fn value(&self, parameter: Parameter) -> Option<u64> {
        self.shape.iter().find(|(other, _)| *other == parameter).map(|(_, value)| *value)
    }

    /// The same question with one parameter changed.
    pub(super) fn with(&self, parameter: Parameter, value: u64) -> Self {
        let others = self.shape.iter().copied().filter(|(other, _)| *other != parameter);
        Self { shape: others.chain([(parameter, value)]).collect(), ..self.clone() }
    }

    /// Why a backend of that design, which takes that much `memory` in all, will not do.
    pub(super) fn objection(&self, design: Design, memory: Option<f64>) -> Option<String> {
        match (design, memory, self.memory_cap) {
            (Design::Stackless, ..) if self.foreign_frames => {
                Some("it cannot suspend through foreign frames".to_owned())
            }
            (Design::Stackful, ..) if self.moves_between_threads => {
                Some("safe code cannot move a started stack between threads".to_owned())
            }
            (_, Some(bytes), Some(cap)) if bytes > cap as f64 => Some(format!(
                "it takes {}, over the cap of {}",
                Unit::Bytes.show(bytes),
                Unit::Bytes.show(cap as f64)
            )),
            (_, None, Some(_)) => Some("its memory is unknown, so it may pass the cap".to_owned()),
            _ => None,
        }
    }
}
