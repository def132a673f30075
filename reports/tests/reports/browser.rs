//! The page as Chromium lays it out. `COROBENCH_RESULTS` may name a real results file to check too.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use corobench_reports::{Output, Results};

use crate::{page, synthetic};

#[test]
#[ignore = "needs `chromium` on the PATH, or its path in CHROMIUM"]
fn chromium_finds_no_clipped_overlapping_or_unreadable_text() {
    let mut failing = synthetic::full();
    synthetic::break_rule(&mut failing, "async");
    let (full, hostile) = (synthetic::full(), page::hostile());
    let real = env::var_os("COROBENCH_RESULTS").map(|path| Results::read(path.as_ref()).unwrap());
    let mut pages = vec![
        ("full", vec![("", &full)]),
        ("hostile", vec![("", &hostile)]),
        ("two", vec![("A: one", &full), ("B: other", &failing)]),
    ];
    pages.extend(real.iter().map(|real| ("real", vec![("", real)])));

    for (name, runs) in pages {
        // The pages stay behind, for looking at.
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages").join(name);
        Output::prepare(&folder).unwrap().publish_side_by_side(&runs).unwrap();
        let inspector = folder.join("inspect.html");
        fs::write(&inspector, include_str!("inspect.html")).unwrap();
        for scheme in ["dark", "light"] {
            assert_eq!(
                inspect(&inspector, scheme),
                format!("no fault in {scheme} mode"),
                "page {name}"
            );
        }
    }
}

/// What the inspector's script reports.
fn inspect(inspector: &Path, scheme: &str) -> String {
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .arg(format!("--blink-settings=preferredColorScheme={}", u8::from(scheme == "light")))
        .arg(format!("--user-data-dir={}", profile.path().display()));
    // Chromium will not start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&profile).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg(inspector).output().expect("Chromium starts");
    let dom = String::from_utf8_lossy(&output.stdout);
    let report = dom.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>"));
    report.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0.to_owned()
}
