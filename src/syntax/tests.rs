use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;

use super::float::parse_float;
use super::*;
use crate::domain::FloatFormat::{self, *};
use crate::ir::{Module, TypeId};
use crate::verify::{Check, verify};

const EVERYTHING: &str = include_str!("../../tests/verify/everything.ll");

fn read(text: &str) -> Module {
    let module = parse("test", text).unwrap_or_else(|error| panic!("{error}"));
    let violations = verify(&module, &Check::WELL_FORMED);
    assert!(violations.is_empty(), "{violations:?} in\n{text}");
    module
}

/// The printed form of `text`, which must print as itself.
fn reprint(text: &str) -> String {
    let printed = print_module(&read(text));
    assert_eq!(print_module(&read(&printed)), printed);
    printed
}

#[track_caller]
fn assert_means(old: &str, modern: &str) {
    assert_eq!(reprint(old), reprint(modern));
}

/// A module and the type that `ty` is in it.
fn with_type(header: &str, ty: &str) -> (Module, TypeId) {
    let module = parse("test", format!("{header}\n@g = external global {ty}")).unwrap();
    let ty = module.globals[0].value_type;
    (module, ty)
}

/// What LLVM makes of a module, with all the freedom of spelling gone.
fn as_llvm_sees_it(text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = Command::new("opt-22").arg("-S").stdin(file.reopen().unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // Comments list predecessors in the order of use lists, which is no part of a module's meaning.
    let code = |line: &str| line.split("; preds").next().unwrap_or_default().trim_end().to_owned() + "\n";
    String::from_utf8_lossy(&output.stdout).lines().map(code).collect()
}

/// `MAYHAP_CORPUS` names another folder, all of which is then put to LLVM.
#[test]
fn printing_loses_nothing() {
    let chosen = std::env::var("MAYHAP_CORPUS").ok();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(chosen.as_deref().unwrap_or("../shared/corpus/syntax"));
    let has_llvm = which::which("opt-22").is_ok();
    if !has_llvm || !folder.exists() {
        assert!(std::env::var_os("MAYHAP_REQUIRE_TOOLS").is_none(), "opt-22 or ../shared is missing");
        eprintln!("skipped in part: opt-22 or ../shared is missing");
    }
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "ll"));
    let texts = files.map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned());
    for (index, text) in [EVERYTHING.to_owned()].into_iter().chain(texts).enumerate() {
        let printed = reprint(&text);
        if has_llvm && (index % 20 == 0 || chosen.is_some()) {
            // LLVM upgrades old intrinsics in its own way, so the comparison starts from its output.
            let modern = as_llvm_sees_it(&printed);
            assert_eq!(as_llvm_sees_it(&reprint(&modern)), as_llvm_sees_it(&modern));
        }
    }
    if has_llvm {
        assert_eq!(as_llvm_sees_it(&reprint(EVERYTHING)), as_llvm_sees_it(EVERYTHING));
    }
}

#[test]
fn typed_pointers_become_opaque() {
    assert_means(
        "@s = global [2 x i8] zeroinitializer
         declare i32 @printf(i8*, ...)
         define void @f(i32* addrspace(1)* byval %p) {
           %q = load i32* addrspace(1)* %p
           %r = getelementptr i32* %q, i64 1
           call i32 (i8*, ...)* @printf(i8* getelementptr ([2 x i8]* @s, i32 0, i32 1), i8* bitcast ([2 x i8]* @s to i8*))
           ret void
         }",
        "@s = global [2 x i8] zeroinitializer
         declare i32 @printf(ptr, ...)
         define void @f(ptr addrspace(1) byval(ptr) %p) {
           %q = load ptr, ptr addrspace(1) %p, align 8
           %r = getelementptr i32, ptr %q, i64 1
           %1 = call i32 (ptr, ...) @printf(ptr getelementptr ([2 x i8], ptr @s, i32 0, i32 1), ptr @s)
           ret void
         }",
    );
}

