//! What the results say about the machine, and how contended it was.

use std::time::{Duration, Instant};

use corobench_reports::{Contention, Environment};

use crate::system::{self, CpuTimes, Machine};

/// The kernel counts CPU time in ticks, which are too coarse for a shorter run.
const MIN_CONTENTION_WINDOW: Duration = Duration::from_secs(1);

/// The machine at the start of a measurement.
pub(super) struct SystemSnapshot {
    machine: Machine,
    start: Instant,
    cpu_times: Option<CpuTimes>,
}

impl SystemSnapshot {
    pub fn take() -> Self {
        let (machine, cpu_times) = (system::describe_machine(), system::read_cpu_times());
        Self { machine, start: Instant::now(), cpu_times }
    }

    /// The machine's part of the environment, with the contention since the snapshot.
    pub fn describe_environment(&self) -> Environment {
        let cores = std::thread::available_parallelism().map_or(0, |count| count.get() as u32);
        let warnings = [
            (cfg!(debug_assertions), "This is a debug build, so its times mean little."),
            (cores == 1, "There is one core, so two threads cannot run at once."),
        ];
        let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
        Environment {
            cpu: self.machine.cpu.clone(),
            cores,
            memory_bytes: self.machine.memory_bytes,
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            kernel: self.machine.kernel.clone(),
            allocator: system::SYSTEM_ALLOCATOR.to_owned(),
            load: self.machine.load,
            contention: self.measure_contention(),
            warnings: warnings.map(|(_, text)| text.to_owned()).collect(),
            ..Environment::default()
        }
    }

    fn measure_contention(&self) -> Option<Contention> {
        let elapsed = Some(self.start.elapsed()).filter(|&time| time > MIN_CONTENTION_WINDOW)?;
        let (before, after) = (self.cpu_times?, system::read_cpu_times()?);
        let other_time = (after.busy + before.own).saturating_sub(before.busy + after.own);
        Some(Contention {
            other_cores: other_time.div_duration_f64(elapsed),
            stolen_cores: after.stolen.saturating_sub(before.stolen).div_duration_f64(elapsed),
        })
    }
}
