//! Reading and checking a module.

use std::fmt;
use std::sync::Arc;

use super::{Diagnostic, Error};
use crate::ir::{self, GlobalId};
use crate::syntax::{self, ParseError, Pasted};
use crate::verify::{Check, verify};

/// One file of LLVM IR, grammatical but perhaps not well formed. It displays as text that parses to the same module.
#[derive(Clone)]
pub struct Module {
    pub(super) ir: Arc<ir::Module>,
    notes: Vec<String>,
}

impl Module {
    /// Reads the text of LLVM IR. `name` is what reports call the file.
    ///
    /// ```
    /// use mayhap::{Error, Module};
    ///
    /// let module = Module::parse("old.ll", "declare void @f(i8* nocapture)")?;
    /// assert_eq!(module.to_string(), "declare void @f(ptr captures(none))\n");
    /// assert!(matches!(Module::parse("main.c", "int main() {}"), Err(Error::Syntax(_))));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn parse(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let parsed = syntax::parse_pasted(name, text.into(), true);
        parsed.map(|Pasted { module, notes }| Self { ir: module.into(), notes }).map_err(
            |ParseError { file, errors }| {
                Error::Syntax(errors.into_iter().map(|error| Diagnostic::new(&file, None, error)).collect())
            },
        )
    }

    /// What was wrong with the text and has been passed over, such as metadata that is missing.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What the checks find wrong, in the order of the text.
    ///
    /// ```
    /// use mayhap::{Check, Module};
    ///
    /// let module = Module::parse("f.ll", "define i8 @f() {\n  ret i8 %x\n}")?;
    /// assert_eq!(module.verify(&[Check::Cfg, Check::Types]), []);
    /// let faults = module.verify(&Check::WELL_FORMED);
    /// assert_eq!((faults[0].line, faults[0].message.as_str()), (2, "`%x` is not defined"));
    /// # Ok::<(), mayhap::Error>(())
    /// ```
    pub fn verify(&self, checks: &[Check]) -> Vec<Diagnostic> {
        let found = verify(&self.ir, checks).into_iter();
        found.map(|violation| Diagnostic::new(&self.ir.source, Some(violation.check), violation.diagnostic)).collect()
    }

    /// The names of the functions that have a body, without their `@`, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.ir.defined_functions().map(|(_, global, _)| &*global.name)
    }

    /// A function that has a meaning: it has a body, and the module is well formed.
    pub(super) fn runnable(&self, name: &str) -> Result<(GlobalId, &ir::Function), Error> {
        let faults = self.verify(&Check::WELL_FORMED);
        if !faults.is_empty() {
            return Err(Error::Invalid(faults));
        }
        let function = self.ir.global_named(name).and_then(|id| Some((id, self.ir.function(id)?)));
        function.filter(|(_, function)| function.is_defined()).ok_or_else(|| Error::UndefinedFunction(name.into()))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&syntax::print_module(&self.ir))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Module").field(&self.ir.source.name).finish()
    }
}
