//! The `verify` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use super::Format;
use super::input::{CompilerArguments, Invalid};
use super::system;
use crate::ir::Source;
use crate::report::SCHEMA;
use crate::syntax::{Diagnostic, ParseError};
use crate::verify::{Check, verify};
use crate::workflow::compiler::Purpose;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 if the checks pass, 1 if they find errors, and 2 if the file does not parse.

Examples:
  mayhap verify program.ll
  mayhap verify --only cfg,types half-transformed.ll
  opt -S -O2 program.ll | mayhap verify --only folded -")]
pub struct Arguments {
    /// IR (.ll or .bc), C, C++ or Rust, or - for standard input
    file: PathBuf,
    /// Run only these checks [default: cfg,types,ssa]
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser())]
    only: Vec<Check>,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    compiler: CompilerArguments,
}

fn check_parser() -> impl TypedValueParser<Value = Check> {
    let checks = [
        ("cfg", "Terminators, their targets and the entry block"),
        ("types", "Operands, calls, attributes and globals"),
        ("ssa", "One definition for each name, dominance, and phis against predecessors"),
        ("folded", "No instruction has only constant operands and no side effect"),
    ];
    PossibleValuesParser::new(checks.map(|(name, help)| PossibleValue::new(name).help(help)))
        .try_map(|name| name.parse::<Check>())
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut checks = if arguments.only.is_empty() { Check::WELL_FORMED.into() } else { arguments.only };
    checks.sort();
    checks.dedup();
    let mut stdout = system::stdout();
    let module = match arguments.compiler.reader(Purpose::Editing, None).load(&arguments.file) {
        Ok(module) => module,
        Err(error) => {
            if let (Format::Json, Some(ParseError { file, errors })) = (arguments.format, error.downcast_ref()) {
                writeln!(stdout, "{}", to_json(file, errors.iter().map(|error| ("syntax", error))))?;
            }
            return Err(error);
        }
    };
    let found = Invalid { file: module.source.clone(), violations: verify(&module, &checks) };
    // Freeing a large module takes longer than checking it, and the process is about to end.
    std::mem::forget(module);
    let report = match arguments.format {
        Format::Json => {
            let errors = found.violations.iter().map(|violation| (violation.check.into(), &violation.diagnostic));
            to_json(&found.file, errors).to_string()
        }
        Format::Text if found.violations.is_empty() => {
            format!("{}: ok ({})", found.file.name, checks.iter().map(<&str>::from).collect::<Vec<_>>().join(", "))
        }
        Format::Text => found.render(true),
    };
    writeln!(stdout, "{report}")?;
    Ok(ExitCode::from(u8::from(!found.violations.is_empty())))
}

fn to_json<'a>(file: &Source, errors: impl Iterator<Item = (&'a str, &'a Diagnostic)>) -> Value {
    let entry = |(check, Diagnostic { span, message, .. }): (&str, &Diagnostic)| {
        let column = file.column(*span);
        json!({"check": check, "line": span.line, "column": column, "message": message})
    };
    json!({"schema": SCHEMA, "errors": errors.map(entry).collect::<Vec<_>>()})
}
