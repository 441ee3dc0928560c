//! Whole programs against their native runs, and what the host library does beyond those.
//!
//! Each program in `tests/programs` gets the same arguments, and `NAME.stdin` if there is one.

mod surroundings;

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::{TempDir, tempdir};

use crate::common::{Finished, check_all, command, files, finish, mayhap, mayhap_on, root, shared, skip, tool};

const ARGUMENTS: [&str; 2] = ["one", "two words"];
const LEVELS: [&str; 2] = ["-O0", "-O2"];
/// Those of csmith 2.3 whose programs end.
const SEEDS: [u32; 4] = [1, 2, 3, 4];
const CSMITH_HEADERS: &str = "/usr/include/csmith";

fn succeed(command: &mut Command) -> Finished {
    let finished = finish(command, "");
    assert_eq!(finished.status, Some(0), "{command:?}: {}", finished.stderr);
    finished
}

/// One program, compiled natively and to IR at each of the levels.
struct Build {
    folder: TempDir,
    name: String,
    stdin: Vec<u8>,
    modules: [Vec<PathBuf>; 2],
}

impl Build {
    fn new(sources: &[PathBuf], mut compile: impl FnMut(&Path, &str, &Path)) -> Self {
        let folder = tempdir().unwrap();
        let modules = LEVELS.map(|level| {
            let module = |source: &PathBuf| {
                let module = folder.path().join(format!("{}{level}.ll", source.file_stem().unwrap().display()));
                compile(source, level, &module);
                module
            };
            sources.iter().map(module).collect()
        });
        let stdin = std::fs::read(sources[0].with_extension("stdin")).unwrap_or_default();
        Self { folder, name: sources[0].display().to_string(), stdin, modules }
    }

    fn with_clang(clang: &Path, sources: &[PathBuf], flags: &[&str]) -> Self {
        let build = Self::new(sources, |source, level, module| {
            succeed(
                Command::new(clang).args([level, "-w", "-S", "-emit-llvm", "-o"]).args([module, source]).args(flags),
            );
        });
        succeed(Command::new(clang).args(&build.modules[0]).args(["-w", "-lstdc++", "-lm", "-o"]).arg(build.native()));
        build
    }

    fn with_rustc(rustc: &Path, source: PathBuf) -> Self {
        Self::new(&[source], |source, level, module| {
            let flags =
                format!("--edition=2021 -Clto=fat -Cpanic=abort -Copt-level={} --crate-name=native", &level[2..]);
            let emit = format!("--emit=llvm-ir={},link", module.display());
            succeed(
                Command::new(rustc)
                    .args(flags.split(' '))
                    .args([&emit, "--out-dir"])
                    .args([module.parent().unwrap(), source]),
            );
        })
    }

    fn native(&self) -> PathBuf {
        self.folder.path().join("native")
    }

    fn run(&self, level: usize, options: &[&str], arguments: &[&str]) -> Finished {
        finish(command().arg("run").args(&self.modules[level]).args(options).arg("--").args(arguments), &self.stdin)
    }

    fn matches_native(&self, options: &[&str]) -> Result<(), String> {
        let native = finish(Command::new(self.native()).args(ARGUMENTS).current_dir(&self.folder), &self.stdin);
        for (index, level) in LEVELS.iter().enumerate() {
            let ours = self.run(index, options, &ARGUMENTS);
            if (ours.status, &ours.stdout, &ours.stderr) != (native.status, &native.stdout, &native.stderr) {
                return Err(format!("{} at {level}:\n{ours:?}\nnatively:\n{native:?}", self.name));
            }
        }
        Ok(())
    }
}

fn check_folder(extension: &str) {
    let Some(clang) = tool("clang-22") else { return };
    let mut sources = files("tests/programs", extension);
    sources.retain(|source| source.parent().unwrap().ends_with("programs"));
    check_all(&sources, |source| {
        Build::with_clang(&clang, std::slice::from_ref(source), &[]).matches_native(&["--leaks"])
    });
}

#[test]
fn c_programs_match_their_native_runs() {
    check_folder("c");
}