#[test]
fn old_attributes_become_modern() {
    assert_means(
        "declare void @f(ptr nocapture readonly) readonly #0  attributes #0 = { argmemonly nounwind }",
        "declare void @f(ptr captures(none) readonly) memory(argmem: read) nounwind",
    );
    assert_means(
        r#"declare void @f() "denormal-fp-math-f32"="preserve-sign" "denormal-fp-math"="ieee,dynamic""#,
        "declare void @f() denormal_fpenv(ieee|dynamic, float: preservesign)",
    );
}

#[test]
fn old_intrinsics_become_modern() {
    let function =
        |body: &str| format!("define void @f(ptr %p) {{ %a = alloca i8 %b = bitcast ptr %a to ptr {body} ret void }}");
    let cases = [
        (
            "call void @llvm.lifetime.end(i64 1, ptr %b) call void @llvm.lifetime.end(i64 1, ptr %p)",
            "call void @llvm.lifetime.end(ptr %a)",
        ),
        (
            "call void @llvm.memset(ptr %p, i8 0, i64 8, i32 4, i1 0)",
            "call void @llvm.memset(ptr align 4 %p, i8 0, i64 8, i1 0)",
        ),
        (
            "br label %y x: %d = bitcast ptr %c to ptr call void @llvm.lifetime.end(i64 1, ptr %d)
             ret void y: %c = alloca i8 br label %x z:",
            "br label %y x: %d = bitcast ptr %c to ptr call void @llvm.lifetime.end(ptr %c)
             ret void y: %c = alloca i8 br label %x z:",
        ),
        ("call i8 @llvm.ctlz.i8(i8 1)", "call i8 @llvm.ctlz.i8(i8 1, i1 false)"),
        ("call i32 @llvm.flt.rounds()", "call i32 @llvm.get.rounding()"),
    ];
    for (old, modern) in cases {
        assert_means(&function(old), &function(modern));
    }
}

#[test]
fn an_undeclared_intrinsic_is_declared_for_each_type() {
    let printed = reprint("define void @f() { call i8 @llvm.ctpop(i8 1) call i16 @llvm.ctpop(i16 1) ret void }");
    assert!(
        printed.contains("declare i8 @llvm.ctpop(i8)") && printed.contains("declare i16 @llvm.ctpop."),
        "{printed}"
    );
}

#[test]
fn a_summary_is_passed_over() {
    assert_means(
        "^0 = module: (path: \"a\",\n hash : (0, 0, 0, 0, 0))\n^1 = flags: 8 declare void @f()",
        "declare void @f()",
    );
}

#[test]
fn the_text_of_llvm_23_is_read() {
    let text = "define b8 @f(ptr dead_on_return(4) %p) {\n0:\n  ret b8 1\n}\n";
    assert_eq!(reprint(text), text);
    let lanes = "atomicrmw volatile elementwise add ptr null, <2 x i8> undef monotonic";
    assert!(reprint(&format!("define void @f(b8 zeroext %b) {{ {lanes} ret void }}")).contains(lanes));
    assert_means(r#"module asm(target_cpu: "x86-64") "a" "b""#, r#"module asm "a" module asm "b""#);
    assert_means(
        "@g = global [4 x float] [float f0x3DCCCCCD, float 1.000000e-01, float -inf, float +snan(0x1)]",
        "@g = global [4 x float] [float 0x3FB99999A0000000, float 0x3FB99999A0000000, float 0xFFF0000000000000,
                                  float 0x7FF0000020000000]",
    );
}

#[test]
fn float_literals_have_the_right_bits() {
    let cases = [
        (Half, "1.5", Some(0x3e00)),
        (Half, "0x3FF8000000000000", Some(0x3e00)),
        (Half, "-qnan", Some(0xfe00)),
        (Half, "f0x12345", None),
        (Half, "0xR3F80", None),
        (BFloat, "+nan(0x3)", Some(0x7fc3)),
        (Float, "0x1.8p1", Some(0x4040_0000)),
        (Float, "0x7FF0000000000001", None),
        (Float, "+snan(0x0)", None),
        (X86Fp80, "+inf", Some(0x7fff_8000_0000_0000_0000)),
        (X86Fp80, "1.0", Some(0x3fff_8000_0000_0000_0000)),
        (X86Fp80, "-snan(0x3)", Some(0xffff_8000_0000_0000_0003)),
        (Fp128, "1.000000e-01", Some(0x3ffb_9999_9999_9999_9999_9999_9999_999a)),
        (PpcFp128, "1.000000e+00", Some(0x3ff0 << 48)),
        (Fp128, "0xL00000000000000013FFF000000000000", Some(0x3fff << 112 | 1)),
        (PpcFp128, "-inf", Some(0xfff0 << 48)),
    ];
    for (format, text, bits) in cases {
        assert_eq!(parse_float(format, text), bits, "{format} {text}");
    }
    let printed = [1.0, -0.0, 1e100, 1234567.0, 0.1].map(|value: f64| print_float(Double, value.to_bits().into()));
    assert_eq!(printed, ["1.000000e+00", "-0.000000e+00", "1.000000e+100", "0x4132D68700000000", "1.000000e-01"]);
}

