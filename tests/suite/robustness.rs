//! Limits, inputs that once did harm, and properties that hold for any input.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{Finished, check_all, command, files, finish, mayhap, root, tool};

/// Runs a command line with caps on address space and processor time, either of which ends it by a signal.
fn capped(line: &str, input: impl AsRef<[u8]>) -> Finished {
    let script = format!("ulimit -v 3000000; ulimit -t 20; exec \"$0\" {line} --jobs 1");
    finish(Command::new("sh").current_dir(root()).args(["-c", &script, env!("CARGO_BIN_EXE_mayhap")]), input)
}

fn program(body: &str) -> String {
    format!("declare ptr @malloc(i64)\ndeclare i32 @putchar(i32)\ndefine i32 @main() {{\n{body}\nret i32 0\n}}")
}

fn endless(body: &str) -> String {
    program(&format!(
        "br label %l\nl: %i = phi i64 [0, %0], [%n, %l]\n{body}\n%n = add i64 %i, 1\n%last = icmp eq i64 %n, -1\nbr i1 %last, label %end, label %l\nend:"
    ))
}

/// No state repeats, so it does not count as diverging.
fn recursive(body: &str) -> String {
    program("call void @deeper(i64 0)")
        + &format!(
            "define void @deeper(i64 %i) {{\n{body}\n%n = add i64 %i, 1\ncall void @deeper(i64 %n)\nret void\n}}"
        )
}

#[test]
fn a_limit_is_named_with_its_option() {
    let cases = [
        (endless(""), "--max-steps 1000", "--max-steps"),
        (endless(""), "--timeout 0.1", "--timeout"),
        (endless("add <4096 x i32> splat (i32 1), undef"), "--timeout 0.1", "--timeout"),
        (endless("call i32 @putchar(i32 65)"), "--max-output 100", "--max-output"),
        (endless("call ptr @malloc(i64 100000)"), "--max-memory 1M", "--max-memory"),
        (endless("alloca i8, i32 0"), "--max-memory 1M", "--max-memory"),
        (program("%a = alloca [1000000000000 x i8]\nptrtoint ptr %a to i64"), "", "--max-memory"),
        (program("alloca i64, i64 -1"), "", "--max-memory"),
        (program("call ptr @malloc(i64 1000000000000)"), "", "--max-memory"),
        (program("load i8, ptr @g") + "@g = global [100000000000 x i32] zeroinitializer", "", "--max-memory"),
        (recursive(""), "--max-depth 1000", "--max-depth"),
        (recursive("add <1000 x i64> zeroinitializer, undef"), "--max-memory 1M", "--max-memory"),
        (recursive("add i100000 -1, -1"), "--max-memory 1M --max-depth 10000", "--max-memory"),
        (program("mul i131073 -1, -1"), "", "131072 bits"),
        (program("add <65536 x i64> undef, undef"), "", "131072 bits"),
        (program("freeze [65537 x i8] undef"), "", "65536 scalars"),
        (program("freeze [1000 x i100000] undef"), "", "1048576 bytes"),
    ];
    check_all(&cases, |(text, options, limit)| {
        ["run", "outcomes"].into_iter().try_for_each(|command| {
            let finished = capped(&format!("{command} - {options}"), text);
            let is_named = finished.stdout.contains(limit) || finished.stderr.contains(limit);
            require(is_named && matches!(finished.status, Some(3 | 124 | 125)), text, &finished)
        })
    });
}

/// Each would take many times its limit, or more than the cap on address space.
#[test]
fn memory_runs_out_at_a_limit() {
    let cells = "%cells = call ptr @malloc(i64 4000000)\nbr label %l\nl: %i = phi i64 [0, %0], [%n, %l]
        %cell = getelementptr i64, ptr %cells, i64 %i\n%vague = and i64 undef, %i\nstore i64 %vague, ptr %cell
        %n = add i64 %i, 1\nbr label %l\nend:";
    let poisoned =
        "%p = call ptr @malloc(i64 60000000)\ncall void @llvm.memset.p0.i64(ptr %p, i8 poison, i64 60000000, i1 0)";
    let cases = [
        (program(cells), "--max-memory 4M", "(--max-memory)"),
        (program(poisoned), "--max-memory 64M", "(--max-memory)"),
        (program("load i8, ptr @g") + "@g = global [60000000 x i8] poison", "--max-memory 64M", "(--max-memory)"),
        (program("call ptr @malloc(i64 4294967296)"), "", "memory limit of the system"),
        (endless("call ptr @malloc(i64 1000000)"), "", "memory limit"),
    ];
    check_all(&cases, |(text, options, limit)| {
        let finished = capped(&format!("run - {options}"), text);
        require(finished.status == Some(124) && finished.stderr.contains(limit), text, &finished)
    });
}

#[test]
fn freezing_many_lanes_needs_no_timeout() {
    let apart = capped("run -", program("freeze [20000 x i32] undef"));
    assert_eq!(apart.status, Some(0), "{apart:?}");
    let sharing = capped("run -", program("%v = bitcast i32768 undef to <4096 x i8>\nfreeze <4096 x i8> %v"));
    assert!(matches!(sharing.status, Some(0 | 124)), "{sharing:?}");
}

