//! Linux: `/proc`, CPU affinity and glibc's allocator settings.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::time::Duration;

use procfs::process::Process;
use procfs::{CpuInfo, Current, CurrentSI, KernelStats, LoadAverage, Meminfo};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::cgroup;
use super::types::{CpuTimes, Machine, MemorySnapshot};

/// The system allocator with the settings of [`disable_malloc_trim`].
pub(crate) const SYSTEM_ALLOCATOR: &str = if cfg!(target_env = "gnu") {
    "glibc malloc, keeping freed memory (no trimming, 64 MiB top pad, 32 MiB mmap threshold)"
} else {
    "the system's, with default settings"
};

/// Reads this process's minor and major page faults, without allocating.
pub(crate) const READ_PAGE_FAULTS: Option<fn() -> u64> = Some(|| {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the pointer is valid for a write of `rusage`. That consists of integers, so it is
    // initialized by `zeroed` even if the call fails.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };
    (usage.ru_minflt + usage.ru_majflt) as u64
});

/// Stops glibc from returning freed memory to the kernel, which would double the cost of a task.
pub(crate) fn disable_malloc_trim() {
    #[cfg(target_env = "gnu")]
    for (parameter, value) in [
        (libc::M_TRIM_THRESHOLD, i32::MAX),
        (libc::M_TOP_PAD, 64 << 20),
        (libc::M_MMAP_THRESHOLD, 32 << 20),
    ] {
        // SAFETY: `mallopt` takes only integers, and locks the allocator itself.
        unsafe { libc::mallopt(parameter, value) };
    }
}

/// Makes resident memory grow by small pages, whatever the machine's huge page policy.
pub(crate) fn disable_huge_pages() {
    _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// The running program, even if a build has replaced its file since it started.
pub(crate) fn find_own_executable() -> io::Result<PathBuf> {
    let link = PathBuf::from(format!("/proc/{}/exe", std::process::id()));
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

/// The CPUs on which the calling thread may run.
pub(crate) fn list_allowed_cpus() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect()
}

/// Restricts the calling thread, and the threads that it creates later, to `cpus`.
pub(crate) fn set_allowed_cpus(cpus: &[usize]) {
    let mut allowed = CpuSet::new();
    cpus.iter().for_each(|&cpu| allowed.set(cpu));
    // If a sandbox denies this, slices are still interleaved, on whichever CPU is free.
    _ = sched_setaffinity(None, &allowed);
}

pub(crate) fn read_memory_snapshot() -> Option<MemorySnapshot> {
    let process = Process::myself().ok()?;
    let status = process.status().ok()?;
    // The resident count in `status` lags by a batch of pages for each CPU.
    let rollup = process.smaps_rollup().ok()?.memory_map_rollup;
    let anonymous = *rollup.iter().next()?.extension.map.get("Anonymous")?;
    let page_tables = status.vmpte? * 1024;
    Some(MemorySnapshot {
        resident: anonymous + page_tables,
        page_tables,
        reserved: status.vmsize? * 1024,
        mapping_count: count_mappings()?,
    })
}

/// The number of this process's memory mappings. Parsing them with `procfs` would allocate
/// megabytes, at a time when no further mapping may be possible.
pub(crate) fn count_mappings() -> Option<u64> {
    Some(BufReader::new(File::open("/proc/self/maps").ok()?).split(b'\n').count() as u64)
}

/// The most memory mappings that a process may have, if the system has such a limit.
pub fn read_mapping_limit() -> Option<u64> {
    procfs::sys::vm::max_map_count().ok()
}

pub(crate) fn read_available_memory() -> Option<u64> {
    let machine = Meminfo::current().ok().and_then(|memory| memory.mem_available);
    machine.into_iter().chain(cgroup::read_available_bytes()).min()
}

pub(crate) fn read_cpu_times() -> Option<CpuTimes> {
    let total = KernelStats::current().ok()?.total;
    let stat = Process::myself().ok()?.stat().ok()?;
    let to_duration =
        |ticks: u64| Duration::from_secs_f64(ticks as f64 / procfs::ticks_per_second() as f64);
    let interrupts = total.irq.unwrap_or(0) + total.softirq.unwrap_or(0);
    Some(CpuTimes {
        busy: to_duration(total.user + total.nice + total.system + interrupts),
        own: to_duration(stat.utime + stat.stime + (stat.cutime + stat.cstime).cast_unsigned()),
        stolen: to_duration(total.steal.unwrap_or(0)),
    })
}

pub(crate) fn describe_machine() -> Machine {
    let cpu = CpuInfo::current().ok().and_then(|info| info.model_name(0).map(String::from));
    Machine {
        cpu: cpu.unwrap_or_default(),
        kernel: rustix::system::uname().release().to_string_lossy().into_owned(),
        memory_bytes: Meminfo::current().map_or(0, |memory| memory.mem_total),
        load: LoadAverage::current().ok().map(|load| (f64::from(load.one) * 100.0).round() / 100.0),
    }
}