quickcheck::quickcheck! {
    fn floats_print_and_parse_back(bits: u128, shift: u8) -> bool {
        [Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128].into_iter().all(|format: FloatFormat| {
            let bits = bits.wrapping_shl(shift.into()) >> (128 - format.width());
            parse_float(format, &print_float(format, bits)) == Some(bits)
        })
    }

    fn names_print_and_parse_back(bytes: Vec<u8>) -> bool {
        let name = names::escape(&bytes);
        name_bytes(name.as_bytes()) == bytes && !name.contains(char::is_control)
    }
}

#[test]
fn no_prefix_or_gap_in_a_module_makes_us_panic() {
    let mut rejected = 0;
    for cut in (0..EVERYTHING.len() - 9).step_by(3) {
        for text in [EVERYTHING[..cut].to_owned(), [&EVERYTHING[..cut], &EVERYTHING[cut + 1 + cut % 8..]].concat()] {
            match parse("test", text) {
                Ok(module) => drop((verify(&module, &Check::WELL_FORMED), print_module(&module))),
                Err(error) => rejected += usize::from(error.to_string().starts_with("error[syntax]")),
            }
        }
    }
    assert!(rejected > 1000);
}

#[test]
fn a_constant_alone_may_leave_out_its_type() {
    let cases = [
        ("i8", "255", "i8 -1"),
        ("i8", "i8 poison", "i8 poison"),
        ("i8", "256", "256 does not fit in 8 bits"),
        ("i8", "i16 1", "this has type `i16`, where `i8` is needed"),
        ("i8", "1 2", "expected the end of the text, found `2`"),
        ("i8", "1.5", "this is not a value of type `i8`"),
        ("i8", "", "expected a value, found the end of the text"),
        ("float", "2", "float 2.000000e+00"),
        ("float", "1e3", "float 1.000000e+03"),
        ("float", "nan", "float 0x7FF8000000000000"),
        ("ptr", "@g", "ptr @g"),
        ("ptr", "@h", "`@h` is not defined"),
        ("<2 x i8>", "<i8 1, i8 undef>", "<2 x i8> <i8 1, i8 undef>"),
        ("<2 x i8>", "<2 x i8> splat (i8 1)", "<2 x i8> splat (i8 1)"),
        ("{ i1 }", "{ i1 } { i1 1 }", "{ i1 } { i1 true }"),
    ];
    for (ty, text, expected) in cases {
        let (mut module, ty) = with_type("", ty);
        let parsed = parse_constant(&mut module, text, ty);
        assert_eq!(parsed.map_or_else(|error| error.to_string(), |value| print_constant(&module, &value)), expected);
    }
}