#[test]
fn cxx_programs_match_their_native_runs() {
    check_folder("cpp");
}

#[test]
fn several_files_link() {
    let Some(clang) = tool("clang-22") else { return };
    Build::with_clang(&clang, &files("tests/programs/linked", "c"), &[]).matches_native(&[]).unwrap();
}

#[test]
fn a_rust_program_matches_its_native_run_and_can_panic() {
    let Some(rustc) = tool("rustc") else { return };
    let build = Build::with_rustc(&rustc, root().join("tests/programs/standard.rs"));
    build.matches_native(&[]).unwrap();
    let panicked = build.run(1, &[], &["200"]);
    assert!(panicked.status == Some(134) && panicked.stderr.contains("Out of bounds access"), "{panicked:?}");
}

#[test]
fn the_benchmarks_match_their_native_runs() {
    let (Some(clang), Some(folder)) = (tool("clang-22"), shared("bench")) else { return };
    check_all(&files(folder.to_str().unwrap(), "c"), |source| {
        Build::with_clang(&clang, std::slice::from_ref(source), &["-DSCALE=1"]).matches_native(&[])
    });
}

#[test]
fn csmith_programs_print_their_checksums_and_raise_no_alarm() {
    let (Some(clang), Some(csmith)) = (tool("clang-22"), tool("csmith")) else { return };
    if !Path::new(CSMITH_HEADERS).exists() {
        return skip(CSMITH_HEADERS);
    }
    check_all(&SEEDS, |seed| {
        let folder = tempdir().unwrap();
        let source = folder.path().join(format!("seed{seed}.c"));
        let options = format!("--seed {seed} --max-funcs 4 --max-block-depth 3 --max-array-len-per-dim 5 --output");
        succeed(Command::new(&csmith).args(options.split(' ')).arg(&source).current_dir(&folder));
        let build = Build::with_clang(&clang, &[source], &["-I", CSMITH_HEADERS]);
        build.matches_native(&[])?;
        let compared = finish(command().args(["compare", "--function", "main"]).args(build.modules.concat()), "");
        if compared.status == Some(0) { Ok(()) } else { Err(format!("seed {seed}: {compared:?}")) }
    });
}

#[test]
fn a_program_reaches_no_real_file_variable_or_clock() {
    let folder = tempdir().unwrap();
    let (existing, created) = (folder.path().join("existing"), folder.path().join("created"));
    std::fs::write(&existing, "kept").unwrap();
    let run = || finish(command().args(["run", "tests/programs/isolation.ll", "--"]).args([&existing, &created]), "");
    let (first, second) = (run(), run());
    assert!(first.stdout.starts_with("opened 0, removed -1, created 1, PATH 0, time 946684800, entropy "), "{first:?}");
    assert_eq!(first.stdout, second.stdout);
    assert!(existing.exists() && !created.exists());
}

#[test]
fn a_missing_function_is_named_where_it_is_called() {
    let program = "declare i32 @never_called()\ndeclare i32 @fork()\n\
                   define i32 @main() {\n  %child = call i32 @fork()\n  ret i32 %child\n}";
    let Finished { status, stderr, .. } = mayhap_on("run -", program);
    assert!(status == Some(125) && stderr.contains("@fork is declared") && stderr.contains(":4:3"), "{stderr}");
}

#[test]
fn only_what_is_lost_is_a_leak_and_only_on_request() {
    assert_eq!(mayhap(["run", "tests/programs/leak.ll"]).status, Some(0));
    let Finished { status, stderr, .. } = mayhap(["run", "tests/programs/leak.ll", "--leaks"]);
    assert!(status == Some(121) && stderr.contains("%lost") && !stderr.contains("%kept"), "{stderr}");
}

#[test]
fn a_failed_assertion_says_so_and_aborts() {
    let program = "@text = constant [2 x i8] c\"x\\00\"\ndeclare void @__assert_fail(ptr, ptr, i32, ptr)\n\
                   define i32 @main() {\n  call void @__assert_fail(ptr @text, ptr @text, i32 7, ptr @text)\n  ret i32 0\n}";
    let Finished { status, stderr, .. } = mayhap_on("run -", program);
    assert!(status == Some(134) && stderr.starts_with("x:7: x: Assertion `x' failed.\n"), "{stderr}");
}

