//! The folder that a reduction ends with, and the report in it.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use super::check::{Case, Failure};
use super::output::write_folder;
use super::reduce::Reduced;
use super::{excerpt, known, optimizer};
use crate::ir::printable;
use crate::report;
use crate::report::words;

pub const INPUT: &str = "input.ll";
pub const REPORT: &str = "report.md";
const OUTPUT: &str = "output.ll";

pub fn write(reduced: &Reduced, folder: &Path) -> Result<()> {
    let case = as_saved(&reduced.case).unwrap_or_else(|| reduced.case.clone());
    let Case { checker, input, failure } = &case;
    let mut files = vec![
        (INPUT, input.source.text.clone()),
        ("original.ll", reduced.original.input.source.text.clone()),
        ("command.sh", format!("{}\n", checker.optimizer.line(INPUT)).into()),
        (REPORT, markdown(reduced, &case)?.into()),
    ];
    if let Failure::Miscompilation { output, comparison } = failure {
        files.push((OUTPUT, excerpt::tidy(&output.source.text)));
        let program = comparison.counterexample().and_then(|found| report::compare::test(found).ok());
        files.extend(program.map(|program| ("test.ll", program.into())));
    }
    let known = known::list_of(&reduced.case, reduced.pass.as_deref(), &reduced.original.checker);
    files.extend(known.ok().flatten().map(|list| ("known.toml", list.into())));
    write_folder(folder, &files)
}

/// A miscompilation whose report has the names and line numbers of the files in the folder.
fn as_saved(case: &Case) -> Option<Case> {
    let input = optimizer::read(INPUT, case.input.source.text.clone()).ok()?;
    let output = optimizer::read(OUTPUT, excerpt::tidy(&case.failure.output()?.source.text)).ok()?;
    let failure = case.checker.judge(&input, Ok(output), case.failure.function()).failure()?;
    (failure.kind() == case.failure.kind()).then(|| Case { checker: case.checker.clone(), input, failure })
}

fn markdown(reduced: &Reduced, Case { checker, input, failure }: &Case) -> Result<String> {
    let optimizer = &checker.optimizer;
    let culprit = reduced.pass.as_deref().map_or("The optimizer".into(), code);
    let title = match failure {
        Failure::Breakdown(_) => format!("# {culprit} fails on valid IR: {}", failure.kind()),
        Failure::Miscompilation { .. } => format!("# {culprit} miscompiles a function: {}", failure.reason()),
    };
    let mut parts = vec![title];
    parts.extend(optimizer.version()?.map(|version| format!("Seen with {}.", code(&version))));
    parts.extend([
        format!("`{INPUT}`:"),
        block("llvm", &input.source.text),
        block("sh", optimizer.line(INPUT).as_bytes()),
    ]);
    if let Some(output) = failure.output() {
        parts.extend([format!("gives `{OUTPUT}`:"), block("llvm", &excerpt::tidy(&output.source.text))]);
        parts.push("That does not refine the input:".into());
    }
    let compare = [["mayhap", "compare", INPUT, OUTPUT].map(String::from).into(), words::execution(&checker.settings)];
    parts.push(block("text", failure.text(&compare.concat()).as_bytes()));
    let origin = code(&reduced.original.checker.optimizer.line("original.ll"));
    parts.push(format!("Reduced by mayhap {} from {origin}.", env!("CARGO_PKG_VERSION")));
    Ok(parts.join("\n\n") + "\n")
}

/// More backticks than any run in `text`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|character| character != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn code(text: &str) -> String {
    let (fence, space) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

fn block(language: &str, text: &[u8]) -> String {
    let text = text.trim_end().lines().map(printable).collect::<Vec<_>>().join("\n");
    let fence = fence(&text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_cannot_end_their_quotation() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(block("llvm", b"@\"```\"\n"), "````llvm\n@\"```\"\n````");
    }
}
