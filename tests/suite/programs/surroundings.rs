//! `--dir`, `--output-dir`, `--env`, and a dialogue on standard input.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::{TempDir, tempdir};

use crate::common::{command, finish, tool};

const MISSING: &str = "No such file or directory";

/// A folder with `secret`, and beside that `data` with a file and links.
fn folders() -> TempDir {
    let top = tempdir().unwrap();
    let (data, secret) = (top.path().join("data"), top.path().join("secret"));
    fs::create_dir_all(data.join("inner")).unwrap();
    fs::write(data.join("inner/file"), "text").unwrap();
    fs::write(&secret, "hidden").unwrap();
    symlink("inner/file", data.join("near")).unwrap();
    symlink("../secret", data.join("relative")).unwrap();
    symlink(&secret, data.join("absolute")).unwrap();
    symlink(top.path(), data.join("up")).unwrap();
    top
}

fn shell() -> Command {
    let mut shell = command();
    shell.args(["run", "tests/programs/surroundings/shell.c"]);
    shell
}

fn assert_answers(shell: &mut Command, dialogue: &[(&str, &str)]) -> String {
    let finished = finish(shell, String::from_iter(dialogue.iter().map(|(line, _)| format!("{line}\n"))));
    let answers = String::from_iter(dialogue.iter().map(|(_, answer)| format!("> {answer}\n"))) + "> ";
    assert_eq!((finished.status, finished.stdout), (Some(0), answers), "{}", finished.stderr);
    finished.stderr
}

/// Each file with its contents, and each folder with none.
fn listing(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().map(Result::unwrap);
    let line = |path: &Path| {
        format!("{}={}", path.strip_prefix(folder).unwrap().display(), fs::read_to_string(path).unwrap_or_default())
    };
    entries.map(|entry| line(entry.path())).collect()
}

#[test]
fn a_program_reads_a_copy_of_the_folder_and_nothing_beside_it() {
    let Some(_) = tool("clang-22") else { return };
    let top = folders();
    let (before, real) = (listing(top.path()), top.path().canonicalize().unwrap());
    let [inside, outside] = ["data/inner/file", "secret"].map(|path| format!("read {}", real.join(path).display()));
    let dialogue = [
        ("read inner/../near", "text"),
        (&inside, "text"),
        (&outside, MISSING),
        ("read ../secret", MISSING),
        ("read relative", MISSING),
        ("read absolute", MISSING),
        ("read up/secret", MISSING),
        ("append absolute", "done"),
        ("append near", "done"),
        ("read inner/file", "textmore"),
        ("remove inner/file", "done"),
        ("read near", MISSING),
    ];
    assert_answers(shell().arg("--dir").arg(real.join("data")), &dialogue);
    assert_eq!(listing(top.path()), before);
}

#[test]
fn only_new_and_changed_files_are_saved_and_none_is_overwritten() {
    let Some(_) = tool("clang-22") else { return };
    let (top, results) = (folders(), tempdir().unwrap());
    let (before, data) = (listing(top.path()), top.path().join("data"));
    let lines = ["append near", "mkdir empty", "append new", "link ../secret", "append made-link"];
    let stderr = assert_answers(
        shell().arg("--dir").arg(&data).arg("--output-dir").arg(results.path()),
        &lines.map(|line| (line, "done")),
    );
    assert_eq!(listing(results.path()), ["empty=", "inner=", "inner/file=textmore", "new=more"]);
    assert!(stderr.contains("data/made-link") && stderr.contains("/secret"), "{stderr}");

    let refused = finish(shell().arg("--dir").arg(&data).arg("--output-dir").arg(&data), "append near");
    assert!(
        refused.status == Some(2) && refused.stdout.is_empty() && refused.stderr.contains("not empty"),
        "{refused:?}"
    );
    assert_eq!(listing(top.path()), before);
}

#[test]
fn what_is_private_stays_so_when_it_is_saved() {
    let Some(_) = tool("clang-22") else { return };
    let (top, results) = (folders(), tempdir().unwrap());
    let lines = ["hide inner", "hide near", "append key", "hide key", "mkdir empty", "hide empty"];
    assert_answers(
        shell().arg("--dir").arg(top.path().join("data")).arg("--output-dir").arg(results.path()),
        &lines.map(|line| (line, "done")),
    );
    for path in ["inner", "inner/file", "key", "empty"] {
        assert_eq!(results.path().join(path).metadata().unwrap().permissions().mode() & 0o777, 0o700, "{path}");
    }
}

#[test]
fn the_names_of_one_file_stay_one_file() {
    let Some(_) = tool("clang-22") else { return };
    let top = folders();
    let data = top.path().join("data");
    fs::hard_link(data.join("inner/file"), data.join("twin")).unwrap();
    assert_answers(shell().arg("--dir").arg(data), &[("append twin", "done"), ("read inner/file", "textmore")]);
}

#[test]
fn files_are_saved_when_a_signal_ends_a_wait_for_input() {
    let Some(_) = tool("clang-22") else { return };
    for signal in ["INT", "TERM"] {
        let results = tempdir().unwrap();
        let mut child = shell()
            .arg("--output-dir")
            .arg(results.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        writeln!(input, "append new").unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; "> done\n> ".len()]).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(listing(results.path()), ["new=more"], "{signal}");
    }
}

#[test]
fn only_the_named_variables_are_set() {
    let Some(_) = tool("clang-22") else { return };
    assert_answers(
        shell().args(["--env", "A=1", "--env", "A=x=y", "--env", "PASSED"]).envs([("PASSED", "on"), ("KEPT", "back")]),
        &[("get A", "x=y"), ("get PASSED", "on"), ("get KEPT", "unset")],
    );
}

#[test]
fn a_prompt_and_its_answer_appear_before_the_next_line_is_sent() {
    let Some(_) = tool("clang-22") else { return };
    let mut child = shell().args(["--env", "A=1"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    for (question, expected) in [("get A", "1\n"), ("get B", "unset\n")] {
        let (mut prompt, mut answer) = ([0; 2], String::new());
        output.read_exact(&mut prompt).unwrap();
        writeln!(input, "{question}").unwrap();
        output.read_line(&mut answer).unwrap();
        assert_eq!((&prompt, &*answer), (b"> ", expected));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
