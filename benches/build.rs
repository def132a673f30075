//! Records what the binary was built with, for the results file.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();

    let version = Command::new(variable("RUSTC")).arg("--version").output();
    let version = version.map(|output| output.stdout).unwrap_or_default();
    println!("cargo::rustc-env=BUILD_COMPILER={}", String::from_utf8_lossy(&version).trim());

    let rustflags = variable("CARGO_ENCODED_RUSTFLAGS").replace('\x1f', " ");
    let flags = format!("{} opt-level={} {rustflags}", variable("TARGET"), variable("OPT_LEVEL"));
    println!("cargo::rustc-env=BUILD_FLAGS={}", flags.trim());

    // The lock file is above the build directory, or else above the sources.
    let folders = ["OUT_DIR", "CARGO_MANIFEST_DIR"].map(|name| PathBuf::from(variable(name)));
    let lock = folders
        .iter()
        .flat_map(|folder| folder.ancestors())
        .map(|folder| folder.join("Cargo.lock"))
        .find(|path| path.is_file());
    println!(
        "cargo::rerun-if-changed={}",
        lock.as_deref().unwrap_or("build.rs".as_ref()).display()
    );
    let lock = lock.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let locked: Vec<String> = lock
        .split("[[package]]")
        .filter_map(|package| {
            let mut quoted = package.split('"').skip(1).step_by(2);
            Some(format!("{}={}", quoted.next()?, quoted.next()?))
        })
        .collect();
    println!("cargo::rustc-env=BUILD_PACKAGES={}", locked.join(" "));
}
