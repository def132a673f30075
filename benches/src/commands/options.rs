//! The flags of a run, and the plan that they stand for.

use std::path::PathBuf;

use corobench_harness::{Effort, Pattern, Plan, Scale, Selection};
use corobench_reports::find_imprecise_headlines;

use crate::suite::Workload;
use crate::targets::list_target_cases;

/// The flags of a run.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct RunOptions {
    /// Write index.html, results.json and results.csv here [default: corobench-report, or
    /// target/corobench under cargo bench]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Measure only the workloads whose whole name matches
    #[arg(long, value_name = "REGEX")]
    pub workload: Option<Pattern>,
    /// Measure only the contenders whose whole name matches, in any language
    #[arg(long, value_name = "REGEX")]
    pub contender: Option<Pattern>,
    /// Add a program of your own that speaks the peer protocol (repeatable)
    #[arg(long, value_name = "NAME=COMMAND")]
    pub peer: Vec<String>,
    /// Use the published large inputs, up to a million live coroutines, more processes and
    /// every installed language. It can take two hours
    #[arg(long)]
    pub full: bool,
    /// Only see that every case gives the right answer: tiny inputs and one process each
    #[arg(long, conflicts_with_all = ["full", "targets"])]
    pub smoke: bool,
    /// Measure only the cases of the speed targets, and print each ratio beside its target
    #[arg(long)]
    pub targets: bool,
    /// Fresh processes for each case [default: about 10, by the case's cost and precision]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=99))]
    pub processes: Option<u8>,
    /// Skip the conformance check
    #[arg(long)]
    pub no_check: bool,
    /// Open the report in a browser
    #[arg(long)]
    pub open: bool,
    /// The filter of `cargo bench`, which matches a part of WORKLOAD/CONTENDER.
    #[arg(skip)]
    pub(super) case: Option<Pattern>,
    /// The bench target that is running, whose contenders `corobench run` may not have.
    #[arg(skip)]
    pub(super) bench_target: Option<String>,
    /// Whether progress is hidden.
    #[arg(skip)]
    pub(super) is_quiet: bool,
}

impl RunOptions {
    pub(super) fn scale(&self) -> Scale {
        match (self.smoke, self.full) {
            (true, _) => Scale::Small,
            (_, true) => Scale::Full,
            _ => Scale::Default,
        }
    }

    pub(super) fn create_plan(&self) -> Plan {
        let list_allowed_cases = || {
            list_target_cases()
                .into_iter()
                .map(|(workload, name)| (workload, name.into()))
                .collect()
        };
        let peer_names = self.peer.iter().filter_map(|peer| Some(peer.split_once('=')?.0.into()));
        let selection = Selection {
            workloads: self.workload.clone(),
            contenders: self.contender.clone(),
            case: self.case.clone(),
            allowed_cases: self.targets.then(list_allowed_cases),
            enabled_contenders: peer_names.collect(),
            include_optional: self.full || self.targets,
            backends_only: false,
        };
        let mut effort = Effort::at(self.scale());
        if let Some(processes) = self.processes {
            effort = effort.with_exact_processes(processes.into());
        }
        // The time limit is for the default cases. These flags can add slow ones.
        if self.contender.is_some() || self.targets || !self.peer.is_empty() {
            effort.total_time_limit = None;
        }
        // A target is a ratio to a peer, whose interval needs more rounds than a default run gives it.
        if self.targets {
            effort.case_time *= 5;
        }
        let plan = Plan::new(Workload::all(self.scale()), effort);
        let select_extra_workloads = find_imprecise_headlines;
        Plan { selection, select_extra_workloads, show_progress: !self.is_quiet, ..plan }
    }

    /// A command that measures the same again.
    pub(super) fn command(&self) -> String {
        let quote = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let program = match &self.bench_target {
            Some(target) => format!("cargo bench --bench {} --", quote(target)),
            None => "corobench run".to_owned(),
        };
        let quoted = |flag: &str, pattern: &Option<Pattern>| {
            pattern.as_ref().map(|pattern| format!("{flag}{}", quote(&pattern.to_string())))
        };
        let peers = self.peer.iter().map(|peer| Some(format!("--peer {}", quote(peer))));
        let switches = [
            ("--full", self.full),
            ("--smoke", self.smoke),
            ("--targets", self.targets),
            ("--no-check", self.no_check),
        ];
        let words = [
            Some(program),
            quoted("", &self.case),
            quoted("--workload ", &self.workload),
            quoted("--contender ", &self.contender),
            self.processes.map(|processes| format!("--processes {processes}")),
        ];
        let switches = switches.map(|(flag, on)| on.then(|| flag.to_owned()));
        words.into_iter().chain(peers).chain(switches).flatten().collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recorded_command_starts_the_same_program() {
        let mut options = RunOptions { smoke: true, ..RunOptions::default() };
        assert_eq!(options.command(), "corobench run --smoke");
        options.bench_target = Some("guests".into());
        assert_eq!(options.command(), "cargo bench --bench guests -- --smoke");
        options.case = Some("switch|call".parse().unwrap());
        assert_eq!(options.command(), "cargo bench --bench guests -- 'switch|call' --smoke");
    }
}
