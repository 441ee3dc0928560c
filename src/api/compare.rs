//! Whether one function is a correct replacement for another.

use std::fmt;

use super::{Error, Module, Options};
use crate::compare::{Mismatch, Modules, Verdict};
use crate::report::{self, shell_line, words};

/// The answer of [`compare()`]. It displays as `mayhap compare` reports it.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What is promised.
    pub verdict: Verdict,
    /// What the verdict rests on, in a few words.
    pub reason: String,
    /// The kind of the counterexample, if there is one.
    pub mismatch: Option<Mismatch>,
    report: String,
}

/// Says whether a function of `after` refines one of `before`: whether, on every input, it does only what that allows.
///
/// The two modules may be the same one. Both are verified first. A limit or an unsupported construct is no error, but
/// weakens the verdict.
///
/// ```
/// use mayhap::{Mismatch, Module, Options, Verdict, compare};
///
/// let before = Module::parse("before.ll", "define i8 @f(i8 %x) { %y = add i8 %x, 1  ret i8 %y }")?;
/// let after = Module::parse("after.ll", "define i8 @f(i8 %x) { %y = add nsw i8 %x, 1  ret i8 %y }")?;
/// let options = Options::default();
/// assert_eq!(compare(&before, "f", &after, "f", &options)?.mismatch, Some(Mismatch::MorePoisonous));
/// assert_eq!(compare(&after, "f", &before, "f", &options)?.verdict, Verdict::Refines);
/// # Ok::<(), mayhap::Error>(())
/// ```
pub fn compare(
    before: &Module,
    before_function: &str,
    after: &Module,
    after_function: &str,
    options: &Options,
) -> Result<Comparison, Error> {
    before.runnable(before_function)?;
    after.runnable(after_function)?;
    let settings = options.for_comparison();
    let found = Modules::new(before.ir.clone(), after.ir.clone())
        .compare(before_function, after_function, &settings)
        .map_err(|error| Error::CannotExecute(error.to_string()))?;

    let [first, second] = [before, after].map(|module| words::file(&module.ir.source.name));
    let replay = [
        vec!["mayhap".into(), "compare".into(), first, second],
        words::functions(&found.before, &found.after),
        words::execution(&settings),
        vec!["--replay".into()],
    ]
    .concat();
    Ok(Comparison {
        report: report::compare::text(&found, &shell_line(replay)),
        verdict: found.verdict(),
        mismatch: found.counterexample().map(|counterexample| counterexample.kind),
        reason: found.reason,
    })
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.report.trim_end())
    }
}
