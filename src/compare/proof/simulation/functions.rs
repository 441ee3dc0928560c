//! A function together with all that it mentions. Each is proved by itself and once, assuming the others.
//!
//! That is sound for recursion too, as both sides make each assumed call together.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::attempts;
use super::attributes::{self, Signature};
use super::failure::{Failure, Obstacle, Proving, unsupported};
use super::plan::Question;
use crate::budget::Budget;
use crate::caveat::Caveats;
use crate::compare::Settings;
use crate::compare::analysis::closure::{for_each_global, operands};
use crate::compare::analysis::identity;
use crate::compare::pair::{Pair, Side};
use crate::ir::{Global, Marker, Name};
use crate::lower::{Program, SymbolId};
use crate::machine::Options;
use crate::rules::{BranchOnUndefined, IcmpUndef, PoisonMode, Semantics, UndefMode};
use crate::solver::Solver;
use crate::syntax::{print_constant, print_type};

/// All that the proof of one global depends on, besides the modules.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    symbols: [SymbolId; 2],
    semantics: Semantics,
    vscale: u32,
    undef_inputs: bool,
    poison_inputs: bool,
    bound: Option<u32>,
}

impl Key {
    fn of_pair(pair: &Pair, settings: &Settings, semantics: Semantics) -> Self {
        Self {
            symbols: Side::BOTH.map(|side| pair.version(side).function),
            semantics,
            vscale: pair.vscale(),
            undef_inputs: settings.undef_inputs,
            poison_inputs: settings.poison_inputs,
            bound: None,
        }
    }

    /// A callee may be passed anything, whatever the inputs of its caller are.
    fn of_callee(&self, symbols: [SymbolId; 2]) -> Self {
        Self { symbols, undef_inputs: true, poison_inputs: true, ..self.clone() }
    }
}

/// AFTER's global refines BEFORE's, if those with these names do.
struct Verified {
    assumes: Vec<Name>,
    caveats: Caveats,
}

/// What has been proved of two modules.
#[derive(Default)]
pub struct Simulations {
    known: Mutex<FxHashMap<Key, Proving<Arc<Verified>>>>,
    share_a_language: std::sync::OnceLock<bool>,
}

/// The solver of each proof that has run out of time, with its answers, for a later turn to go on from.
#[derive(Default)]
pub struct Unfinished(RefCell<FxHashMap<Key, Solver>>);

impl Simulations {
    /// The caveats of a proof of the pair. With a `bound`, it holds only where no loop goes round more often, in the
    /// functions for which induction fails.
    pub fn prove(
        &self,
        pair: &Pair,
        settings: &Settings,
        budget: Budget,
        bound: Option<u32>,
        unfinished: &Unfinished,
    ) -> Proving<Caveats> {
        let programs = Side::BOTH.map(|side| pair.program(side));
        let options = Options { budget, ..pair.options(Side::Before) };
        check_setting(programs, &options.semantics)?;
        let root = Key::of_pair(pair, settings, options.semantics);
        let (mut keys, mut pending, mut caveats) =
            (IndexSet::from([root.clone()]), vec![root.clone()], Caveats::default());
        while let Some(key) = pending.pop() {
            let mut verified = self.verified(programs, &key, &options, unfinished);
            if verified.is_err() && bound.is_some() {
                verified = self.verified(programs, &Key { bound, ..key }, &options, unfinished);
            }
            let verified = verified?;
            caveats.extend(verified.caveats.iter());
            let known = keys.len();
            for name in &verified.assumes {
                match programs.map(|program| program.named(name)) {
                    [Some(old), Some(new)] => _ = keys.insert(root.of_callee([old, new])),
                    // Nothing of BEFORE can stand for it, so it is only ever read or called on the spot.
                    [None, Some(new)] => keys.extend(added(programs, new, &root)?),
                    [_, None] => {}
                }
            }
            // The small ones first, so that a large one that runs out of time leaves them proved.
            pending.extend(keys[known..].iter().cloned());
            pending.sort_by_key(|key| Reverse(size(programs[1], key.symbols[1])));
        }
        Ok(caveats)
    }

    /// Whether a function of AFTER refines its like in BEFORE, if what it calls does in turn.
    pub fn proves_alone(
        &self,
        pair: &Pair,
        settings: &Settings,
        function: SymbolId,
        budget: Budget,
        unfinished: &Unfinished,
    ) -> bool {
        let programs = Side::BOTH.map(|side| pair.program(side));
        let options = Options { budget, ..pair.options(Side::Before) };
        let mut key = Key::of_pair(pair, settings, options.semantics);
        if function != key.symbols[1] {
            let Some(old) = programs[0].named(&programs[1].global(function).name) else { return false };
            key = key.of_callee([old, function]);
        }
        let verified =
            check_setting(programs, &key.semantics).and_then(|_| self.verified(programs, &key, &options, unfinished));
        verified.is_ok_and(|own| !own.caveats.iter().any(|caveat| caveat.blocks_proof()))
    }