#[test]
fn a_library_function_of_the_wrong_type_is_not_called_missing() {
    let program =
        "declare i32 @strlen(double)\ndefine i32 @main() {\n  %n = call i32 @strlen(double 1.0)\n  ret i32 %n\n}";
    let Finished { status, stderr, .. } = mayhap_on("run -", program);
    assert!(
        status == Some(125) && stderr.contains("`size_t strlen(void*)`") && !stderr.contains("missing"),
        "{stderr}"
    );
}

#[test]
fn a_misuse_names_its_argument() {
    let program = "@format = constant [6 x i8] c\"%d%ld\\00\"\ndeclare i32 @printf(ptr, ...)\n\
                   define i32 @main() {\n  %n = call i32 (ptr, ...) @printf(ptr @format, i32 1, i32 2)\n  ret i32 %n\n}";
    let Finished { status, stderr, .. } = mayhap_on("run -", program);
    let expected = "argument 3 has 32 bits, and its conversion in the format takes 64";
    assert!(status == Some(123) && stderr.contains(expected), "{stderr}");
    assert_eq!(mayhap_on("run - --format json", program).json()["misuse"]["argument"], 3);
}

#[test]
fn a_use_after_free_shows_where_the_object_was_allocated_and_freed() {
    let Some(_) = tool("clang-22") else { return };
    let report = mayhap(["run", "tests/programs/reports/freed.c", "--format", "json"]).json();
    let functions =
        |key: &str| Vec::from_iter(report[key]["stack"].as_array().unwrap().iter().map(|own| own["function"].clone()));
    assert_eq!(report["rule"], "use-after-free");
    assert_eq!([functions("allocated"), functions("freed")], [["make", "main"], ["drop", "main"]]);
}

#[test]
fn a_program_for_windows_throws_and_catches() {
    let Some(_) = tool("clang-22") else { return };
    for processor in ["x86_64", "i686"] {
        let flags = format!("-std=c++17 --target={processor}-pc-windows-msvc");
        let finished = mayhap(["run", "tests/programs/windows/catches.cpp", "--cflags", &flags]);
        assert_eq!(
            finished.stdout, "undo 0\nint 5\nany\nundo 1\nsecond 2\nundo 2\ntext\nundo 3\nany\n",
            "{finished:?}"
        );
    }
}

#[test]
fn a_report_on_inlined_code_shows_the_lines_that_called_it() {
    let Some(clang) = tool("clang-22") else { return };
    let source = root().join("tests/programs/reports/inlined.cpp");
    let finished = Build::with_clang(&clang, &[source], &["-g"]).run(1, &[], &[]);
    for line in [4, 8, 10, 11] {
        assert!(finished.stderr.contains(&format!("inlined.cpp:{line}:")), "line {line}: {}", finished.stderr);
    }
}

#[test]
fn a_misuse_is_seen_in_a_source_file() {
    let Some(_) = tool("clang-22") else { return };
    for argument in ["99999999999", "-2"] {
        let report = mayhap(["run", "tests/programs/reports/misused.c", "--format", "json", "--", argument]).json();
        assert_eq!(report["rule"], "library-misuse", "{argument}");
    }
}

#[test]
fn err_names_the_program_and_exits() {
    let program = "target triple = \"x86_64-unknown-linux-gnu\"\n@format = constant [6 x i8] c\"no %d\\00\"\n\
                   declare void @err(i32, ptr, ...)\n\
                   define void @main() {\n  call void (i32, ptr, ...) @err(i32 3, ptr @format, i32 7)\n  ret void\n}";
    let Finished { status, stderr, .. } = mayhap_on("run -", program);
    assert_eq!((status, &*stderr), (Some(3), "-: no 7: Success\n"));
}

#[test]
fn a_rust_program_uses_files() {
    let Some(rustc) = tool("rustc") else { return };
    Build::with_rustc(&rustc, root().join("tests/programs/files.rs")).matches_native(&[]).unwrap();
}
