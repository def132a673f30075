//! How and where a run was made.

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::words::counted;

/// How a run was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// The version of corobench.
    pub version: String,
    /// When the run began, in seconds since the Unix epoch.
    pub started: u64,
    /// How long it took, in seconds.
    pub seconds: f64,
    /// A command that repeats it, such as `corobench run --full`.
    pub command: String,
    /// Whether it stopped before its last case.
    pub interrupted: bool,
}

impl Run {
    /// When the run began, as in `2027-01-02T14:07:18Z`.
    pub(crate) fn timestamp(&self) -> String {
        const END_OF_9999: u64 = 253_402_300_799;
        let started = UNIX_EPOCH + Duration::from_secs(self.started.min(END_OF_9999));
        humantime::format_rfc3339_seconds(started).to_string()
    }
}

/// The machine and the build. An empty text or a zero stands for "unknown".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Environment {
    /// The processor's model name.
    pub cpu: String,
    /// The logical cores that the run could use.
    pub cores: u32,
    /// Installed memory.
    pub memory_bytes: u64,
    /// The operating system and architecture, such as `linux x86_64`.
    pub os: String,
    /// The kernel's release.
    pub kernel: String,
    /// How stacks were guarded.
    pub guard: String,
    /// The allocator and its settings.
    pub allocator: String,
    /// The Rust compiler's version.
    pub compiler: String,
    /// The build profile and compiler flags.
    pub flags: String,
    /// The one-minute load average when the run began.
    pub load: Option<f64>,
    /// The processor time that the run did not get.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contention: Option<Contention>,
    /// Reasons to doubt the figures, such as a busy machine or a debug build. A sentence each.
    pub warnings: Vec<String>,
}

/// Processor time that went elsewhere, as a mean number of cores over the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contention {
    /// Used by other processes.
    pub other_cores: f64,
    /// Stolen by the host of a virtual machine.
    pub stolen_cores: f64,
}

impl Contention {
    pub(crate) fn total_cores(self) -> f64 {
        self.other_cores + self.stolen_cores
    }
}

impl Environment {
    /// The machine in a phrase.
    pub(crate) fn machine(&self) -> String {
        let cores = match self.cores {
            0 => String::new(),
            cores => counted(cores as usize, "core"),
        };
        let parts = [self.cpu.as_str(), &cores, &self.os];
        let known: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        if known.is_empty() { "an unknown machine".to_owned() } else { known.join(", ") }
    }

    /// Everything that stays the same from run to run, with its label.
    pub(crate) fn facts(&self) -> [(&'static str, String); 9] {
        let known = |number: u64, text: String| if number == 0 { String::new() } else { text };
        let gibibytes = self.memory_bytes as f64 / f64::from(1 << 30);
        [
            ("Processor", self.cpu.clone()),
            ("Cores", known(self.cores.into(), self.cores.to_string())),
            ("Memory", known(self.memory_bytes, format!("{gibibytes:.1} GiB"))),
            ("System", self.os.clone()),
            ("Kernel", self.kernel.clone()),
            ("Stack guards", self.guard.clone()),
            ("Allocator", self.allocator.clone()),
            ("Compiler", self.compiler.clone()),
            ("Flags", self.flags.clone()),
        ]
    }
}