    fn verified(
        &self,
        programs: [&Program; 2],
        key: &Key,
        options: &Options,
        unfinished: &Unfinished,
    ) -> Proving<Arc<Verified>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(result) = known().get(key) {
            return result.clone();
        }
        let name = programs[0].global(key.symbols[0]).name.clone();
        let mut solver = unfinished.0.borrow_mut().remove(key).unwrap_or_default();
        let result = self
            .verify(programs, key, options, &mut solver)
            .map_err(|failure| Box::new(Failure { global: Some(name), ..*failure }))
            .map(Arc::new);
        if options.budget.is_late() {
            unfinished.0.borrow_mut().insert(key.clone(), solver);
        } else {
            known().insert(key.clone(), result.clone());
        }
        result
    }

    fn verify(&self, programs: [&Program; 2], key: &Key, options: &Options, solver: &mut Solver) -> Proving<Verified> {
        options.budget.check_time()?;
        let modules = programs.map(Program::main_module);
        let [old, new] = [0, 1].map(|side| programs[side].global(key.symbols[side]));
        let mut assumes = mentions(programs[1], new);
        let sizes = [old, new].map(|own| own.as_function().map(|function| function.instructions().count()));
        let is_identical = sizes[0] == sizes[1]
            && *self.share_a_language.get_or_init(|| identity::share_a_language(modules[0], modules[1]))
            && identity::text(modules[0], old) == identity::text(modules[1], new);
        if is_identical {
            return Ok(Verified { assumes, caveats: Caveats::default() });
        }
        let (Some(before), Some(after)) = (old.as_function(), new.as_function()) else {
            return Obstacle::Definition.into();
        };
        let outline = |side: usize, global: &Global| {
            let function = if side == 0 { before } else { after };
            let data = [&function.prefix, &function.prologue]
                .map(|own| own.as_ref().map(|data| print_constant(modules[side], data)));
            (
                print_type(modules[side], global.value_type),
                function.convention,
                function.is_defined(),
                global.linkage,
                global.address_space,
                data,
            )
        };
        let personalities = [(0, before), (1, after)]
            .map(|(side, own)| own.personality.as_ref().map(|own| print_constant(modules[side], own)));
        if outline(0, old) != outline(1, new)
            || personalities.iter().all(Option::is_some) && personalities[0] != personalities[1]
        {
            return Obstacle::Definition.into();
        }
        let signatures = [Signature::of_function(modules[0], before), Signature::of_function(modules[1], after)];
        // Another definition may take the place of this one, under the same attributes.
        let is_run = after.is_defined() && !new.linkage.is_interposable();
        if !new.is_intrinsic() {
            attributes::compare(&signatures[..1], &signatures[1..], is_run)?;
        }
        if !after.is_defined() {
            return Ok(Verified { assumes, caveats: Caveats::default() });
        }
        attributes::check_metadata(after)?;
        if [Marker::NullPointerIsValid, Marker::Naked].into_iter().any(|marker| after.attributes.has(marker)) {
            return Err(unsupported("`null_pointer_is_valid` or `naked`"));
        }
        let Key { symbols: functions, undef_inputs, poison_inputs, bound, .. } = *key;
        let grounds = attempts::prove(
            &Question { programs, functions, options: options.clone(), undef_inputs, poison_inputs, bound },
            solver,
        )?;
        // What BEFORE knows of a variable has to be true of AFTER's, whichever side mentions it.
        let is_variable =
            |name: &Name| programs[0].named(name).is_some_and(|symbol| programs[0].function(symbol).is_none());
        assumes.extend(
            grounds
                .executed
                .iter()
                .flat_map(|symbol| mentions(programs[0], programs[0].global(*symbol)))
                .filter(is_variable),
        );
        Ok(Verified { assumes, caveats: grounds.caveats })
    }
}

fn size(program: &Program, symbol: SymbolId) -> usize {
    program.function(symbol).map_or(0, |function| function.blocks.len())
}

fn mentions(program: &Program, global: &Global) -> Vec<Name> {
    let mut all = IndexSet::new();
    operands(global).for_each(|operand| for_each_global(operand, &mut |id| _ = all.insert(id)));
    all.into_iter().map(|id| program.main_module().global(id).name.clone()).collect()
}

/// What a global that only AFTER has leads to. It may be an intrinsic, a personality or a table of what both have.
fn added(programs: [&Program; 2], symbol: SymbolId, root: &Key) -> Proving<Vec<Key>> {
    let global = programs[1].global(symbol);
    let differs = || Box::new(Failure { global: Some(global.name.clone()), ..*Obstacle::Definition.failure() });
    if global.is_defined() && !global.as_variable().is_some_and(|variable| variable.constant) {
        return Err(differs());
    }
    let key = |name: &Name| Some(root.of_callee([programs[0].named(name)?, programs[1].named(name)?]));
    mentions(programs[1], global).iter().map(|name| key(name).ok_or_else(differs)).collect()
}

/// The simulation goes by the default meaning of poison and undef, and by the layout of the usual targets.
fn check_setting(programs: [&Program; 2], semantics: &Semantics) -> Proving {
    let switches = (semantics.poison, semantics.undef, semantics.icmp_undef, semantics.branch_on_undefined);
    if switches != (PoisonMode::Poison, UndefMode::PerUse, IcmpUndef::Compare, BranchOnUndefined::Ub) {
        return Err(unsupported("a proof by pieces with another meaning of poison or undef"));
    }
    let [old, new] = programs.map(|program| &program.main_module().layout);
    if !old.agrees_with(new) || old.big_endian || (old.pointer(0).width, old.pointer(0).index_width) != (64, 64) {
        return Err(unsupported("a proof by pieces under this data layout"));
    }
    Ok(())
}
