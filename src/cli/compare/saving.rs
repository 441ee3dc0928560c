//! The files that `compare` writes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::results::{Row, What};
use crate::cli::explain::PageArguments;
use crate::cli::system::note;
use crate::explain::html::{self, Context, Entry};
use crate::workflow::junit::{self, Status};
use crate::workflow::output::{Kind, Outputs};
use crate::workflow::tools::shown;

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub struct OutputArguments {
    /// Write a program whose `main` shows the first counterexample
    #[arg(long, value_name = "FILE")]
    pub emit_test: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    pub page: PageArguments,
}

impl OutputArguments {
    pub fn claim(&self, inputs: &[PathBuf]) -> Result<Outputs> {
        let wanted = [(Kind::Test, &self.emit_test), (Kind::Junit, &self.junit), (Kind::Page, &self.page.html)];
        Outputs::claim(&wanted.map(|(kind, path)| (kind, path.as_deref())), inputs)
            .inspect_err(|error| self.junit.iter().for_each(|path| overrule(path, inputs, &format!("{error:#}"))))
    }
}

/// For a command line that cannot be parsed.
pub fn record_misuse(words: &[OsString], fault: &str) {
    let options = words.iter().take_while(|word| *word != "--");
    for (word, next) in options.zip(words.iter().skip(1).map(Some).chain([None])) {
        let attached = word.to_str().and_then(|word| word.strip_prefix("--junit=")).map(Path::new);
        if let Some(path) = attached.or(next.filter(|_| word == "--junit").map(Path::new)) {
            overrule(path, &[], fault);
        }
    }
}

/// Puts the fault in place of an earlier JUnit file, which could pass for the result of a command that never started.
fn overrule(path: &Path, inputs: &[PathBuf], fault: &str) {
    if path.is_file()
        && let Ok(outputs) = Outputs::claim(&[(Kind::Junit, Some(path))], inputs)
    {
        _ = save(&outputs, &[], Some(fault), false);
    }
}

/// `fault` is why the work ended before its end. One file that cannot be written does not cost the others.
pub fn save(outputs: &Outputs, rows: &[Row], fault: Option<&str>, requires_proof: bool) -> Result<()> {
    let junit = outputs.write(Kind::Junit, || junit(rows, fault, requires_proof));
    if rows.is_empty() && fault.is_some() {
        return junit;
    }
    let page = outputs.write(Kind::Page, || page(rows, fault));
    junit.and(page).and(save_test(outputs, rows))
}

/// What gave no verdict is on it too, or the page could look like a pass.
fn page(rows: &[Row], fault: Option<&str>) -> String {
    let failed = rows.iter().filter(|row| matches!(row.what, What::Breakdown | What::Error) && row.known.is_none());
    let failures = failed.map(|row| html::failure(&row.file, &anstream::adapter::strip_str(&row.text).to_string()));
    let failures: Vec<_> =
        failures.chain(fault.map(|fault| html::failure("The command did not finish", fault))).collect();
    let has_files = rows.iter().any(|row| row.file != rows[0].file);
    let compared = rows.iter().filter_map(|row| {
        let (file, compared) = (has_files.then(|| row.file.clone()), row.compared()?);
        let context = Context { file, profile: compared.profile, is_reversed: compared.is_reversed };
        Some(Entry { context, section: compared.section.as_deref()? })
    });
    html::comparisons(failures.iter().map(|section| Entry { context: Context::default(), section }).chain(compared))
}

fn junit(rows: &[Row], fault: Option<&str>, requires_proof: bool) -> Vec<u8> {
    let unfinished = fault.map(|details| junit::Test {
        file: "mayhap",
        name: "(command)".into(),
        status: Status::Error,
        message: details.lines().next().unwrap_or_default(),
        details,
        time: Duration::ZERO,
    });
    let tests: Vec<_> = rows.iter().map(|row| row.test(requires_proof)).chain(unfinished).collect();
    let mut xml = Vec::new();
    junit::write(&mut xml, &tests).expect("a vector takes any bytes");
    xml
}

fn save_test(outputs: &Outputs, rows: &[Row]) -> Result<()> {
    let Some(path) = outputs.path(Kind::Test) else { return Ok(()) };
    match rows.iter().filter_map(|row| row.compared()?.test.as_ref()).min_by_key(|test| test.is_err()) {
        Some(Ok(test)) => outputs.write(Kind::Test, || test)?,
        Some(Err(reason)) => note(&format!("{} is not written: {reason}", shown(path))),
        None => note(&format!("{} is not written: there is no counterexample", shown(path))),
    }
    Ok(())
}
