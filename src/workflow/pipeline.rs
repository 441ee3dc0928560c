//! What `opt` says of its passes: the pipeline that it built, and the log of what ran.

use anyhow::Result;
use bstr::ByteSlice;

use super::optimizer::{LOG_PREFIX, Optimizer};
use crate::ir::{Module, printable};

/// The managers that decide what a pass runs on. The others, such as `devirt`, only repeat passes.
const ADAPTORS: [&str; 4] = ["cgscc", "function", "loop", "loop-mssa"];
/// A loop adaptor runs these without listing them.
const IMPLIED: &str = "function(loop-simplify,lcssa)";

/// One run of one pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// Its name in a pipeline, or in older versions the name of its class.
    pub pass: String,
    /// The function, loop or module that it ran on.
    pub unit: String,
}

/// A pass as a pipeline has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    /// A pipeline of this pass alone, with its parameters and adaptors.
    pub alone: String,
}

/// The executions in a log, in order.
pub fn executions(log: &[u8]) -> Vec<Execution> {
    let execution = |line: &[u8]| {
        let numbered = line.strip_prefix(LOG_PREFIX.as_bytes())?.strip_prefix(b"running pass (")?;
        let (pass, unit) = numbered.split_once_str(") ")?.1.split_once_str(" on ")?;
        Some(Execution { pass: printable(pass), unit: printable(unit) })
    };
    log.lines().filter_map(execution).collect()
}

/// The distinct passes in the text of a pipeline.
fn elements(pipeline: &str) -> Vec<Element> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for part in pipeline.split_inclusive(['(', ',', ')']) {
        let written = part.trim_end_matches(['(', ',', ')']).trim();
        let name = written.split('<').next().unwrap_or_default();
        if part.ends_with('(') {
            open.push(name);
        } else if !name.is_empty() {
            let adaptors = open.iter().rev().filter(|manager| ADAPTORS.contains(manager));
            let alone = adaptors.fold(written.into(), |inner: String, adaptor| format!("{adaptor}({inner})"));
            let element = Element { name: name.into(), alone };
            found.extend((!found.contains(&element)).then_some(element));
        }
        if part.ends_with(')') {
            open.pop();
        }
    }
    found
}

/// The places in the optimizer's pipeline that hold the pass which a log calls `logged`, and which runs on `input`.
pub fn locate(optimizer: &Optimizer, logged: &str, input: &Module) -> Result<Vec<Element>> {
    let printed = optimizer.run(b"", &["-print-pipeline-passes", "-disable-output"])?.stdout;
    let mut elements = elements(&format!("{},{IMPLIED}", printable(printed.trim())));
    let mut name = elements.iter().map(|element| element.name.clone()).find(|name| name == logged);
    // Nothing lists the class of each name, so the names are tried, the likeliest first.
    elements.sort_by_key(|element| std::cmp::Reverse(likeness(&element.name, logged)));
    let mut candidates = elements.iter();
    while let (None, Some(element)) = (&name, candidates.next()) {
        let log = optimizer.with_passes(&element.alone).run(&input.source.text, &["-opt-bisect-limit=-1"])?.stderr;
        name = executions(&log).iter().any(|execution| execution.pass == logged).then(|| element.name.clone());
    }
    elements.retain(|element| Some(&element.name) == name.as_ref());
    Ok(elements)
}

/// The number of letters in `name`, if they all occur in `class` in that order.
fn likeness(name: &str, class: &str) -> Option<usize> {
    let (mut rest, letters) = (class.chars(), name.chars().filter(char::is_ascii_alphanumeric));
    letters.clone().all(|letter| rest.any(|other| other.eq_ignore_ascii_case(&letter))).then(|| letters.count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_keeps_its_parameters_and_adaptors() {
        let found =
            elements("ipsccp,cgscc(devirt<4>(inline,function<eager-inv>(gvn<pre;x>,loop-mssa(licm),gvn<pre;x>))),dse");
        let alone: Vec<_> = found.iter().map(|element| element.alone.as_str()).collect();
        let nested = ["cgscc(function(gvn<pre;x>))", "cgscc(function(loop-mssa(licm)))"];
        assert_eq!(alone, ["ipsccp", "cgscc(inline)", nested[0], nested[1], "dse"]);
        assert_eq!(found[2].name, "gvn");
    }

    #[test]
    fn skipped_passes_are_not_executions() {
        let log = b"BISECT: running pass (1) licm on loop %l in function f\nBISECT: NOT running pass (2) dse on f\n";
        assert_eq!(executions(log), [Execution { pass: "licm".into(), unit: "loop %l in function f".into() }]);
    }
}
