//! Promises that are broken in ways which a look at the function's own code could miss.

use super::handlers::check;

const MODULE: &str = "@global = global i64 0
    @kept = global ptr null
    declare ptr @malloc(i64)
    declare void @free(ptr)";

/// `@f` is called on a heap object. It and `@g` take `%p` and `%last`, and `@g` does its `deed` in the last round.
fn call(f: (&str, &str, &str), g: (&str, &str, &str), expected: &str) {
    let ((parameter, function, body), (own_parameter, own_function, deed)) = (f, g);
    let declarations = format!(
        "{MODULE}
        define void @f(ptr {parameter} %p, i1 %last) {function} {{ {body}  ret void }}
        define void @g(ptr {own_parameter} %p, i1 %last) {own_function} {{
          br i1 %last, label %deed, label %end
          deed: {deed}  br label %end
          end: ret void
        }}"
    );
    let body = "%h = call ptr @malloc(i64 8)  call void @f(ptr %h, i1 %last)  %r = add i32 0, 0";
    check(&declarations, &[(body, expected)]);
}

const PASS: &str = "call void @g(ptr %p, i1 %last)";
const LOAD: &str = "%v = load i64, ptr %p";
const STORE: &str = "store i64 1, ptr %p";
const NOTHING: (&str, &str, &str) = ("", "", "");

#[test]
fn a_promise_that_the_code_keeps_is_no_ub() {
    let reader = ("readonly captures(none)", "nofree memory(argmem: read)");
    call((reader.0, reader.1, PASS), (reader.0, reader.1, LOAD), "0");
}

#[test]
fn a_pointer_is_followed_through_the_code() {
    let own_or =
        |pointer| format!("%a = alloca i64  {pointer}  %q = select i1 %last, ptr %s, ptr %a  store i64 1, ptr %q");
    let through_memory = own_or("%b = alloca [2 x ptr]  store ptr %p, ptr %b  %s = load ptr, ptr %b");
    let through_aggregate = own_or("%t = insertvalue {ptr} poison, ptr %p, 0  %s = extractvalue {ptr} %t, 0");
    let through_phi = own_or("br label %next  next: %s = phi ptr [%p, %0]");
    for body in [&through_memory, &through_aggregate, &through_phi] {
        call(("readonly", "", body), NOTHING, "argument-access");
        call(("", "memory(readwrite, argmem: read)", body), NOTHING, "memory-effects");
    }
    call(
        ("", "memory(argmem: readwrite)", &own_or("%s = getelementptr i8, ptr @global, i64 0")),
        NOTHING,
        "memory-effects",
    );
}

#[test]
fn a_callee_does_what_its_own_promises_do_not_stop() {
    call(("readonly", "", PASS), ("captures(none)", "nofree", STORE), "argument-access");
    call(("readonly", "", PASS), ("captures(none)", "memory(argmem: read)", STORE), "argument-access");
    call(("readnone", "", PASS), ("writeonly captures(none)", "memory(argmem: read)", LOAD), "argument-access");
    let free_by_address = "%n = ptrtoint ptr %p to i64  %q = inttoptr i64 %n to ptr  call void @free(ptr %q)";
    call(("", "nofree", PASS), ("nofree captures(none)", "memory(argmem: readwrite)", free_by_address), "nofree");
    let only_arguments = "memory(argmem: readwrite)";
    call(
        ("", only_arguments, "call void @g(ptr inttoptr (i64 8 to ptr), i1 %last)"),
        ("readnone captures(none)", only_arguments, "store i64 1, ptr @global"),
        "memory-effects",
    );
}

#[test]
fn noalias_is_watched_wherever_another_pointer_may_meet_it() {
    let around = |access: &str| {
        format!("%k = load ptr, ptr @kept  %a = alloca i64  %q = select i1 %last, ptr %k, ptr %a  {access}")
    };
    let program = |parameter: &str, body: &str, expected: &str| {
        let declarations = format!(
            "{MODULE}
            define void @f(ptr noalias {parameter} %p, ptr %same, i1 %last) {{ {body}  ret void }}
            define void @g(i1 %last) {{ {}  ret void }}
            define void @h(ptr captures(none) %p) memory(argmem: write) {{ {STORE}  ret void }}",
            around("store i64 2, ptr %q")
        );
        let body = "%h = call ptr @malloc(i64 8)  store ptr %h, ptr @kept
            call void @f(ptr %h, ptr %h, i1 %last)  %r = add i32 0, 0";
        check(&declarations, &[(body, expected)]);
    };
    let (reads, writes) = (around("%w = load i64, ptr %q"), around("store i64 2, ptr %q"));
    program("", &format!("{LOAD}  {STORE}"), "0");
    program("", &format!("{LOAD}  {reads}"), "0");
    program("", &writes, "0");
    program("", &format!("{STORE}  {reads}"), "noalias");
    program("", &format!("{LOAD}  {writes}"), "noalias");
    program("writable dereferenceable(8)", &reads, "noalias");
    program("", &format!("{LOAD}  call void @g(i1 %last)"), "noalias");
    program("", &format!("call void @h(ptr %p)  {reads}"), "noalias");
    program("", &format!("{LOAD}  %q = select i1 %last, ptr %same, ptr %p  store i64 2, ptr %q"), "noalias");
}

#[test]
fn a_call_site_may_promise_more_than_its_callee() {
    call(("", "", "call void @g(ptr readonly %p, i1 %last)"), ("captures(none)", "", STORE), "argument-access");
    let keep_and_use = "store ptr %p, ptr @kept  call void @g(ptr captures(none) %p, i1 %last)
        %q = load ptr, ptr @kept  %v = load i64, ptr %q";
    call(("", "", keep_and_use), ("readonly", "", "store ptr %p, ptr @kept"), "captures");
}
