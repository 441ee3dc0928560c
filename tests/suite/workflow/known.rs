//! Known bugs are counted and set aside, and hide no others.

use super::{Folder, assert_has, column, faulty_opt, function, has_tools};
use crate::common::mayhap_on;

const COPY: &str = "call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)";

#[test]
fn the_shipped_list_has_the_bugs_of_llvm_22() {
    if has_tools(&["opt-22"]) {
        let finished = mayhap_on("compare --lit tests/known --opt opt-22 --known llvm-22 --format json", "");
        let report = finished.json();
        assert!(!column(&report["functions"], "known").contains("null"), "{}", column(&report["functions"], "entry"));
        assert_eq!((finished.status, &report["verdict"]), (Some(0), &"tested".into()));
    }
}

#[test]
fn a_known_bug_hides_no_other_in_its_pass_or_its_function() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    let both = format!("define i8 @f(ptr %to, ptr %from, i8 %x) {{\n{COPY}\n%r = mul i8 %x, 8\nret i8 %r\n}}\n");
    let folder = Folder::with(&[("f.ll", &both)]);
    let line = "mayhap compare f.ll --passes instcombine --known llvm-22";
    assert_has(
        &folder.run(&format!("{line} --opt opt-22"), 0).stdout,
        "1 known, and set aside\nchecked 1 of 1 changed blocks (100%)\n     1  a small copy",
    );
    folder.run(&format!("{line} --opt opt-22 --require-proof"), 3);
    // One is in another instruction, one is there only for poison, and one has the very form of the known bug.
    for fault in [
        "s/shl i8 %\\(.*\\), 3/shl i8 %\\1, 2/",
        "s/shl i8/shl nuw i8/",
        "s/load i32, \\(ptr %[a-z0-9]*\\), align 1/load i32, \\1, align 2/",
    ] {
        faulty_opt(&folder, fault);
        assert_has(
            &folder.run(&format!("{line} --opt ./faulty"), 1).stdout,
            "a bug of instcombine that is not in the list",
        );
    }
}

#[test]
fn a_campaign_sets_aside_what_an_earlier_one_reduced() {
    if !has_tools(&["llvm-reduce-22"]) {
        return;
    }
    let longer =
        "define i8 @g(i8 %x) {\n  %a = mul i8 %x, 3\n  %b = add i8 %a, 9\n  %r = lshr i8 %b, 1\n  ret i8 %r\n}\n";
    let folder = Folder::with(&[
        ("0.ll", &function("f", "add i8 %x, 3")),
        ("1.ll", longer),
        ("2.ll", &function("h", "xor i8 %x, 1")),
    ]);
    let line = "mayhap fuzz --generator 'cat {seed}.ll' --optimizer 'sed \"s/add/sub/; s/xor/and/\"' --llvm-reduce llvm-reduce-22";
    folder.run(&format!("{line} --count 1 --out first"), 1);
    let line = format!("{line} --known first/findings/value/known.toml --reductions 0 --format json");
    let report = folder.run(&format!("{line} --count 2"), 0).json();
    assert_eq!(report["known"], serde_json::json!([{"name": "optimizer: add -> sub", "count": 2}]));
    let report = folder.run(&format!("{line} --count 3"), 1).json();
    assert_eq!((&report["functions"], &report["findings"][0]["functions"][0]), (&3.into(), &"h".into()));
}

#[test]
fn a_known_crash_is_set_aside() {
    let list = "version = 1\n[[bug]]\nname = \"no division\"\nforms = [\"udiv -> crash\"]\n";
    let crashing = "text=$(cat); case $text in *div*) kill -SEGV $$;; esac; printf '%s\\n' \"$text\"";
    let [known, new] = ["udiv i8 %x, 3", "sdiv i8 %x, 3"].map(|operation| function("f", operation));
    let folder = Folder::with(&[("known.ll", &known), ("new.ll", &new), ("list", list), ("crashing", crashing)]);
    let line = "mayhap compare --optimizer 'exec sh crashing'";
    folder.run(&format!("{line} known.ll"), 3);
    assert_has(&folder.run(&format!("{line} known.ll --known list"), 0).stdout, "1 known, and set aside");
    folder.run(&format!("{line} known.ll --known list --require-proof"), 3);
    let report = folder.run(&format!("{line} new.ll --known list --format json"), 3).json();
    assert_eq!(report["errors"][0]["entry"]["forms"][0], "sdiv -> crash");
}

#[test]
fn a_list_that_cannot_be_used_is_refused() {
    let slip = "version = 1\n[[bug]]\nname = \"x\"\nform = []\n";
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, 3")), ("new", "version = 2"), ("slip", slip)]);
    for (list, message) in
        [("new", "only version 1"), ("slip", "unknown field `form`"), ("absent", "cannot use absent")]
    {
        folder.refuses(&format!("mayhap compare f.ll --optimizer cat --known {list}"), message);
    }
    folder.refuses("mayhap compare f.ll f.ll --known llvm-22", "--known needs the optimizer");
}
