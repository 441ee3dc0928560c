//! Metadata that relates accesses: scoped `noalias` and `!tbaa`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Machine;
use super::access::Place;
use super::footprint::Accesses;
use super::invariant::Invariant;
use crate::domain::Term;
use crate::ir::Access as Mode;
use crate::lower::{Aliasing, TypePath};
use crate::rules::{Domain, Ub};
use crate::stop::Step;

#[derive(Clone, Default)]
pub struct Log {
    /// The scoped accesses of the frames on the stack, innermost last.
    scoped: Vec<Scoped>,
    typed: FxHashMap<TypePath, Accesses>,
    pub invariant: Invariant,
}

/// What one instruction has done in one call, since its scopes were last declared.
#[derive(Clone)]
struct Scoped {
    frame: u64,
    op: u32,
    aliasing: Arc<Aliasing>,
    accesses: Accesses,
    /// The step that first executed the instruction, and whether another has.
    first_step: u64,
    repeated: bool,
}

/// LangRef, "`noalias` and `alias.scope` Metadata".
fn sets_apart(a: &Aliasing, b: &Aliasing) -> bool {
    let in_domain = |domain: u32| a.scopes.iter().filter(move |(own, _)| *own == domain);
    a.scopes.iter().any(|(domain, _)| in_domain(*domain).all(|(_, scope)| b.excluded.contains(scope)))
}

impl Log {
    /// Whether every load and store has to be checked against memory that may not change.
    #[inline(always)]
    pub fn watches_memory(&self) -> bool {
        !self.invariant.is_empty()
    }

    /// Forgets the frame that was born at `frame`, and all that it called.
    #[inline(always)]
    pub fn leave(&mut self, frame: u64) {
        while self.scoped.last().is_some_and(|last| last.frame >= frame) {
            self.scoped.pop();
        }
    }
}

impl Machine<'_> {
    pub(super) fn check_metadata(&mut self, place: &Place, aliasing: Option<&Arc<Aliasing>>, mode: Mode) -> Step {
        let Some(aliasing) = aliasing else { return Ok(()) };
        let writes = mode.contains(Mode::WRITE);
        if aliasing.invariant {
            self.note_invariant_load(place);
        }
        for part in aliasing.typed.iter().filter(|part| part.offset < place.size) {
            let place = Place { size: part.size.min(place.size - part.offset), ..place.byte(part.offset) };
            let others = self.state.aliasing.typed.iter().filter(|(other, _)| !other.may_alias(&part.path));
            let conflicts: Vec<_> = others.map(|(_, accesses)| accesses.conflicts(&place, writes)).collect();
            conflicts.into_iter().for_each(|conflict| self.doubt(conflict));
            self.state.aliasing.typed.entry(part.path.clone()).or_default().insert(&place, writes);
        }
        if aliasing.scopes.is_empty() && aliasing.excluded.is_empty() {
            Ok(())
        } else {
            self.check_scopes(place, aliasing, writes)
        }
    }

    /// Where `condition` holds, a promise may have been broken.
    pub(super) fn doubt(&mut self, condition: Term) {
        let doubts = &mut self.state.record.caveats.doubts;
        if !condition.is_false() && !doubts.contains(&condition) {
            doubts.push(condition);
        }
    }

    /// LangRef does not say whether scopes with no declaration reach from one iteration to another.
    fn check_scopes(&mut self, place: &Place, aliasing: &Arc<Aliasing>, writes: bool) -> Step {
        let (frame, op, step) = (self.frame().born, self.frame().pc, self.state.steps);
        let log = &mut self.state.aliasing.scoped;
        let start = log.partition_point(|entry| entry.frame < frame);
        let own = log[start..].iter().position(|entry| entry.op == op).map(|index| start + index);
        let repeated = own.is_some_and(|own| log[own].first_step != step);
        let apart = log[start..]
            .iter()
            .filter(|entry| sets_apart(aliasing, &entry.aliasing) || sets_apart(&entry.aliasing, aliasing));
        let conflicts: Vec<_> =
            apart.map(|entry| (entry.accesses.conflicts(place, writes), entry.repeated || repeated)).collect();
        let index = own.unwrap_or_else(|| {
            log.push(Scoped {
                frame,
                op,
                aliasing: aliasing.clone(),
                accesses: Accesses::default(),
                first_step: step,
                repeated,
            });
            log.len() - 1
        });
        log[index].repeated = repeated;
        log[index].accesses.insert(place, writes);
        for (conflict, in_loop) in conflicts {
            if in_loop { self.doubt(conflict) } else { self.ub_if(&conflict, Ub::AliasScope)? }
        }
        Ok(())
    }

    /// LangRef, `llvm.experimental.noalias.scope.decl`: the scopes start afresh.
    pub(super) fn declare_scopes(&mut self, scopes: &[u32]) {
        let frame = self.frame().born;
        let mentions = |aliasing: &Aliasing| {
            aliasing.scopes.iter().map(|(_, scope)| scope).chain(&aliasing.excluded).any(|scope| scopes.contains(scope))
        };
        let log = &mut self.state.aliasing.scoped;
        let start = log.partition_point(|entry| entry.frame < frame);
        log.extract_if(start.., |entry| mentions(&entry.aliasing)).for_each(drop);
    }
}
