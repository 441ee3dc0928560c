//! Holds `compare` and the manual to the rows.

use std::sync::Arc;

use strum::IntoEnumIterator;

use super::{Kind, Meaning, Row, Safe, rows};
use crate::compare::{Modules, Settings, Verdict};
use crate::ir::Module;

/// `§` stands for the subject. Each uses unknown code or memory, so that no promise holds by chance.
fn places(kind: Kind) -> Vec<String> {
    let function = |body: &str| format!("define void @f(ptr %p, i64 %x, double %d, i1 %c) {{\n{body}\nret void\n}}");
    let stored = |ty: &str, instruction: &str| function(&format!("%r = {instruction}\nstore {ty} %r, ptr @sink"));
    match kind {
        Kind::FunctionAttribute => vec![
            "define double @f(ptr %p, i64 %x, i64 %y, double %d) § { store i8 0, ptr %p\n call void @other()\n\
             %r = fmul double %d, 0.5\n %n = fptrunc double %r to float\n %m = fmul float %n, 0.5\n\
             store float %m, ptr @sink\n ret double %r }"
                .into(),
            "declare ptr @g(ptr, i64, i64) §\ndefine ptr @f(ptr %p) { %r = call ptr @g(ptr %p, i64 1, i64 2)\n ret ptr %r }".into(),
            "declare ptr @g(ptr, i64, i64)\ndefine ptr @f(ptr %p) { %r = call ptr @g(ptr %p, i64 1, i64 2) §\n ret ptr %r }".into(),
        ],
        Kind::ValueAttribute => ["ptr", "i64", "double"]
            .into_iter()
            .flat_map(|ty| {
                let call = |own: &str| format!("{{ %r = call {ty} @g({ty} {own} %x)\n ret {ty} %r }}");
                [
                    format!("declare {ty} @g({ty})\ndefine {ty} @f({ty} § %x) {}", call("")),
                    format!("declare {ty} @g({ty} §)\ndefine {ty} @f({ty} %x) {}", call("")),
                    format!("declare {ty} @g({ty})\ndefine {ty} @f({ty} %x) {}", call("§")),
                    format!("declare {ty} @g({ty})\ndefine § {ty} @f({ty} %x) {}", call("")),
                    format!("declare {ty} @g({ty})\ndefine void @f({ty} § %x) {{ call {ty} @g({ty} %x)\n ret void }}"),
                ]
            })
            .chain(["define i8 @f(ptr %p) { %r = call i8 asm \"\", \"=r,*m\"(ptr § %p)\n ret i8 %r }".into()])
            .collect(),
        Kind::Flag => vec![
            stored("i64", "add § i64 %x, 3"),
            stored("i64", "lshr § i64 %x, 3"),
            stored("i64", "or § i64 %x, 3"),
            stored("i8", "zext § i1 %c to i8"),
            stored("i1", "icmp § ult i64 %x, 3"),
            stored("ptr", "getelementptr § i8, ptr %p, i64 %x"),
            function("%t = fdiv § double %d, 3.0\n%r = fadd § double %t, %d\nstore double %r, ptr @sink"),
            stored("double", "call § double @llvm.sqrt(double %d)"),
            stored("i64", "load § i64, ptr %p"),
            stored("{i64, i1}", "cmpxchg § ptr %p, i64 %x, i64 1 monotonic monotonic"),
            stored("i8", "load i8, ptr getelementptr § (i8, ptr @sink, i64 1)\n%s = load i16, ptr getelementptr § (i8, ptr @sink, i64 1), align 1"),
            stored("ptr", "alloca § ptr"),
            function("call void asm § \"a\", \"\"()"),
            "declare void @g(ptr)\ndefine void @f(ptr %p) { %a = alloca i8\n § call void @g(ptr %a)\n ret void }".into(),
        ],
        Kind::Ordering => vec![
            stored("i64", "load atomic i64, ptr %p §, align 8"),
            stored("i64", "load atomic i64, ptr %p § acquire, align 8"),
            function("store atomic i64 %x, ptr %p §, align 8"),
            stored("i64", "atomicrmw add ptr %p, i64 1 §"),
        ],
        Kind::Metadata => vec![
            stored("ptr", "load ptr, ptr %p, !own !{}, §"),
            stored("i64", "load i64, ptr %p, !own !{}, §"),
            stored("double", "load double, ptr %p, !own !{}, §"),
            stored("double", "fdiv double %d, 3.0, !own !{}, §"),
            stored("ptr", "inttoptr i64 %x to ptr, !own !{}, §"),
            function("store ptr %p, ptr @sink, !own !{}, §"),
            function("call void %p(), !own !{}, §"),
            function("br label %l\nl:\nbr i1 %c, label %l, label %e, !own !{}, §\ne:"),
            format!("@v = external global i8, !own !{{}}, §\n{}", stored("ptr", "getelementptr i8, ptr @v, i64 1")),
        ],
        Kind::Bundle => vec![
            function("call void @other() [ \"cold\"(), §() ]"),
            function("call void @other() [ \"cold\"(), §(ptr %p) ]"),
            function("call void @llvm.assume(i1 true) [ \"ignore\"(), §(ptr %p) ]"),
            function("call void @llvm.assume(i1 true) [ \"ignore\"(), §(ptr %p, i64 8) ]"),
            function("call void @llvm.assume(i1 true) [ \"ignore\"(), §(ptr %p, ptr @sink) ]"),
        ],
        Kind::Convention => vec![
            "define § void @f() { ret void }".into(),
            "declare § void @g()\ndefine void @f() { call § void @g()\n ret void }".into(),
        ],
        Kind::Property => {
            let used = stored("i8", "load i8, ptr @v");
            vec![
                format!("@v = § global [1 x i8] zeroinitializer\n{used}"),
                format!("@v = § i8 0\n{used}"),
                format!("@v = § global i8\n{used}"),
                format!("@v = external § global i8\n{used}"),
                format!("@v = global i8 0, no_sanitize_address, §\n{used}"),
                "define § void @f() { ret void }".into(),
                "$f = comdat any\ndefine void @f() § { ret void }".into(),
            ]
        }
    }
}

