//! The way into the commands from a browser, and what its editor needs to know of a text.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::{Command, MISUSED, compare, explain, fail, outcomes, parse, run, system, verify};
use crate::ir::{LocalId, Module, printable};
use crate::rules::Semantics;
use crate::syntax::{self, Diagnostic, print_name, print_type};
use crate::verify::Check;
use crate::workflow::worker::REQUEST;

const MAX_ERRORS: usize = 50;

pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| _ = writeln!(system::stderr(), "{panic}")));
    REQUEST.words.as_deref().map_or_else(print_outlines, answer).unwrap_or_else(|error| fail(&error, MISUSED))
}

fn answer(words: &[String]) -> Result<ExitCode> {
    match parse(["mayhap".into()].into_iter().chain(words.iter().map(Into::into)).collect()) {
        Ok(Command::Run(arguments)) => run::run(arguments),
        Ok(Command::Outcomes(arguments)) => outcomes::run(arguments),
        Ok(Command::Verify(arguments)) => verify::run(arguments),
        Ok(Command::Compare(arguments)) => compare::run(arguments),
        Ok(Command::Explain(arguments)) => explain::run(arguments),
        Ok(_) => bail!("that command needs a terminal; here there are run, outcomes, compare, verify and explain"),
        Err(usage) => {
            write!(system::stderr(), "{}", usage.render().ansi())?;
            Ok(if usage.use_stderr() { MISUSED.into() } else { ExitCode::SUCCESS })
        }
    }
}

fn print_outlines() -> Result<ExitCode> {
    let files: Map<_, _> = REQUEST.files.iter().map(|(name, text)| (name.clone(), outline(name, text))).collect();
    let outlines = json!({"files": files, "profiles": Semantics::PROFILES, "defaults": Semantics::default()});
    write!(system::plain_stdout(), "{outlines}")?;
    Ok(ExitCode::SUCCESS)
}

/// A text that does not parse has no list of functions.
fn outline(name: &str, text: &str) -> Value {
    let (functions, errors) = match syntax::parse(name, text.as_bytes().to_vec()) {
        Ok(module) => {
            let violations = crate::verify::verify(&module, &Check::WELL_FORMED);
            (Some(functions(&module)), violations.into_iter().map(|violation| violation.diagnostic).collect())
        }
        Err(unparsed) => (None, unparsed.errors),
    };
    // The editor counts in UTF-16.
    let position = |offset: u32| {
        let before = text.char_indices().take_while(|(at, _)| *at < offset as usize);
        before.map(|(_, character)| character.len_utf16()).sum::<usize>()
    };
    let error = |Diagnostic { span, message, .. }: &Diagnostic| json!({"from": position(span.start), "to": position(span.end), "message": printable(message.as_bytes())});
    json!({"functions": functions, "errors": Vec::from_iter(errors.iter().take(MAX_ERRORS).map(error))})
}

fn functions(module: &Module) -> Vec<Value> {
    let functions = module.defined_functions().map(|(_, global, function)| {
        let parameters = (0..).zip(&function.parameters).map(|(index, parameter)| {
            let name = print_name("%", &function.local(LocalId(index)).name);
            json!({"name": name, "type": print_type(module, parameter.ty)})
        });
        json!({"name": global.name, "parameters": Vec::from_iter(parameters)})
    });
    functions.collect()
}
