//! Handlers that the random programs do not reach. Each body runs in a loop, where the fast path has taken over, and
//! `%last` is true in the last round alone.

use super::{looping, run_every_way};
use crate::common::check_all;

const DECLARATIONS: &str = r#"
    @ab = constant [3 x i8] c"ab\00"
    @ad = constant [3 x i8] c"ad\00"
    @endless = constant [2 x i8] c"ab"
    @sum = global i32 0
    declare ptr @malloc(i64)
    declare ptr @realloc(ptr, i64)
    declare void @free(ptr)
    declare ptr @_Znwm(i64)
    declare void @_ZdlPvm(ptr, i64)
    declare i32 @memcmp(ptr, ptr, i64)
    declare i32 @strcmp(ptr, ptr)
    declare i64 @strlen(ptr)
    declare ptr @strcpy(ptr, ptr)
    declare ptr @calloc(i64, i64)
    define void @free_if(ptr %p, i1 %frees) nofree {
      %freed = select i1 %frees, ptr %p, ptr null
      call void @free(ptr %freed)
      ret void
    }"#;

/// Each body gives `%r`. Beside it is the rule that it breaks, or else the last `%r` as an exit status.
pub fn check(declarations: &str, cases: &[(&str, &str)]) {
    check_all(cases, |(body, expected)| {
        let body = format!("%last = icmp eq i32 %i, 499  {body}  br label %latch  latch:");
        let text = looping(declarations, "", 500, &body, "ret i32 %r").replace("%next, %loop]", "%next, %latch]");
        let report = run_every_way("", &text)?;
        let ending = report["rule"].as_str().map_or(report["status"].to_string(), String::from);
        if ending == *expected { Ok(()) } else { Err(format!("expected {expected}, got {report}\n{body}")) }
    });
}

#[test]
fn the_heap_functions_keep_their_checks() {
    let with = |rest: &str| format!("%p = call ptr @malloc(i64 4)  store i32 7, ptr %p  {rest}  %r = add i32 7, 0");
    let bodies = [
        (
            with("%q = call ptr @realloc(ptr %p, i64 8)  %v = load i32, ptr %q, !noundef !{}  call void @free(ptr %q)"),
            "7",
        ),
        (
            with("%q = call ptr @realloc(ptr %p, i64 8)  %s = select i1 %last, ptr %p, ptr %q  store i8 0, ptr %s"),
            "use-after-free",
        ),
        (
            with("call void @free(ptr %p)  %q = select i1 %last, ptr %p, ptr null  call void @free(ptr %q)"),
            "double-free",
        ),
        (
            with("%o = zext i1 %last to i64  %q = getelementptr i8, ptr %p, i64 %o  call void @free(ptr %q)"),
            "invalid-free",
        ),
        (
            with("%n = call ptr @_Znwm(i64 4)  %q = select i1 %last, ptr %n, ptr %p  call void @free(ptr %q)"),
            "invalid-free",
        ),
        (
            with("%n = call ptr @_Znwm(i64 4)  %s = select i1 %last, i64 8, i64 4  call void @_ZdlPvm(ptr %n, i64 %s)"),
            "library-misuse",
        ),
        (with("%q = call ptr @calloc(i64 3, i64 4)  %v = load i96, ptr %q, align 4, !noundef !{}"), "7"),
        (
            with("%n = select i1 %last, i64 -1, i64 2  %q = call ptr @calloc(i64 %n, i64 2)  store i8 0, ptr %q"),
            "null-access",
        ),
        (with("call void @free_if(ptr %p, i1 %last)"), "nofree"),
        (
            with("%s = select i1 %last, i64 7, i64 8  %q = call dereferenceable(8) ptr @malloc(i64 %s)"),
            "dereferenceable",
        ),
    ];
    check(DECLARATIONS, &bodies.each_ref().map(|(body, expected)| (body.as_str(), *expected)));
}

#[test]
fn the_string_functions_keep_their_checks() {
    let cases = [
        ("%r = call i32 @strcmp(ptr @ad, ptr @ab)", "2"),
        ("%r = call i32 @memcmp(ptr @ab, ptr @ad, i64 3)", "254"),
        ("%r = call i32 @memcmp(ptr @ab, ptr @endless, i64 2)", "0"),
        ("%n = call i64 @strlen(ptr @ab)  %r = trunc i64 %n to i32", "2"),
        ("%p = call ptr @strcpy(ptr @sum, ptr @ad)  %r = call i32 @strcmp(ptr %p, ptr @ab)", "2"),
        (
            "%o = select i1 %last, i64 2, i64 1  %p = getelementptr i8, ptr @sum, i64 %o
             %q = call ptr @strcpy(ptr %p, ptr @ad)  %r = add i32 0, 0",
            "out-of-bounds",
        ),
        ("%s = select i1 %last, ptr @endless, ptr @ab  %r = call i32 @strcmp(ptr %s, ptr @ab)", "out-of-bounds"),
        ("%n = select i1 %last, i64 4, i64 3  %r = call i32 @memcmp(ptr @ab, ptr @ad, i64 %n)", "out-of-bounds"),
        (
            "%a = alloca i8  store i8 0, ptr %a  %s = select i1 %last, ptr %a, ptr @ab
             %r = tail call i32 @strcmp(ptr %s, ptr @ab)",
            "tail-call-uses-stack",
        ),
    ];
    check(DECLARATIONS, &cases);
}

