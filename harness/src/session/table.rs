//! The cases of a plan, with each configuration once, in the groups that share rotations.

use std::collections::HashSet;

use corobench_reports::{self as reports, Case};

use super::case::CaseState;
use crate::contender::Contender;
use crate::error::Error;
use crate::plan::Plan;
use crate::workload::AnyWorkload;

pub(super) struct CaseTable<'a> {
    /// The cases that share rotations. Within a group, those of one configuration are adjacent.
    pub groups: Vec<Vec<CaseState<'a>>>,
    /// The selected pairs in the order of display. Several can refer to one [`CaseState`].
    pub rows: Vec<(&'a AnyWorkload, &'a Contender)>,
}

impl<'a> CaseTable<'a> {
    pub fn new(contenders: &'a [Contender], plan: &'a Plan) -> Result<Self, Error> {
        check_unique("contender", contenders.iter().map(Contender::name))?;
        check_unique("workload", plan.workloads.iter().map(AnyWorkload::name))?;
        let mut table = Self { groups: Vec::new(), rows: Vec::new() };
        for workload in &plan.workloads {
            for contender in contenders {
                if plan.selection.includes(workload, contender) {
                    table.add_row(workload, contender);
                }
            }
        }
        if table.rows.is_empty() {
            let cause = plan.selection.explain_empty(&plan.workloads, contenders);
            return Err(Error::NothingSelected(cause));
        }
        Ok(table)
    }

    fn add_row(&mut self, workload: &'a AnyWorkload, contender: &'a Contender) {
        self.rows.push((workload, contender));
        if self.find_case(workload, contender).is_some() {
            return;
        }
        let case = CaseState::new(workload, contender, contender.list_candidates(workload)[0]);
        for group in &mut self.groups {
            if let Some(index) = group.iter().rposition(|case| case.has_configuration_of(workload))
            {
                return group.insert(index + 1, case);
            }
        }
        match self.groups.iter_mut().find(|group| group[0].workload.shares_rotations_with(workload))
        {
            Some(group) => group.push(case),
            None => self.groups.push(vec![case]),
        }
    }

    pub fn find_case(
        &self,
        workload: &AnyWorkload,
        contender: &Contender,
    ) -> Option<&CaseState<'a>> {
        self.iter().find(|case| {
            std::ptr::eq(case.contender, contender) && case.has_configuration_of(workload)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &CaseState<'a>> {
        self.groups.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut CaseState<'a>> {
        self.groups.iter_mut().flatten()
    }

    pub fn includes(&self, contender: &Contender) -> bool {
        self.rows.iter().any(|(_, selected)| std::ptr::eq(*selected, contender))
    }

    pub fn list_workloads(&self) -> Vec<reports::Workload> {
        let workloads = self.rows.chunk_by(|a, b| a.0.name() == b.0.name());
        workloads.map(|rows| rows[0].0.description().clone()).collect()
    }

    /// The rows that have been measured, or have failed.
    pub fn list_cases(&self) -> Vec<Case> {
        let to_case = |&(workload, contender): &(&AnyWorkload, &Contender)| {
            self.find_case(workload, contender)?.to_case(workload.name())
        };
        self.rows.iter().filter_map(to_case).collect()
    }
}

/// Checks that no two `names` are equal. `kind` is the noun for the error message.
fn check_unique<'a>(
    kind: &'static str,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let duplicate = names.find(|&name| !seen.insert(name));
    duplicate.map_or(Ok(()), |name| Err(Error::DuplicateName { kind, name: name.to_owned() }))
}
