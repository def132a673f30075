//! What the peers on the JVM share.

use corobench_harness::Method;

use super::embedded::Launch;
use super::tools::Tool;

pub(super) const JAVA: Tool = Tool {
    names: &["java"],
    version_arguments: &["--version"],
    oldest: &[11],
    install: "a JDK, 21 or later (conda-forge: openjdk)",
};

/// A fixed heap that is touched beforehand, so that no sample pays for growing it, and the
/// collector that is built for throughput.
pub(super) fn options(launch: &Launch) -> [String; 5] {
    let is_large = launch.workload.fields().values().any(|&size| size > 100_000);
    let wanted: u64 = if is_large { 3 << 30 } else { 1 << 30 };
    let mebibytes = wanted.min(launch.supervisor.memory_limit() / 4 * 3) >> 20;
    let touch = if launch.workload.method() == Method::Cold { '-' } else { '+' };
    [
        format!("-Xms{mebibytes}m"),
        format!("-Xmx{mebibytes}m"),
        format!("-XX:{touch}AlwaysPreTouch"),
        "-XX:+UseParallelGC".into(),
        // The JVM's own messages would mix with the peer's answer.
        "-XX:+DisplayVMOutputToStderr".into(),
    ]
}
