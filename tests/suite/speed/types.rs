//! `!tbaa` in whole programs, on both paths.

use std::process::Command;

use super::handlers::check;
use super::run_every_way;
use crate::common::{finish, tool};

const TAGS: &str = r#"
    @cells = global [2 x i64] zeroinitializer
    !0 = !{!"root"}
    !1 = !{!"int", !0, i64 0}
    !2 = !{!"float", !0, i64 0}
    !3 = !{!1, !1, i64 0}
    !4 = !{!2, !2, i64 0}"#;

#[test]
fn a_handler_sees_the_type_of_every_byte() {
    let body = |offset: u32, store: &str, load: &str| {
        format!(
            "store i64 0, ptr @cells, !tbaa !3
             %offset = select i1 %last, i64 {offset}, i64 8
             %p = getelementptr i8, ptr @cells, i64 %offset
             {store}
             %v = load {load}, ptr @cells, !tbaa !3
             %r = add i32 1, 0"
        )
    };
    let bodies = [
        (body(0, "store i32 0, ptr %p, !tbaa !4", "i32"), "tbaa"),
        (body(7, "store i8 0, ptr %p, !tbaa !4", "i64"), "tbaa"),
        (body(4, "store i32 0, ptr %p, !tbaa !4", "i32"), "1"),
        (body(0, "store ptr @cells, ptr %p, !tbaa !4", "ptr"), "tbaa"),
        (body(3, "store i16 0, ptr %p, align 1, !tbaa !4", "i32"), "tbaa"),
        (body(0, "store <2 x i32> zeroinitializer, ptr %p, align 4, !tbaa !4", "i64"), "tbaa"),
        (body(0, "store i32 0, ptr %p, !tbaa !4  store i32 0, ptr %p", "i32"), "1"),
    ];
    check(TAGS, &bodies.each_ref().map(|(body, expected)| (body.as_str(), *expected)));
}

fn compile(language: &str, flags: &str, source: &str) -> Option<String> {
    let mut clang = Command::new(tool("clang-22")?);
    clang.args(flags.split(' ')).args(["-S", "-emit-llvm", "-o", "-", "-x", language, "-"]);
    Some(finish(&mut clang, source).stdout)
}

#[test]
fn the_report_of_a_pun_has_both_accesses() {
    let source = "int main(void) { float f = 2; int bits = *(int *)&f; return bits >> 30; }";
    let Some(text) = compile("c", "-O1 -Xclang -disable-llvm-passes", source) else { return };
    let report = run_every_way("", &text).unwrap();
    assert_eq!((&report["rule"], &report["status"]), (&"tbaa".into(), &123.into()));
    assert!(report["instruction"].as_str().unwrap().contains("load i32"));
    assert!(report["types"]["store"]["instruction"].as_str().unwrap().starts_with("store float"));
    assert_eq!((&report["types"]["loaded"], &report["types"]["stored"]), (&"`int`".into(), &"`float`".into()));
    assert_eq!(run_every_way("--set tbaa=ignore", &text).unwrap()["status"], 1);
}

#[test]
fn what_c_and_cpp_allow_raises_no_alarm() {
    let source = r#"
        #include <cstdlib>
        #include <cstring>
        #include <new>
        #define APART __attribute__((noinline))
        struct Mixed { int number; float weight; };
        struct Circle { int kind; float radius; };
        struct Square { int kind; long side; };
        union Shape { Circle circle; Square square; };
        struct Base { virtual int get() { return 1; } };
        APART void make(Circle *circle) { circle->kind = 2; }
        APART int kind(Square *square) { return square->kind; }
        APART float as_float(void *p) { return *new (p) float(1); }
        APART int as_int(void *p) { return *new (p) int(3); }
        APART int first_byte(Base *base) { return *(volatile unsigned char *)base & 0; }
        APART int sum(Mixed *all, int count) {
          int sum = 0;
          for (int i = 0; i < count; i++) sum += all[i].number;
          return sum;
        }
        int main(int count, char **) {
          void *cell = malloc(4);
          int total = as_float(cell) + as_int(cell);
          union { float f; int i; } pun = {2};
          int bits;
          memcpy(&bits, &pun.f, 4);
          Shape shape;
          make(&shape.circle);
          Base base;
          Mixed all[64];
          for (Mixed &one : all) one.number = 1, one.weight = 2;
          return total + (pun.i == bits) + kind(&shape.square) + first_byte(&base) + sum(all, 64 * count);
        }"#;
    for flags in ["-O1 -Xclang -disable-llvm-passes", "-O2 -mllvm -force-vector-width=4"] {
        let Some(text) = compile("c++", flags, source) else { return };
        let report = run_every_way("", &text).unwrap();
        assert_eq!(report["status"], 71, "{flags}: {report}");
    }
}
