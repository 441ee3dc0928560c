//! Nothing is left out: each documented intrinsic is on the support page, and each UB rule has its cases.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{files, mayhap_on, skip};

const LANGREF: &str = "/usr/share/doc/llvm-22-doc/html/_sources/LangRef.rst.txt";
const UB: &str = include_str!("../../src/rules/ub.rs");
const PAGE: &str = include_str!("../../docs/support.md");

/// The names in the headings of LangRef's chapter on intrinsics, without `llvm.` and type suffixes.
fn documented(langref: &str) -> BTreeSet<&str> {
    let lines: Vec<_> = langref.lines().skip_while(|&line| line != "Intrinsic Functions").collect();
    let headings = lines.windows(2).filter(|pair| pair[1].starts_with("^^^^")).map(|pair| pair[0]);
    let names =
        headings.filter(|heading| !heading.contains("Comparation")).flat_map(|heading| heading.split("llvm.").skip(1));
    names.filter_map(|name| name.split(['`', '/', '\'', '*']).next()).map(|name| name.trim_end_matches('.')).collect()
}

#[test]
fn every_documented_intrinsic_is_executed_or_has_a_reason() {
    let Ok(langref) = std::fs::read_to_string(LANGREF) else { return skip("llvm-22-doc") };
    let documented = documented(&langref);
    assert!(documented.len() > 400, "only {} headings were found", documented.len());
    let (_, tables) = PAGE.split_once("## Executed intrinsics").unwrap();
    let is_family = |name: &str| name.ends_with("histogram") && tables.contains(&format!("`{name}."));
    let is_listed = |name: &str| tables.contains(&format!("`{name}`")) || is_family(name);
    let missing: Vec<_> = documented.iter().filter(|name| !is_listed(name)).collect();
    assert!(missing.is_empty(), "not in src/rules/intrinsic/table.rs: {missing:?}");
}

#[test]
fn an_unsupported_intrinsic_is_named_with_its_line_only_if_it_is_reached() {
    let text = "define i64 @f(i1 %reached) {
          br i1 %reached, label %read, label %done
        read:
          %cycles = call i64 @llvm.readcyclecounter()
          ret i64 %cycles
        done:
          ret i64 0
        }
        declare i64 @llvm.readcyclecounter()";
    let reached = mayhap_on("outcomes - --arg true --format json", text);
    let reason = reached.json()["reason"].to_string();
    assert_eq!(reached.status, Some(3));
    assert!(["unsupported", "llvm.readcyclecounter", "4"].iter().all(|part| reason.contains(part)), "{reason}");
    assert_eq!(mayhap_on("outcomes - --arg false --format json", text).json()["outcomes"][0]["value"], "i64 0");
}

/// By the name of each variant, as the reports spell it.
fn ub_rules() -> Vec<String> {
    let variants = UB.lines().filter_map(|line| line.strip_prefix("    ")?.strip_suffix(','));
    let spell = |name: &str| {
        let dashed = name.chars().flat_map(|letter| [letter.is_uppercase().then_some('-'), Some(letter)]).flatten();
        dashed.skip(1).collect::<String>().to_lowercase()
    };
    variants.filter(|name| name.chars().all(char::is_alphanumeric)).map(spell).collect()
}

/// Each function that a `; check: outcomes` line in `tests/rules` calls, with all that is expected of it.
fn expectations() -> Vec<Vec<String>> {
    let mut by_function: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files("tests/rules", "ll") {
        let text = std::fs::read_to_string(&file).unwrap();
        for line in text.lines().filter_map(|line| line.strip_prefix("; check: outcomes --function ")) {
            let (function, expected) = (line.split(' ').next().unwrap(), line.rsplit_once(" => ").unwrap().1);
            by_function.entry((file.clone(), function.to_string())).or_default().push(expected.to_string());
        }
    }
    by_function.into_values().collect()
}

#[test]
fn every_ub_rule_has_a_case_and_a_legal_neighbour() {
    let (rules, functions) = (ub_rules(), expectations());
    assert!(rules.len() > 40, "only {} rules were found", rules.len());
    let is_legal = |expected: &String| !expected.contains("ub") && expected != "incomplete";
    let has_pair =
        |rule: &str| functions.iter().any(|cases| cases.contains(&format!("ub({rule})")) && cases.iter().any(is_legal));
    // Unknown code runs only in a comparison, so tests/rules/call-promises.ll checks that rule by its effect.
    let missing: Vec<_> = rules.iter().filter(|rule| *rule != "unknown-callee" && !has_pair(rule)).collect();
    assert!(missing.is_empty(), "no function in tests/rules both breaks and keeps: {missing:?}");
}

#[test]
fn a_pointer_survives_a_narrower_address_space() {
    let text = r#"target datalayout = "e-p:64:64-p1:32:32"
        @bytes = global [2 x i8] c"\01\07"
        define i32 @main() {
          %narrow = addrspacecast ptr @bytes to ptr addrspace(1)
          %second = getelementptr i8, ptr addrspace(1) %narrow, i32 1
          %wide = addrspacecast ptr addrspace(1) %second to ptr
          %byte = load i8, ptr %wide
          %status = zext i8 %byte to i32
          ret i32 %status
        }"#;
    assert_eq!(mayhap_on("run -", text).status, Some(7));
}
