//! What cannot be seen from inside a test: compile errors and aborts.

use std::path::{Path, PathBuf};
use std::process::{self, Command, Output};
use std::{env, fs};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Runs `code` in a copy of the test `name`, which it must abort. Returns the standard error.
#[track_caller]
pub fn aborts(name: &str, code: impl FnOnce()) -> String {
    const IS_COPY: &str = "COROBENCH_ABORTING";
    if env::var_os(IS_COPY).is_some() {
        code();
        process::exit(0);
    }
    let mut copy = Command::new(env::current_exe().unwrap());
    copy.args([name, "--exact", "--nocapture"]).env(IS_COPY, "1").current_dir(SCRATCH);
    stderr_of_abort(copy.output().unwrap())
}

#[track_caller]
fn stderr_of_abort(output: Output) -> String {
    assert!(!output.status.success(), "{output:?}");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::process::ExitStatusExt::signal(&output.status),
        Some(6),
        "{output:?}"
    );
    String::from_utf8_lossy_owned(output.stderr)
}

/// A user's package, which depends on one backend.
///
/// A `compile_fail` doctest would not do: on stable Rust it passes for any error at all.
pub struct Program {
    folder: PathBuf,
    panic: &'static str,
}

impl Program {
    /// `topic` is the `module_path!()` of the test.
    pub fn new(topic: &str, backend: &str, source: &str) -> Self {
        let name = format!("{}-{backend}", topic.replace("::", "-"));
        let folder = Path::new(SCRATCH).join(&name);
        let mut manifest =
            format!("[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n");
        for library in ["continuation", backend] {
            manifest += &format!("corobench-{library}.path = {:?}\n", workspace().join(library));
        }
        let imports = format!("use corobench_continuation::*; use corobench_{backend}::*;");
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("src/main.rs"), imports + source).unwrap();
        // The workspace's versions have been downloaded already.
        fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { folder, panic: "unwind" }
    }

    pub fn with_panic_abort(self) -> Self {
        Self { panic: "abort", ..self }
    }

    /// It does not compile, and every error has `expected` in its message.
    #[track_caller]
    pub fn is_refused(&self, expected: &str) {
        let stderr =
            String::from_utf8(self.cargo(&["check", "--message-format=short"]).stderr).unwrap();
        let errors: Vec<_> = stderr.lines().filter(|line| line.contains(": error")).collect();
        assert!(
            !errors.is_empty() && errors.iter().all(|error| error.contains(expected)),
            "{stderr}"
        );
    }

    /// It compiles, and aborts when run. Returns the standard error.
    #[track_caller]
    pub fn aborts(&self) -> String {
        stderr_of_abort(self.cargo(&["run"]))
    }

    /// The names of the packages that are linked into it.
    pub fn dependencies(&self) -> Vec<String> {
        let tree = self.cargo(&["tree", "--prefix=none", "--edges=normal,no-proc-macro"]);
        assert!(tree.status.success(), "{tree:?}");
        let tree = String::from_utf8(tree.stdout).unwrap();
        tree.lines().skip(1).filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
    }

    fn cargo(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO"))
            .args(arguments)
            .args(["--offline", "--quiet", "--color=never"])
            .env("CARGO_TARGET_DIR", Path::new(SCRATCH).join("differences-target"))
            .env("CARGO_PROFILE_DEV_PANIC", self.panic)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            // Such as `-D warnings`, which would add errors.
            .env_remove("RUSTFLAGS")
            .current_dir(&self.folder)
            .output()
            .unwrap()
    }
}
