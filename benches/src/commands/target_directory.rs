//! Finds Cargo's target directory from inside a bench target.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

/// A file that Cargo keeps in the root of the directory that it builds in.
const BUILD_ROOT_MARKER: &str = ".rustc_info.json";

#[derive(Deserialize)]
struct Metadata {
    target_directory: PathBuf,
    build_directory: PathBuf,
}

/// The target directory of the Cargo command that is running this program.
pub(super) fn find_target_directory() -> Option<PathBuf> {
    select_directory(&env::current_exe().unwrap_or_default(), read_metadata())
}

fn read_metadata() -> Option<Metadata> {
    let mut cargo = Command::new(env::var_os("CARGO")?);
    let output = cargo.args(["metadata", "--no-deps", "--format-version", "1"]).output().ok()?;
    serde_json::from_slice(&output.stdout).ok()
}

/// Cargo does not pass `--target-dir` on, so `metadata` has only the configured directories. An
/// `executable` that was built elsewhere reveals the flag's value.
fn select_directory(executable: &Path, metadata: Option<Metadata>) -> Option<PathBuf> {
    let build_root = executable.ancestors().find(|path| path.join(BUILD_ROOT_MARKER).is_file());
    let is_configured = |metadata: &Metadata| {
        build_root.is_none_or(|root| {
            root.canonicalize().ok() == metadata.build_directory.canonicalize().ok()
        })
    };
    let configured = metadata.filter(is_configured).map(|metadata| metadata.target_directory);
    configured.or(build_root.map(Path::to_owned))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn flag_overrides_the_configured_directory() {
        let root = tempfile::tempdir().unwrap();
        let [target, build, flag] =
            ["target", "build", "build/flag"].map(|name| root.path().join(name));
        for directory in [&build, &flag] {
            fs::create_dir(directory).unwrap();
            fs::write(directory.join(BUILD_ROOT_MARKER), "").unwrap();
        }
        let select = |directory: &Path| {
            let metadata =
                Metadata { target_directory: target.clone(), build_directory: build.clone() };
            select_directory(&directory.join("release/deps/suite"), Some(metadata)).unwrap()
        };
        assert_eq!(select(&build), target);
        assert_eq!(select(&flag), flag);
    }
}
