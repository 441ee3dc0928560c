//! No output destroys a file, is left over from an earlier run, or is lost to a closed pipe.

use super::{Folder, assert_has, function};

const PRINTS_AND_SAVES: &str = r#"@name = constant [5 x i8] c"late\00"
@mode = constant [2 x i8] c"w\00"
declare i32 @puts(ptr)
declare ptr @fopen(ptr, ptr)
declare i32 @fputs(ptr, ptr)
define i32 @main() {
  call i32 @puts(ptr @name)
  %file = call ptr @fopen(ptr @name, ptr @mode)
  call i32 @fputs(ptr @name, ptr %file)
  ret i32 0
}
"#;

fn wrong_pair() -> String {
    function("src", "add i8 %x, 1") + &function("tgt", "add i8 %x, 2")
}

#[test]
fn no_output_replaces_a_file_that_is_not_its_own() {
    let (pair, other) = (wrong_pair(), function("f", "add i8 %x, 1"));
    let files = [
        ("d/a.ll", &*pair),
        ("before.ll", &other),
        ("after.ll", &other),
        ("p.txt", &other),
        ("p.toml", "version = 1\n"),
        ("theirs.xml", "<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\" />\n"),
        ("theirs.html", "<!doctype html>\n<title>Mine</title>\n"),
        ("out/results-0-of-1.jsonl", "my notes"),
    ];
    let folder = Folder::with(&files);
    folder.run("ln -s p.txt link && ln p.txt twin", 0);
    for line in [
        "compare d --junit d/a.ll",
        "compare d --emit-test d/a.ll",
        "compare d --emit-test before.ll",
        "compare d --semantics p.toml --junit p.toml",
        "compare d --junit theirs.xml",
        "compare d --html theirs.html",
        "compare --junit before.ll after.ll --optimizer cat",
        "compare --emit-test before.ll after.ll --optimizer cat",
        "explain p.txt --arg 1 --html p.txt",
        "explain - --arg 1 --html p.txt < p.txt",
        "outcomes p.txt --arg 1 --html link",
        "outcomes p.txt --arg 1 --html twin",
        "fuzz --optimizer cat --reductions 0 --count 1 --out out",
    ] {
        folder.refuses(&format!("mayhap {line}"), "would be written over");
    }
    folder.refuses("mayhap compare d --junit new --html d/../new", "both name");
    folder.refuses("mayhap compare d --junit absent/new", "its folder cannot be used");
    folder.refuses("mayhap compare d --html new.ll", "that names an input");
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
    assert!(!folder.path("new").exists());
}

#[test]
fn an_output_replaces_only_its_own_kind() {
    let folder = Folder::with(&[("a.ll", &wrong_pair()), ("empty", "")]);
    let line = "mayhap compare a.ll --junit junit --html page --emit-test test";
    folder.run(&format!("{line}; chmod 640 junit; mv page real; ln -s real page; {line}"), 1);
    folder.run("test -L page && test -s real && ls -l junit | grep -q '^-rw-r-----'", 0);
    folder.refuses("mayhap compare a.ll --junit page", "was not made by --junit");
    folder.refuses("mayhap compare a.ll --html test", "was not made by --html");
    folder.refuses("mayhap compare test --emit-test test", "it is an input");
    folder.run("mayhap compare a.ll --junit empty --html /dev/null", 1);
    assert_has(&folder.read("empty"), r#"failures="1""#);
    assert_has(&folder.run("mayhap compare a.ll --junit /dev/stdout", 1).stdout, "<testsuites");
}

#[test]
fn a_closed_pipe_cancels_no_output() {
    let folder = Folder::with(&[("d/a.ll", &wrong_pair()), ("d/b.ll", &wrong_pair())]);
    let unread = "mkfifo pipe; exec 3<> pipe 4> pipe 3<&-; rm pipe; exec >&4; mayhap";
    folder.run(&format!("{unread} compare d --junit junit --html page --emit-test test"), 141);
    assert_has(&folder.read("junit"), r#"tests="2" failures="2" errors="0""#);
    assert_has(&folder.read("page"), "</html>");
    assert_has(&folder.read("test"), "@main");
    for command in ["explain", "outcomes"] {
        folder.run(&format!("{unread} {command} d/a.ll --function src --arg 1 --html {command}"), 141);
        assert_has(&folder.read(command), "</html>");
    }
    folder.write("late.ll", PRINTS_AND_SAVES);
    folder.run(&format!("{unread} run late.ll --output-dir saved"), 141);
    assert_eq!(folder.read("saved/late"), "late");
}

#[test]
fn no_result_of_an_earlier_run_is_left() {
    let good = function("f", "add i8 %x, 1");
    let folder = Folder::with(&[("f.ll", &good), ("bad.ll", &good.replace("%x, 1", "%y, 1"))]);
    let outputs = "--junit junit --html page --emit-test test";
    let earlier = || folder.run(&format!("mayhap compare f.ll --optimizer 'sed s/add/sub/' {outputs}"), 1);
    for (fault, message) in [("f.ll bad.ll", "is not defined"), ("f.ll absent.ll", "cannot read absent.ll")] {
        earlier();
        folder.run(&format!("mayhap compare {fault} {outputs}"), 2);
        assert_has(&folder.read("junit"), r#"tests="1" failures="0" errors="1""#);
        assert_has(&folder.read("junit"), message);
        folder.run("test -e page || test -e test", 1);
    }
    for misuse in ["--timeout soon --junit junit", "-junit=junit --colour", "--junit junit --html bad.ll"] {
        earlier();
        folder.run(&format!("mayhap compare f.ll f.ll {misuse}"), 2);
        assert_has(&folder.read("junit"), r#"tests="1" failures="0" errors="1""#);
    }
    folder.run("mayhap compare --junit f.ll; mayhap compare --emit-test test", 2);
    folder.run("grep -q ^define f.ll && test -s test", 0);
    earlier();
    folder.run(&format!("mayhap compare f.ll f.ll {outputs} && test ! -e test"), 0);
    folder.run(&format!("mayhap compare f.ll --optimizer 'kill -KILL $PPID' {outputs}; test -e junit"), 1);
    folder.run("mayhap outcomes f.ll --arg 1 --html page; mayhap outcomes bad.ll --html page; test -e page", 1);
}

#[test]
fn no_signal_leaves_an_optimizer_running() {
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, 1"))]);
    for signal in ["TERM", "HUP", "KILL", "INT"] {
        // The pipe to `cat` closes only when the last process that has it is gone.
        let optimizer = format!("sleep 20 && echo outlived >&3 & kill -{signal} $PPID; wait");
        // Whatever runs the tests may ignore some of these.
        let finished =
            folder.run(&format!("env --default-signal mayhap compare f.ll --optimizer '{optimizer}' 3>&1 | cat"), 0);
        assert!(!finished.stdout.contains("outlived"), "{signal}");
    }
}

#[test]
fn a_name_that_starts_with_a_dash_can_be_repeated() {
    let folder = Folder::with(&[("-x.ll", &function("-f", "add i8 %x, 1"))]);
    let report = folder.run("mayhap compare --optimizer 'sed s/add/sub/' -- -x.ll", 1).stdout;
    assert_has(&folder.run(report.lines().last().unwrap(), 1).stdout, "@-f: counterexample");
}
