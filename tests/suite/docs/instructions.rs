//! Every instruction leads to its rules.

use crate::common::{check_all, mayhap, skip};

const LANGREF: &str = "/usr/share/doc/llvm-22-doc/html/_sources/LangRef.rst.txt";

#[test]
fn each_instruction_of_langref_is_explained() {
    let Ok(langref) = std::fs::read_to_string(LANGREF) else { return skip(LANGREF) };
    let headings = langref.lines().filter_map(|line| line.strip_suffix("``' Instruction")?.strip_prefix("'``"));
    let names: Vec<_> = headings.filter_map(|heading| heading.split(' ').next()).collect();
    assert!(names.len() > 60, "{names:?}");
    check_all(&names, |name| {
        let finished = mayhap(["explain", name, "--format", "json"]);
        let has_rule = finished.status == Some(0) && finished.json()["rules"][0]["statement"].is_string();
        if has_rule { Ok(()) } else { Err(format!("{name}: {}", finished.stderr)) }
    });
    assert_eq!(mayhap(["explain", "getelementptr", "--format", "json"]).json()["rules"][0]["name"], "inbounds");
}
