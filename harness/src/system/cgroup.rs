//! The memory limits of this process's control groups, version 1 and 2.

use std::fs;
use std::path::Path;

use procfs::ProcessCGroup;
use procfs::process::{MountInfo, Process};

/// The names that differ between the two versions.
struct Interface {
    limit_files: &'static [&'static str],
    usage_file: &'static str,
    /// The keys in `memory.stat` of the page cache, which is reclaimed on demand.
    cache_keys: [&'static str; 2],
}

const V1: Interface = Interface {
    limit_files: &["memory.limit_in_bytes"],
    usage_file: "memory.usage_in_bytes",
    cache_keys: ["total_active_file", "total_inactive_file"],
};

const V2: Interface = Interface {
    // Above `memory.high` a process is throttled, which would distort its times.
    limit_files: &["memory.max", "memory.high"],
    usage_file: "memory.current",
    cache_keys: ["active_file", "inactive_file"],
};

/// The least memory that any enclosing control group has left, or `None` if none has a limit.
pub(super) fn read_available_bytes() -> Option<u64> {
    let process = Process::myself().ok()?;
    find_available_bytes(&process.cgroups().ok()?.0, &process.mountinfo().ok()?.0)
}

fn find_available_bytes(cgroups: &[ProcessCGroup], mounts: &[MountInfo]) -> Option<u64> {
    let read_hierarchy = |(cgroup, mount): (&ProcessCGroup, &MountInfo)| {
        let has_memory_controller = cgroup.controllers.iter().any(|name| name == "memory")
            && mount.super_options.contains_key("memory");
        let interface = match mount.fs_type.as_str() {
            "cgroup" if has_memory_controller => &V1,
            "cgroup2" if cgroup.hierarchy == 0 => &V2,
            _ => return None,
        };
        // A container may mount only a subtree of the hierarchy.
        let path = Path::new(&cgroup.pathname).strip_prefix(&mount.root).ok()?;
        let directories = path.ancestors().map(|ancestor| mount.mount_point.join(ancestor));
        directories.filter_map(|directory| interface.read_available_bytes(&directory)).min()
    };
    let pairs = cgroups.iter().flat_map(|cgroup| mounts.iter().map(move |mount| (cgroup, mount)));
    pairs.filter_map(read_hierarchy).min()
}

impl Interface {
    fn read_available_bytes(&self, directory: &Path) -> Option<u64> {
        let read_text = |file| fs::read_to_string(directory.join(file)).unwrap_or_default();
        // The text of an absent limit is `max`.
        let read_number = |file| read_text(file).trim().parse::<u64>().ok();
        let limit = self.limit_files.iter().copied().filter_map(read_number).min()?;
        let cache_bytes: u64 = (read_text("memory.stat").lines())
            .filter_map(|line| line.split_once(' '))
            .filter(|(key, _)| self.cache_keys.contains(key))
            .filter_map(|(_, value)| value.parse::<u64>().ok())
            .sum();
        let usage = read_number(self.usage_file).unwrap_or(0);
        Some(limit.saturating_sub(usage.saturating_sub(cache_bytes)))
    }
}

#[cfg(test)]
mod tests {
    use procfs::{FromRead, ProcessCGroups};

    use super::*;

    /// `cgroups` is the text of `/proc/self/cgroup`, and `files` are below the mount point.
    fn find(cgroups: &str, root: &str, file_system: &str, files: &[(&str, &str)]) -> Option<u64> {
        let directory = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = directory.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let line = format!("1 0 0:1 {root} {} rw - {file_system}", directory.path().display());
        let cgroups = ProcessCGroups::from_read(cgroups.as_bytes()).unwrap();
        find_available_bytes(&cgroups.0, &[MountInfo::from_line(&line).unwrap()])
    }

    #[test]
    fn nested_v2_group_is_limited_by_its_tightest_ancestor() {
        let files = [
            ("a/memory.max", "1000\n"),
            ("a/memory.current", "700\n"),
            ("a/memory.stat", "anon 400\nactive_file 100\ninactive_file 200\n"),
            ("a/b/memory.max", "900\n"),
            ("a/b/c/memory.max", "max\n"),
            ("sibling/memory.max", "1\n"),
        ];
        assert_eq!(find("0::/a/b/c", "/", "cgroup2 cgroup2 rw", &files), Some(600));
        assert_eq!(find("0::/other", "/", "cgroup2 cgroup2 rw", &files), None);
    }

    #[test]
    fn v1_group_is_found_in_a_mounted_subtree() {
        let files = [("memory.limit_in_bytes", "500\n"), ("memory.usage_in_bytes", "100\n")];
        let cgroups = "5:cpu:/other\n4:memory:/docker/x\n0::/";
        assert_eq!(find(cgroups, "/docker/x", "cgroup cgroup rw,memory", &files), Some(400));
        assert_eq!(find(cgroups, "/docker/x", "cgroup cgroup rw,cpu", &files), None);
    }
}