#[test]
fn atomic_updates_and_computed_jumps_keep_their_checks() {
    let jump = |labels: &str| {
        format!(
            "%to = select i1 %last, ptr blockaddress(@main, %b), ptr blockaddress(@main, %a)
             indirectbr ptr %to, [{labels}]
             a: br label %b
             b: %r = add i32 5, 0"
        )
    };
    let (listed, unlisted) = (jump("label %a, label %b"), jump("label %a"));
    let cases = [
        ("%r = atomicrmw add ptr @sum, i32 2 seq_cst", "230"),
        ("%r = atomicrmw xchg ptr @sum, i32 %i seq_cst", "242"),
        (
            "%p = select i1 %last, ptr @ab, ptr @sum  %v = atomicrmw or ptr %p, i8 1 seq_cst  %r = zext i8 %v to i32",
            "write-to-constant",
        ),
        (&listed, "5"),
        (&unlisted, "bad-indirect-branch"),
    ];
    check(DECLARATIONS, &cases);
}

#[test]
fn wide_integers_keep_their_checks() {
    let with = |rest: &str| {
        format!(
            "%n = zext i32 %i to i128  %high = shl i128 %n, 100  %one = zext i1 %last to i128  {rest}
             %low = trunc i128 %w to i32  %odd = trunc i32 %low to i1  br i1 %odd, label %end, label %end
             end: %r = and i32 %low, 127"
        )
    };
    let bodies = [
        (with("%w = lshr i128 %high, 102"), "124"),
        (with("%m = sub i128 0, %high  %q = sdiv i128 %m, 499  %w = ashr i128 %q, 98"), "124"),
        (with("%d = sub i128 1, %one  %w = udiv i128 %high, %d"), "division-by-zero"),
        (with("%s = shl i128 %one, 28  %w = mul nuw i128 %high, %s"), "branch-on-undefined"),
        (with("%m = sub i128 0, %high  %less = icmp slt i128 %m, %n  %w = sext i1 %less to i128"), "127"),
        (with("%m = sub i128 %one, 2  %z = trunc nsw i128 %m to i64  %w = zext i64 %z to i128"), "127"),
        (
            with("%m = shl i128 %one, 63  %z = trunc nsw i128 %m to i64  %w = zext i64 %z to i128"),
            "branch-on-undefined",
        ),
        (with("%u = select i1 %last, i128 undef, i128 2  %w = add i128 %u, %high"), "branch-on-undefined"),
    ];
    check("", &bodies.each_ref().map(|(body, expected)| (body.as_str(), *expected)));
}

#[test]
fn a_value_keeps_which_of_its_bytes_are_undef() {
    let with = |rest: &str| {
        format!(
            "%a = alloca i64  %b = alloca i64  store i16 1541, ptr %a  %whole = load i64, ptr %a
             %picked = select i1 %last, i64 %whole, i64 0  store i64 %picked, ptr %b  {rest}"
        )
    };
    let byte = |at| {
        with(&format!(
            "%p = getelementptr i8, ptr %b, i64 {at}  %v = load i8, ptr %p, !noundef !{{}}  %r = zext i8 %v to i32"
        ))
    };
    let low = |ty| {
        with(&format!("%v = trunc i64 %picked to {ty}  switch {ty} %v, label %end []  end: %r = zext {ty} %v to i32"))
    };
    let bodies = [(byte(1), "6"), (byte(2), "noundef"), (low("i16"), "5"), (low("i24"), "branch-on-undefined")];
    check("", &bodies.each_ref().map(|(body, expected)| (body.as_str(), *expected)));
}

#[test]
fn an_alloca_shows_nothing_of_an_earlier_one() {
    let declarations = "define i32 @f(i1 %last) {
          %a = alloca [2 x i32]
          br i1 %last, label %early, label %start
        early:
          %dormant = load i32, ptr %a
          br label %start
        start:
          %before = phi i32 [%dormant, %early], [1, %0]
          call void @llvm.lifetime.start.p0(ptr %a)
          %fresh = load i32, ptr %a
          store i32 7, ptr %a
          %after = select i1 %last, i32 %fresh, i32 1
          ret i32 %RESULT
        }";
    for result in ["before", "after"] {
        check(&declarations.replace("RESULT", result), &[("%r = call noundef i32 @f(i1 %last)", "noundef")]);
    }
}

#[test]
fn what_a_callee_wrote_is_dead_on_return() {
    let declarations = "define void @f(ptr dead_on_return %p, i1 %writes) {
          br i1 %writes, label %write, label %done
        write:
          store i32 1, ptr %p
          br label %done
        done:
          ret void
        }";
    let body = |writes| {
        format!(
            "%a = alloca i32  store i32 5, ptr %a  call void @f(ptr dead_on_return %a, i1 {writes})
             %r = load i32, ptr %a, !noundef !{{}}"
        )
    };
    check(declarations, &[(&body("false"), "5"), (&body("%last"), "noundef")]);
}

#[test]
fn a_branch_makes_its_moves_at_once() {
    let swapping = |ty: &str| {
        format!(
            "%start = and i32 %i, 1  br label %spin
             spin:
             %a = phi {ty} [1, %loop], [%b, %turn]  %b = phi {ty} [2, %loop], [%a, %turn]
             %is_first = icmp eq {ty} %a, 1  br label %turn
             turn: br i1 %is_first, label %spin, label %end
             end: %low = trunc {ty} %b to i32  %r = add i32 %low, %start"
        )
    };
    check("", &[(&swapping("i64"), "2"), (&swapping("i128"), "2")]);
}
