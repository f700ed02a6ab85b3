//! A recording only grows, and nothing outlives `record`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::common::{Folder, assert_mentions, runs};
use crate::tools::source;

/// Each count with the bytes that one processor sends.
fn sent(folder: &Folder, name: &str) -> Vec<(u64, u64)> {
    let number = |value: &serde_json::Value| value.as_u64().unwrap();
    let run = |run: &serde_json::Value| {
        (
            number(&run["processors"]),
            number(&run["facts"]["sent_bytes"]) / number(&run["processors"]),
        )
    };
    runs(&folder.replay(name, &[])).iter().map(run).collect()
}

#[test]
fn the_same_command_adds_and_any_other_moves_the_recording_aside() {
    let folder = Folder::with_steps();
    folder.record("2,4", &["--", "./steps", "{10*p}"]);
    let whole = folder.path("steps").display().to_string();
    assert_mentions(&folder.record("3,4", &["--", &whole, "{10*p}"]), &["now has p = 2, 3, 4"]);
    assert_eq!(sent(&folder, "steps"), [(2, 20), (3, 30), (4, 40)]);
    for file in fs::read_dir(folder.path("steps.trace")).unwrap() {
        let content = fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&content).contains(folder.path("").to_str().unwrap()));
    }

    assert_mentions(&folder.record("2", &["--", "./steps", "5"]), &["it is now steps-1.trace/"]);
    folder.ok(&["cc", "-O0", "-o", "steps", &source("steps.c")]);
    assert_mentions(&folder.record("3", &["--", "./steps", "5"]), &["it is now steps-2.trace/"]);
    assert_eq!(sent(&folder, "steps-1"), [(2, 20), (3, 30), (4, 40)]);
    assert_eq!([sent(&folder, "steps-2"), sent(&folder, "steps")], [[(2, 5)], [(3, 5)]]);
}

#[test]
fn a_changed_input_is_another_recording_but_a_changed_output_is_not() {
    let folder = Folder::with_steps();
    let command = ["--", "env", "A=b", "sh", "-c", "./steps $(cat size); echo {p} > log"];
    folder.write("size", "8").write("log", "").record("2", &command);
    folder.record("3", &command);
    assert_eq!(sent(&folder, "steps"), [(2, 8), (3, 8)]);
    folder.write("size", "9").record("4", &command);
    assert_eq!(sent(&folder, "steps"), [(4, 9)]);

    folder.write("mine.sh", "./steps 6").record("2", &["--", "sh", "mine.sh"]);
    assert_eq!(sent(&folder, "mine"), [(2, 6)]);
}

#[test]
fn a_recording_of_format_1_is_moved_aside_whole() {
    let folder = Folder::with_steps();
    for file in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/sum.trace")).unwrap()
    {
        let file = file.unwrap();
        folder.write(
            &format!("sum.trace/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    folder.record("2", &["--out", "sum", "--", "./steps", "1"]);
    assert_eq!(sent(&folder, "sum-1"), [(1, 0), (3, 16)]);
}

#[test]
fn a_users_own_files_are_never_replaced() {
    let folder = Folder::with_steps();
    folder.write("a.toml", "title = 'mine'").write("b.trace/notes", "");
    for name in ["a", "b"] {
        let outcome = folder.run(&["record", "--out", name, "--", "./steps", "1"]);
        assert_eq!(outcome.status, 2);
        assert_mentions(&outcome.stderr, &["is left as it is"]);
    }
}

#[test]
fn a_failure_keeps_the_counts_that_finished() {
    let folder = Folder::with_steps();
    let outcome = folder.run(&["record", "--processors", "2,3,4", "--", "./steps", "1", "4"]);
    assert_eq!(outcome.status, 7);
    assert_eq!(sent(&folder, "steps"), [(2, 1), (3, 1)]);
}

#[test]
fn a_signal_keeps_them_too_and_leaves_no_process() {
    for signal in ["-TERM", "-HUP"] {
        let folder = Folder::with_steps();
        let mut record = (folder.command(env!("CARGO_BIN_EXE_superstep")))
            .args(["record", "--processors", "2,3", "--", "sh", "-c", "setsid ./steps 1 0 3; true"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(record.stdout.take().unwrap()).lines();
        let endless = Vec::from_iter(lines.take(3).map(Result::unwrap));
        folder
            .command("sh")
            .args(["-c", &format!("kill {signal} {}", record.id())])
            .status()
            .unwrap();
        assert!(!record.wait().unwrap().success());
        assert!(
            endless.len() == 3
                && endless.iter().all(|pid| !fs::exists(format!("/proc/{pid}")).unwrap())
        );
        assert_eq!(sent(&folder, "steps"), [(2, 1)]);
    }
}

#[test]
fn a_change_of_any_byte_is_refused() {
    let folder = Folder::with_steps();
    folder.record("2", &["--", "./steps", "100"]);
    let name = "steps.trace/p2-rank1.calls";
    let sound = fs::read(folder.path(name)).unwrap();
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= 1;
        let outcome = folder.write(name, changed).run(&["simulate", "steps.toml"]);
        assert!(outcome.status == 2 && outcome.stderr.contains("damaged"), "byte {at}");
    }
}

#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    let folder = Folder::new();
    let compile = || {
        let mut command = folder.command(env!("CARGO_BIN_EXE_superstep"));
        command.env("XDG_CACHE_HOME", folder.path("cache")).args(["cc", &source("steps.c")]);
        command.output().unwrap().status.success()
    };
    assert!(compile());
    for kept in fs::read_dir(folder.path("cache/superstep")).unwrap() {
        fs::write(kept.unwrap().path().join("bsp.o"), "planted").unwrap();
    }
    fs::set_permissions(folder.path("cache"), PermissionsExt::from_mode(0o777)).unwrap();
    assert!(compile());
}
