//! C, C++ and Rust in place of IR, and the bisecting of whole programs.

use super::{Folder, assert_has, column, faulty_opt, has_tools};

const MAIN: &str = "#include <stdio.h>
#include <stdlib.h>
int scale(int);
int main(int count, char **words) {
  printf(\"%d\\n\", count > 1 ? scale(atoi(words[1])) : 0);
}
";
const SCALE: &str = "int scale(int x) {\n  return x * FACTOR;\n}\n";

fn program() -> Option<Folder> {
    has_tools(&["clang-22", "opt-22", "llvm-link-22"]).then(|| Folder::with(&[("main.c", MAIN), ("scale.c", SCALE)]))
}

#[test]
fn every_command_compiles_its_sources() {
    let Some(folder) = program() else { return };
    let flags = "--cflags '-Wall -DFACTOR=8'";
    assert_eq!(folder.run(&format!("mayhap run main.c scale.c {flags} -- 5"), 0).stdout, "40\n");
    assert_has(
        &folder.run(&format!("mayhap outcomes main.c scale.c {flags} --function scale --arg 2"), 0).stdout,
        "i32 16",
    );
    assert_has(&folder.run(&format!("mayhap explain scale.c {flags} --arg 3"), 0).stdout, "return i32 24");
    folder.run(&format!("mayhap verify scale.c {flags}"), 0);
    let report = folder.run(&format!("mayhap compare main.c scale.c {flags} --passes sroa --format json"), 0).json();
    assert_has(&column(&report["functions"], "file"), "main.c scale.c");
    folder.refuses("mayhap verify scale.c", "undeclared identifier 'FACTOR'");

    let report = folder.run(&format!("mayhap compare scale.c {flags} --optimizer 'sed s/mul.nsw/add/'"), 1).stdout;
    assert_has(&folder.run(report.lines().last().unwrap(), 1).stdout, "scale.c:2");
}

#[test]
fn bisect_answers_with_the_ub_or_with_the_pass() {
    let Some(folder) = program() else { return };
    faulty_opt(&folder, r"s/\(shl nsw i32 .*\), 3/\1, 2/");
    let line = "mayhap bisect main.c scale.c --cflags -DFACTOR=8 --clang clang-22";
    assert_has(&folder.run(&format!("{line} --opt opt-22 -- 5"), 0).stdout, "no pass is found guilty");
    let guilty = folder.run(&format!("{line} --opt ./faulty --format json -- 5"), 1).json();
    assert_eq!([&guilty["pass"], &guilty["file"], &guilty["unit"]], ["instcombine", "scale.c", "scale"]);
    // The bug is there, and this run does not meet it.
    folder.run(&format!("{line} --opt ./faulty -- 0"), 0);

    let undefined = folder.run(&format!("{line} --opt ./faulty -- 2000000000"), 3).stdout;
    assert_has(&undefined, "the program has undefined behavior before any pass has run");
    assert_has(&undefined, "scale.c:2:12");
    folder.refuses("mayhap bisect scale.c --cflags -DFACTOR=8 -- 5", "no file defines `main`");
}

#[test]
fn mangled_names_are_shown_and_taken_as_in_the_source() {
    if !has_tools(&["clang-22", "rustc"]) {
        return;
    }
    let folder = Folder::with(&[
        ("a.cpp", "int other(int x) { return x; }\nnamespace maths { int share(int x) { return 6 / x; } }"),
        ("b.rs", "pub fn get(p: *const u8) -> u8 { unsafe { *p } }"),
    ]);
    assert_has(&folder.run("mayhap run a.cpp --function maths::share --arg 0", 123).stderr, "in maths::share(int) at");
    assert_has(&folder.run("mayhap run b.rs --function b::get --arg null", 123).stderr, "in b::get at");
    folder.refuses("mayhap outcomes a.cpp --function share", "one of other(int), maths::share(int)");
    folder.refuses("mayhap compare b.rs --optimizer cat --function get", "b.rs defines b::get");
    let line = "mayhap compare a.cpp --optimizer 'sed s/sdiv/udiv/' --quiet";
    assert_has(&folder.run(line, 1).stdout, "maths::share(int): counterexample");
    let report = folder.run(&format!("{line} --format json"), 1).json();
    assert_eq!(column(&report["functions"], "name"), "_Z5otheri _ZN5maths5shareEi");
    assert_eq!(column(&report["functions"], "demangled"), "other(int) maths::share(int)");
}