#[test]
fn sizes_follow_the_data_layout() {
    let x86 = r#"target triple = "x86_64-pc-linux-gnu""#;
    let cases = [
        ("", "i64", Some([8, 8, 4])),
        (x86, "i64", Some([8, 8, 8])),
        (x86, "i129", Some([17, 32, 16])),
        (x86, "x86_fp80", Some([10, 16, 16])),
        (x86, "{ i8, i64, i8 }", Some([24, 24, 8])),
        (x86, "<{ i8, i64 }>", Some([9, 9, 1])),
        ("", "<3 x i32>", Some([12, 16, 16])),
        ("", "<9 x i1>", Some([2, 2, 2])),
        ("", "<vscale x 2 x i16>", Some([8, 8, 4])),
        ("", "[3 x i24]", Some([12, 12, 4])),
        (r#"target datalayout = "p1:16:8""#, "ptr addrspace(1)", Some([2, 2, 1])),
        ("", "[18446744073709551615 x [18446744073709551615 x { i64 }]]", None),
        ("%t = type opaque", "{ %t }", None),
    ];
    for (header, text, expected) in cases {
        let (module, ty) = with_type(header, text);
        let measure = || Some([module.store_size(ty, 2)?, module.alloc_size(ty, 2)?, module.abi_align(ty)?]);
        assert_eq!(measure(), expected, "{text}");
    }
    let (module, ty) = with_type("", "{ i8, i64, i16 }");
    assert_eq!(module.field_offsets(ty, 1), Some(vec![0, 4, 12]));
}

#[test]
fn metadata_means_the_same_however_it_is_spaced() {
    let outcome = |text: &str| match parse("test", text) {
        Ok(module) => Ok(print_module(&module).replace(' ', "")),
        Err(error) => Err(error.errors.into_iter().map(|error| (error.span.line, error.message)).collect::<Vec<_>>()),
    };
    let with = |attachments: &str, fields: &str| {
        format!(
            "define void @f() {{\nret void{attachments}\n}}\n!0 = !DIThing({fields})\n!4000000000 = !{{}}\n;{:-<64}",
            ""
        )
    };
    let with_node = |node: &str| format!("!1 = {node}\n{}", with("", ""));
    let sound = [
        with(", !dbg !0, !a.b !4000000000, !c2 !00", "line: 3, scope: !0"),
        with("", r#"name: "a) !9", flags: DIFlagA | DIFlagB, isLocal: true, other: false"#),
        with("", "value: -1, type: null, extraData: i32 1, all: !{!0}"),
        with("", "language: DW_LANG_C_plus_plus_14_and_a_longer_name, aLabelOfSixteenB: 1234567890123456789"),
        with_node(r#"distinct !{!1, !0, !"a, \\ \0A}"}"#),
        with_node("!{!0, i8 1, !4000000000}"),
        with_node("distinct !DIThing(scope: !1)"),
    ];
    let broken = [
        (with(", !dbg !9", "line: 3"), "the metadata `!9` is not defined"),
        (with(", !dbg !4294967296", "line: 3"), "this number is out of range"),
        (with("", "line: 3, scope: !9"), "the metadata `!9` is not defined"),
        (with("", "scope: !9, value: -1"), "the metadata `!9` is not defined"),
        (with("", "scope: !4294967296"), "this number is out of range"),
        (with("", "line: 3 scope: !0"), "expected `,` or `)`, found `scope:`"),
        (with("", "line: 3x"), "expected `,` or `)`, found `x`"),
        (with("", "isLocal: truer"), "expected a type, found `truer`"),
        (with("", "line: 3, "), "expected a type, found `)`"),
        (with_node("!{!0, !9}"), "the metadata `!9` is not defined"),
        (with_node("!{!0, }"), "expected a type, found `}`"),
        (with_node(r#"!{!"a":}"#), "expected `{`, found `\"a\":`"),
        (with_node("!DIArgList(line: 3)"), "expected a type, found `line:`"),
        (with_node("!{!0}\n!1 = !{!0}"), "the metadata `!1` is defined twice"),
    ];
    for text in sound.iter().chain(broken.iter().map(|(text, _)| text)) {
        assert_eq!(outcome(text), outcome(&text.replace(' ', "  ")), "{text}");
    }
    sound.iter().for_each(|text| assert!(outcome(text).is_ok(), "{text}"));
    broken.iter().for_each(|(text, message)| assert_eq!(outcome(text).unwrap_err()[0].1, *message));
}

#[test]
fn a_numbered_value_is_the_same_however_far_its_number_is() {
    let text = "define i8 @f(i8 %007) {\nbr label %4000000000\n4000000000:\n%4000000001 = add i8 %7, 1\nret i8 %04000000001\n}";
    assert!(reprint(text).contains("%4000000001 = add i8 %7, 1\n  ret i8 %4000000001"));
    let errors = parse("test", "define void @f(i8 %4294967296) { ret void }").unwrap_err().errors;
    assert_eq!(errors[0].message, "unnamed values are numbered upward: the next number is 0");
}
