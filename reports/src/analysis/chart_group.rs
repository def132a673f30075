//! Groups the workloads that share a chart, by family and swept parameters.

use std::collections::BTreeMap;

use super::{PairComparison, ResultsIndex, Sweep};
use crate::order::grouped;
use crate::{Group, Metric, Workload};

pub enum ChartGroup<'a> {
    Single(&'a Workload),
    Sweep(Sweep<'a>),
    /// One family of tasks, in ascending order of thread count.
    Threads(Vec<(u64, &'a Workload)>),
    Grid(Grid<'a>),
}

/// A family over two parameters.
pub struct Grid<'a> {
    pub parameter_names: [&'a str; 2],
    pub cells: BTreeMap<(u64, u64), (&'a Workload, Option<PairComparison<'a>>)>,
}

#[derive(PartialEq, Eq, Hash)]
enum GroupKey<'a> {
    Name(&'a str),
    Family(&'a str, &'a [String]),
}

impl<'a> ChartGroup<'a> {
    /// Each of `workloads` in exactly one group, in display order.
    pub fn group_workloads(
        index: &ResultsIndex<'a>,
        workloads: impl Iterator<Item = &'a Workload>,
    ) -> Vec<Self> {
        let keyed = workloads.map(|workload| {
            let values = workload.swept_values();
            // Only times are drawn together.
            let key = match values.len() {
                1 | 2 if index.main_metric(workload) == Metric::TIME => {
                    GroupKey::Family(&workload.family, &workload.swept)
                }
                _ => GroupKey::Name(&workload.name),
            };
            (key, (values, workload))
        });
        let groups = grouped(keyed).into_values();
        groups.flat_map(|members| Self::from_members(index, members)).collect()
    }

    /// One group, or a group for each member if two have the same parameter values.
    fn from_members(index: &ResultsIndex<'a>, members: Vec<(Vec<u64>, &'a Workload)>) -> Vec<Self> {
        let first = members[0].1;
        let sorted =
            BTreeMap::from_iter(members.iter().map(|(values, workload)| (values, *workload)));
        if members.len() == 1 || sorted.len() < members.len() {
            return members.iter().map(|(_, workload)| Self::Single(workload)).collect();
        }
        let points = || sorted.iter().map(|(values, workload)| (values[0], *workload)).collect();
        vec![match &first.swept[..] {
            [x_name, y_name] => {
                let cells = sorted.iter().map(|(values, &workload)| {
                    ((values[0], values[1]), (workload, index.compare_designs(workload)))
                });
                Self::Grid(Grid { parameter_names: [x_name, y_name], cells: cells.collect() })
            }
            _ if first.sweeps_threads() && first.group != Group::Shape => Self::Threads(points()),
            names => Self::Sweep(Sweep::new(index, &names[0], points())),
        }]
    }

    /// Never empty.
    pub fn workloads(&self) -> Vec<&'a Workload> {
        match self {
            Self::Single(workload) => vec![workload],
            Self::Sweep(Sweep { points, .. }) | Self::Threads(points) => {
                points.iter().map(|(_, workload)| *workload).collect()
            }
            Self::Grid(grid) => grid.cells.values().map(|(workload, _)| *workload).collect(),
        }
    }
}