const SURROUNDINGS: &str = "
@sink = external global [16 x i8], align 16
declare void @other()
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = !{!\"root\"}
!4 = !{!\"a\", !3, i64 0}
!5 = !{!\"b\", !3, i64 0}
!6 = !{!4, !4, i64 0}
!7 = !{!5, !5, i64 0}
!8 = distinct !{}
!9 = distinct !{!9, !{!\"llvm.loop.mustprogress\"}}
";

/// Nothing, where the subject cannot stand in that place.
fn module(place: &str, subject: &str) -> Option<Arc<Module>> {
    let text = match subject {
        "" => place.replace(", §(ptr %p) ]", "]").replace(", §(", " ] ; ").replace(", §\n", "\n").replace('§', ""),
        _ => place.replace('§', subject),
    };
    let text = text + SURROUNDINGS;
    let module = crate::syntax::parse("row.ll", text.into_bytes()).ok()?;
    crate::verify::verify(&module, &crate::verify::Check::WELL_FORMED).is_empty().then(|| Arc::new(module))
}

fn is_proved(before: &Arc<Module>, after: &Arc<Module>) -> bool {
    let settings = Settings { max_inputs: Some(10), ..Settings::default() };
    let modules = Modules::new(before.clone(), after.clone());
    modules.compare_interfaces().is_empty()
        && modules.compare("f", "f", &settings).unwrap().verdict() == Verdict::Refines
}

/// The edits that the row does not allow, as what is written before and after.
fn forbidden_edits(kind: Kind, row: Row, subject: &'static str) -> Vec<[&'static str; 2]> {
    let (first, second) = subject.split_once('|').map_or((subject, None), |(first, second)| (first, Some(second)));
    let none = match first {
        "constant" => "global",
        "extern_weak" => "external",
        _ if kind == Kind::Ordering && !first.starts_with("syncscope") => "monotonic",
        _ => "",
    };
    let added = (!row.safe.allows_adding()).then_some([none, first]);
    let dropped =
        (!row.safe.allows_dropping()).then_some([first, none]).filter(|_| !matches!(first, "unordered" | "monotonic"));
    let changed = second.filter(|_| row.safe != Safe::Both).map(|second| [first, second]);
    [added, dropped, changed].into_iter().flatten().collect()
}

/// An opaque edit is proved in no place. One that has a meaning is harmless in some places, but not in all.
fn faults(kind: Kind) -> Vec<String> {
    let (places, mut faults) = (places(kind), Vec::new());
    for group in rows::of(kind) {
        for [old, new] in group.subjects().flat_map(|subject| forbidden_edits(kind, group.row, subject)) {
            let mut fitting =
                places.iter().filter_map(|place| Some((place, module(place, old)?, module(place, new)?))).peekable();
            let fault = match group.row.meaning {
                _ if fitting.peek().is_none() => Some("has no place".into()),
                Meaning::Opaque => fitting
                    .find(|(_, old, new)| is_proved(old, new))
                    .map(|(place, ..)| format!("is proved in {place:?}")),
                _ => fitting.all(|(_, old, new)| is_proved(&old, &new)).then(|| "is proved in every place".into()),
            };
            faults.extend(fault.map(|fault: String| format!("`{old}` to `{new}` {fault}")));
        }
    }
    faults
}

#[test]
fn no_edit_is_proved_that_its_row_does_not_allow() {
    let faults: Vec<_> = Kind::iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_hint_can_be_added_and_dropped() {
    let place = &places(Kind::FunctionAttribute)[1];
    let hints = rows::of(Kind::FunctionAttribute).iter().filter(|group| group.row.meaning == Meaning::Hint);
    let (plain, mut tried) = (module(place, "").unwrap(), 0);
    for (hint, hinted) in hints.flat_map(|group| group.subjects()).filter_map(|hint| Some((hint, module(place, hint)?)))
    {
        assert!(is_proved(&plain, &hinted) && is_proved(&hinted, &plain), "{hint}");
        tried += 1;
    }
    assert!(tried > 30);
}

#[test]
fn the_manual_lists_each_row() {
    let mut table = String::from("| Kind | Subjects | Meaning | Safe in any code |\n|---|---|---|---|\n");
    for kind in Kind::iter() {
        for group in rows::of(kind) {
            let mut names: Vec<_> = group.names().map(|name| format!("`{name}`")).collect();
            // One name may be both a keyword and a string.
            names.dedup();
            table += &format!("| {kind} | {} | {} | {} |\n", names.join(", "), group.row.meaning, group.row.safe);
        }
    }
    crate::generated::check("docs/support.md", "rows", &table);
}
