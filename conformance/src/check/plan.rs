//! Turns a selection into batches of cases.

use super::{Check, Error, Selection};
use crate::property::{PROPERTIES, Property, TRACE};
use crate::rules::{self, Evidence, RULES, Rule};
use crate::scenario::{Layer, Scenario};
use crate::{corpus, generate};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Large enough to hide the cost of asking a worker, and small enough to run again case by case.
const BATCH: u64 = 128;

/// Cases of one rule, of which only the first failure is shrunk and reported.
pub(super) struct Series {
    pub rule: &'static Rule,
    pub origin: Origin,
    pub batches: Vec<Batch>,
}

/// Which tally a series counts towards.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Recorded,
    Generated,
    Property,
}

/// What a worker is asked to run.
#[derive(Serialize, Deserialize)]
pub(super) struct Batch {
    property: String,
    cases: Cases,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Cases {
    Given(Vec<Scenario>),
    Generated { layer: Layer, seed: u64, indices: Range<u64> },
}

impl Batch {
    pub fn new(property: &Property, cases: Cases) -> Batch {
        Batch { property: property.name.into(), cases }
    }

    pub fn property(&self) -> &'static Property {
        PROPERTIES
            .iter()
            .find(|property| property.name == self.property)
            .expect("both ends are the same program")
    }

    pub fn len(&self) -> u64 {
        match &self.cases {
            Cases::Given(scenarios) => scenarios.len() as u64,
            Cases::Generated { indices, .. } => indices.end - indices.start,
        }
    }

    pub fn scenario(&self, position: u64) -> Scenario {
        match &self.cases {
            Cases::Given(scenarios) => scenarios[position as usize].clone(),
            Cases::Generated { layer, seed, indices } => {
                let scenario = generate::scenario(*layer, *seed, indices.start + position);
                Scenario { name: format!("{}-{}", self.property, scenario.name), ..scenario }
            }
        }
    }

    pub fn only(&self, position: u64) -> Batch {
        Batch::new(self.property(), Cases::Given(vec![self.scenario(position)]))
    }
}

impl Series {
    pub fn len(&self) -> u64 {
        self.batches.iter().map(Batch::len).sum()
    }

    /// Its scenarios that are not generated.
    pub fn given_scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.batches.iter().flat_map(|batch| match &batch.cases {
            Cases::Given(scenarios) => &scenarios[..],
            Cases::Generated { .. } => &[],
        })
    }

    fn given<'a>(rule: &'static Rule, scenarios: impl IntoIterator<Item = &'a Scenario>) -> Series {
        let scenarios = Vec::from_iter(scenarios);
        let origin = if scenarios.iter().all(|scenario| scenario.expect.is_some()) {
            Origin::Recorded
        } else {
            Origin::Generated
        };
        let batch = |chunk: &[&Scenario]| {
            Batch::new(&TRACE, Cases::Given(chunk.iter().copied().cloned().collect()))
        };
        Series { rule, origin, batches: scenarios.chunks(BATCH as usize).map(batch).collect() }
    }

    fn generated(rule: &'static Rule, layer: Layer, seed: u64, indices: Range<u64>) -> Series {
        let origin = match rule.evidence {
            Evidence::Holds(_) => Origin::Property,
            _ => Origin::Generated,
        };
        let batch = |start: u64| {
            let indices = start..indices.end.min(start.saturating_add(BATCH));
            Batch::new(rule.property(), Cases::Generated { layer, seed, indices })
        };
        Series {
            rule,
            origin,
            batches: indices.clone().step_by(BATCH as usize).map(batch).collect(),
        }
    }
}

pub(super) fn plan(check: &Check) -> Result<Vec<Series>, Error> {
    let of_rules = |selected: &dyn Fn(&Rule) -> bool| {
        RULES.iter().filter(|rule| selected(rule)).flat_map(|rule| of_rule(rule, check)).collect()
    };
    Ok(match &check.selection {
        Selection::Everything => of_rules(&|_| true),
        Selection::Rules(selector) if rules::find(selector).is_none() => {
            return Err(Error::NoSuchRule(selector.clone()));
        }
        Selection::Rules(selector) => of_rules(&|rule| rule.matches(selector)),
        Selection::Case(name) => Some(of_case(name))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| Error::NoSuchCase(name.clone()))?,
        // A series each, so that every failure is reported.
        Selection::Scenarios(scenarios) => scenarios
            .iter()
            .map(|scenario| Series::given(rules::for_programs(scenario.layer), [scenario]))
            .collect(),
    })
}

fn of_rule(rule: &'static Rule, check: &Check) -> Vec<Series> {
    let share =
        |layer| if layer == Layer::Core { check.cases / 2 } else { check.cases.div_ceil(2) };
    let generated = |layer, count| Series::generated(rule, layer, check.seed, 0..count);
    match rule.evidence {
        Evidence::Recorded(names) => {
            vec![Series::given(rule, names.iter().filter_map(|name| corpus::named(name)))]
        }
        Evidence::Programs(layer) => {
            let recorded = corpus::all().filter(|scenario| rule_of(scenario).name == rule.name);
            vec![Series::given(rule, recorded), generated(layer, share(layer))]
        }
        // At least one case, since a rule with none would pass unchecked.
        Evidence::Holds(property) => property
            .layers
            .iter()
            .map(|&layer| generated(layer, (share(layer) / property.rarity).max(1)))
            .collect(),
    }
}

fn rule_of(recorded: &Scenario) -> &'static Rule {
    let names_it = |rule: &&Rule| match rule.evidence {
        Evidence::Recorded(names) => names.contains(&recorded.name.as_str()),
        _ => false,
    };
    RULES.iter().find(names_it).unwrap_or_else(|| rules::for_programs(recorded.layer))
}

fn of_case(name: &str) -> Vec<Series> {
    let recorded = corpus::all().filter(|scenario| scenario.name == name);
    recorded
        .map(|scenario| Series::given(rule_of(scenario), [scenario]))
        .chain(of_generated_case(name))
        .collect()
}

/// Reads `PROPERTY-LAYER-SEED-INDEX`.
fn of_generated_case(name: &str) -> Option<Series> {
    let [index, seed, layer, property] = name.rsplitn(4, '-').collect::<Vec<_>>()[..] else {
        return None;
    };
    let layer =
        [Layer::Core, Layer::Structured].into_iter().find(|known| known.to_string() == layer)?;
    let rule = RULES.iter().find(|rule| match rule.evidence {
        Evidence::Holds(own) => own.name == property && own.layers.contains(&layer),
        Evidence::Programs(own) => TRACE.name == property && own == layer,
        Evidence::Recorded(_) => false,
    })?;
    let index: u64 = index.parse().ok()?;
    Some(Series::generated(rule, layer, seed.parse().ok()?, index..index.checked_add(1)?))
}