#[test]
fn the_timeout_holds_inside_the_solver() {
    let factoring = "define i1 @f() {
        %a = freeze i100 poison  %x = zext i100 %a to i200
        %b = freeze i100 poison  %y = zext i100 %b to i200
        %product = mul i200 %x, %y
        %found = icmp eq i200 %product, 679326160984364620008504147223860966484631689459173795507839
        ret i1 %found
    }";
    let finished = capped("outcomes - --timeout 0.3", factoring);
    assert!(finished.status == Some(3) && finished.stdout.contains("--timeout"), "{finished:?}");
}

fn require(holds: bool, subject: impl std::fmt::Display, finished: &Finished) -> Result<(), String> {
    let said = || [&finished.stdout, &finished.stderr].map(|text| text.chars().take(600).collect::<String>()).concat();
    if holds { Ok(()) } else { Err(format!("{subject}\nstatus {:?}: {}", finished.status, said())) }
}

/// Compares each function of a file with itself, by running both.
fn refines_itself(file: &Path, search: &str) -> Result<(), String> {
    let path = shlex::try_quote(file.to_str().unwrap()).unwrap();
    let finished = capped(&format!("compare {path} {path} --no-identity-shortcut {search}"), "");
    require(matches!(finished.status, Some(0 | 3)), &path, &finished)
}

#[test]
fn a_function_refines_itself() {
    let folders =
        ["control", "memory", "proposals", "undef"].map(|folder| files(&format!("tests/cases/{folder}"), "ll"));
    check_all(&folders.concat(), |file| refines_itself(file, "--max-inputs 20 --max-steps 2000 --timeout 0.2"));
}

#[test]
fn llvm_stress_does_no_harm() {
    let Some(llvm_stress) = tool("llvm-stress-22") else { return };
    let folder = tempfile::tempdir().unwrap();
    check_all(&Vec::from_iter(0..12), |seed| {
        let file = folder.path().join(format!("{seed}.ll"));
        finish(Command::new(&llvm_stress).args(["-size=40", &format!("-seed={seed}"), "-o"]).arg(&file), "");
        refines_itself(&file, "--max-inputs 10 --max-steps 2000 --timeout 0.2")
    });
}

/// Each of these made some command panic, hang or exhaust the machine.
#[test]
fn past_faults_do_no_harm() {
    check_all(&files("tests/robustness", "ll"), |file| {
        let text = std::fs::read(file).unwrap();
        for command in ["run", "outcomes"] {
            let finished = capped(&format!("{command} - --timeout 0.2 --format json"), &text);
            let is_answer = finished.stdout.starts_with(r#"{"schema":1"#) || finished.stderr.starts_with("error");
            require(is_answer && finished.status.is_some_and(|status| status != 101), file.display(), &finished)?;
        }
        let is_valid = mayhap(["verify".as_ref(), file.as_os_str()]).status == Some(0);
        if is_valid { refines_itself(file, "--max-inputs 5 --timeout 0.2") } else { Ok(()) }
    });
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    let pairs: Vec<PathBuf> = ["memory", "undef"].map(|folder| files(&format!("tests/cases/{folder}"), "ll")).concat();
    let pairs: Vec<_> = pairs.iter().filter(|file| std::fs::read_to_string(file).unwrap().contains("@tgt")).collect();
    check_all(&pairs, |file| {
        let search = ["--seed", "7", "--max-inputs", "150", "--timeout", "60", "--format", "json", "--jobs"];
        let [one, three] = ["1", "3"].map(|jobs| finish(command().arg("compare").arg(file).args(search).arg(jobs), ""));
        require(one.json() == three.json(), format!("{}\n{}", file.display(), one.stdout), &three)
    });
}

#[test]
fn color_follows_the_environment() {
    let is_colored = |variables: &[&str]| {
        let mut verify = command();
        verify.args(["verify", "-"]).env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        finish(&mut verify, "define i8 @f() { ret i8 %x }").stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_colored), [false, true, false]);
}

#[test]
fn each_command_has_examples_a_manual_page_and_completions() {
    let (completions, manual) = (mayhap(["completions", "bash"]).stdout, root().join("docs/commands.md"));
    let manual = std::fs::read_to_string(manual).unwrap();
    for name in ["run", "outcomes", "compare", "verify", "explain", "bisect", "reduce", "fuzz"] {
        let help = mayhap([name, "--help"]).stdout;
        assert!(help.split_once("Example").is_some_and(|(_, examples)| examples.contains("mayhap ")), "{help}");
        assert!(mayhap(["man", name]).stdout.contains(&format!(".TH mayhap-{name} 1")), "{name}");
        assert!(completions.contains(&format!("mayhap,{name})")), "{name}");
        let options = help.lines().filter_map(|line| line.get(6..)?.strip_prefix("--")?.split([' ', '[']).next());
        let is_workflow = ["bisect", "reduce", "fuzz"].contains(&name);
        let missing: Vec<_> = options.filter(|option| !manual.contains(&format!("`--{option}"))).collect();
        assert!(is_workflow || missing.is_empty(), "docs/commands.md lacks these options of `{name}`: {missing:?}");
    }
}
