//! The checks that a module is well formed.
//!
//! Each runs alone, and takes nothing that another checks for granted: a pass under development
//! may leave one property in flux while the others hold.

mod cfg;
mod dominators;
mod folded;
mod intrinsics;
mod ssa;
mod types;

use crate::ir::{Module, Span};
use crate::syntax::Diagnostic;

/// A check stops collecting at this many.
const MAX_VIOLATIONS: usize = 200;

/// A property of a module that can be checked apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// Terminators, their targets and the entry block.
    Cfg,
    /// Operands, calls, attributes and globals.
    Types,
    /// One definition for each name, dominance, and phis against predecessors.
    Ssa,
    /// No instruction is left that has only constant operands and no side effect.
    Folded,
}

impl Check {
    /// What a module must pass to have a meaning.
    pub const WELL_FORMED: [Self; 3] = [Self::Cfg, Self::Types, Self::Ssa];
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub check: Check,
    pub diagnostic: Diagnostic,
}

/// What `checks` find wrong with a module, in the order of the text.
pub fn verify(module: &Module, checks: &[Check]) -> Vec<Violation> {
    let mut all: Vec<_> = checks.iter().map(|&check| (check, Findings::default())).collect();
    let (mut addressable, mut placed) = (cfg::Addressable::default(), types::Placed::default());
    // A function is still in the cache for the checks after the first.
    for global in &module.globals {
        for (check, findings) in &mut all {
            match check {
                Check::Cfg => cfg::check(module, global, &mut addressable, findings),
                Check::Types => types::check(module, global, &mut placed, findings),
                Check::Ssa => ssa::check(global, findings),
                Check::Folded => folded::check(module, global, findings),
            }
        }
    }
    let mut violations = Vec::new();
    for (check, findings) in all {
        violations.extend(findings.0.into_iter().map(|diagnostic| Violation { check, diagnostic }));
    }
    violations.sort_by_key(|violation| violation.diagnostic.span.start);
    violations
}

#[derive(Default)]
struct Findings(Vec<Diagnostic>);

impl Findings {
    fn add(&mut self, span: Span, message: impl Into<String>) {
        self.add_related(span, message, None);
    }

    #[cold]
    fn add_related(&mut self, span: Span, message: impl Into<String>, related: Option<(Span, &'static str)>) {
        let diagnostic = Diagnostic { span, message: message.into(), related };
        if !self.is_full() && self.0.last() != Some(&diagnostic) {
            self.0.push(diagnostic);
        }
    }

    fn is_full(&self) -> bool {
        self.0.len() >= MAX_VIOLATIONS
    }
}
