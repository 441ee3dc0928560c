//! `compare --lit` reads the passes off `RUN` lines.

use super::{Folder, assert_has, column, faulty_opt, function, has_tools};

#[test]
fn each_distinct_run_of_opt_is_compared() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    let runs = "; RUN: opt < %s -passes='instcombine,gvn' -S | FileCheck %s
; RUN: opt -S -passes=instcombine,gvn -debug-only=gvn -o written %s 2>&1 | FileCheck %s --check-prefix=OTHER
; RUN: opt %s -basic-aa -early-cse \\
; RUN:   -licm -globaldce -S > written; touch written
; RUN: opt -O1 -mtriple i686-linux -S < %s
; RUN: not opt -passes=absent %s
; RUN: opt -passes=dse %t.bc
";
    let slot = "define i64 @slot(ptr %p) {\n  %v = load i64, ptr %p\n  %r = ptrtoint ptr %p to i64\n  ret i64 %r\n}\n";
    let folder = Folder::with(&[
        ("t/a.ll", &(runs.to_string() + &function("f", "mul i8 %x, 8"))),
        ("t/b.ll", "; RUN: not llvm-as %s\ndefine"),
        ("wide.ll", &format!("; RUN: opt -mtriple=i686-linux -passes=instcombine %s\n{slot}")),
    ]);
    let report = folder.run("mayhap compare --lit t --opt opt-22 --format json", 0).json();
    let legacy = "function(early-cse),function(loop-mssa(licm)),globaldce";
    assert_eq!(column(&report["functions"], "passes"), format!("instcombine,gvn {legacy} default<O1>"));
    assert!(!folder.path("written").exists());
    folder.run("mayhap compare --lit wide.ll --opt opt-22 --require-proof", 0);

    faulty_opt(&folder, "s/shl i8/lshr i8/");
    let report = folder.run("mayhap compare --lit t --opt ./faulty", 1).stdout;
    assert_has(&report, "== t/a.ll (instcombine,gvn)");
    assert_has(&report, "3 comparisons: 1 refines, 2 counterexample; 1 file had nothing to compare");
    report.lines().filter(|line| line.contains("--replay")).for_each(|line| _ = folder.run(line, 1));
}
