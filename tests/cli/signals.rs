//! What a command leaves behind when it, or a child of it, is stopped.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use corobench_reports::{Outcome, Results};
use tempfile::tempdir;

use crate::corobench;

/// A peer that writes down its process id and then hangs.
const HANGS: &str = r#"
    if [ "$1" = describe ]; then printf 'language sh\ndesign stackful\nworkloads switch\n'; exit; fi
    echo $$ > starting && mv starting pid && exec sleep 600"#;

/// A run that has measured `plain` and waits for that peer, with the peer's process id.
fn stuck_run(folder: &Path) -> (Child, String) {
    fs::write(folder.join("peer.sh"), HANGS).unwrap();
    let cases =
        ["--workload", "switch", "--contender", "plain|stuck", "--peer", "stuck=sh peer.sh"];
    let mut command = corobench(folder, &["run", "--smoke", "--out", "out"]);
    let run = command.args(cases).env("TMPDIR", folder).stdout(Stdio::null()).stderr(Stdio::null());
    let run = run.spawn().unwrap();
    wait_until(|| folder.join("pid").exists());
    (run, fs::read_to_string(folder.join("pid")).unwrap().trim().to_owned())
}

fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn send(signal: &str, process: &str) {
    let kill = format!("kill -{signal} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn has_ended(process: &str) -> bool {
    !fs::read_to_string(format!("/proc/{process}/status")).is_ok_and(|it| !it.contains("zombie"))
}

fn results(folder: &Path) -> Results {
    Results::read(&folder.join("out/results.json")).unwrap()
}

#[test]
fn ctrl_c_keeps_what_was_measured_and_leaves_nothing_else() {
    let folder = tempdir().unwrap();
    let (mut run, peer) = stuck_run(folder.path());
    send("INT", &run.id().to_string());
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert!(has_ended(&peer));

    let results = results(folder.path());
    assert!(results.run.interrupted);
    assert_eq!(results.cases.iter().map(|it| it.contender.as_str()).collect::<Vec<_>>(), ["plain"]);
    // The script, its process id and the report: the temporary folder has gone.
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn ctrl_c_stops_the_oracle_and_leaves_nothing() {
    let (kotlin, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let home = kotlin.path();
    let hangs =
        "#!/bin/sh\ncd \"$HOME\" && echo $$ > starting && mv starting pid && exec sleep 600";
    for file in
        ["bin/kotlinc", "bin/java", "lib/kotlin-stdlib.jar", "lib/kotlinx-coroutines-core-jvm.jar"]
    {
        let path = home.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, hangs).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}/bin:{}", home.display(), std::env::var("PATH").unwrap());
    let mut command = corobench(
        &folder,
        &["check", "--oracle", "kotlin", "--cases", "2", "--record", "new.jsonl"],
    );
    command.env("PATH", path).env("HOME", home).env("TMPDIR", folder.path());
    let mut check = command.stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| home.join("pid").exists());
    send("INT", &check.id().to_string());
    assert_eq!(check.wait().unwrap().code(), Some(130));
    assert!(has_ended(fs::read_to_string(home.join("pid")).unwrap().trim()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_killed_child_costs_one_row() {
    let folder = tempdir().unwrap();
    let (mut run, peer) = stuck_run(folder.path());
    send("KILL", &peer);
    assert!(run.wait().unwrap().success());
    let cases = results(folder.path()).cases;
    assert_eq!([cases[0].outcome, cases[1].outcome], [Outcome::Measured, Outcome::Failed]);
    assert!(cases[1].note.contains("SIGKILL"), "{}", cases[1].note);
}

#[test]
fn a_report_that_its_folder_no_longer_takes_is_saved_elsewhere() {
    let folder = tempdir().unwrap();
    let (mut run, peer) = stuck_run(folder.path());
    fs::write(folder.path().join("out/index.html"), "mine").unwrap();
    send("KILL", &peer);
    assert_eq!(run.wait().unwrap().code(), Some(2));
    assert_eq!(fs::read_to_string(folder.path().join("out/index.html")).unwrap(), "mine");

    let mut files =
        fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path().join("results.json"));
    let saved = Results::read(&files.find(|file| file.exists()).unwrap()).unwrap();
    assert_eq!(saved.cases[0].outcome, Outcome::Measured);
}

#[test]
fn a_killed_run_leaves_no_process() {
    let folder = tempdir().unwrap();
    let (mut run, peer) = stuck_run(folder.path());
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| has_ended(&peer));
}
