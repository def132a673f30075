//! What each backend asks of the system and the processor.

use std::fs;
use std::path::Path;

use corobench_stackful::{GuardKind, guard_kind};

use crate::support::{Program, workspace};

fn has_platform_code(path: &Path) -> bool {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().any(|entry| has_platform_code(&entry.unwrap().path()));
    }
    let source = fs::read_to_string(path).unwrap();
    let signs = ["unix)", "windows)", "target_os", "target_arch", "std::os::", "asm!"];
    signs.iter().any(|sign| source.contains(sign))
}

fn dependencies(backend: &str) -> Vec<String> {
    Program::new(module_path!(), backend, "fn main() {}").dependencies()
}

fn is_portable(backend: &str) {
    for dependency in dependencies(backend) {
        match dependency.strip_prefix("corobench-") {
            Some(ours) => {
                assert!(!has_platform_code(&workspace().join(ours).join("src")), "{ours}")
            }
            None => {
                assert!(["thiserror", "pin-project-lite"].contains(&&*dependency), "{dependency}")
            }
        }
    }
}

#[test]
fn stackless() {
    is_portable("stackless");
}

#[test]
fn stackful() {
    assert!(dependencies("stackful").contains(&"corosensei".into()));
    assert!(has_platform_code(&workspace().join("stackful/src")));
    assert_eq!(guard_kind() != GuardKind::Platform, cfg!(unix));
}

#[test]
fn r#async() {
    is_portable("async");
}
