//! The first change between two functions, with all that they can get to, that no execution can judge.

use rustc_hash::FxHashSet;

use super::closure::Closure;
use super::facts::Facts;
use super::sites::Sites;
use super::{exposure, in_place, interface, obligations, roots};
use crate::host;
use crate::ir::{Global, GlobalId};
use crate::support::{self, Change, Marks, Safe};
use crate::syntax::print_name;

/// It names the change and its place.
pub fn first_change(facts: &[Facts; 2], closures: &[Closure; 2]) -> Option<String> {
    let [before, after] = facts;
    let roots = closures.each_ref().map(|closure| closure.globals[0]);
    let others = closures[1].globals.iter().skip(1).filter(|id| !after.is_unchanged(**id, before));
    let counterpart = |id: GlobalId| before.module.global_named(&after.module.global(id).name);
    let changed: Vec<_> =
        [(Some(roots[0]), roots[1])].into_iter().chain(others.map(|&id| (counterpart(id), id))).collect();
    let of_globals = changed.iter().find_map(|&(old, new)| of_global(facts, &closures[0], old, new));
    let of_addresses = || {
        exposure::may_lose_exposure(closures)
            .then(|| "AFTER lets out an address from `ptrtoaddr`, and BEFORE has `ptrtoint`, which exposes".into())
    };
    of_globals.or_else(|| of_sites(facts, closures, &changed)).or_else(of_addresses)
}

fn of_global(facts: &[Facts; 2], closure: &Closure, old: Option<GlobalId>, new: GlobalId) -> Option<String> {
    let [before, after] = facts;
    let global = after.module.global(new);
    if global.is_intrinsic() {
        return None;
    }
    let of_properties = old.and_then(|old| interface::change_of_global([&before.module, &after.module], [old, new]));
    of_properties.or_else(|| {
        let function = global.as_function()?;
        let earlier = old.and_then(|old| before.module.function(old));
        let marks = support::marks_of_function(&after.module, function);
        let known = match earlier {
            Some(earlier) => support::marks_of_function(&before.module, earlier),
            None if function.is_defined() => marks_of_any_function(closure),
            // Each call of it is one that BEFORE does not make.
            None => return None,
        };
        // All who call it are in sight, and are held to its convention.
        let is_private = after.callers(new).is_some();
        let is_fine = |change: &Change| {
            let mark = change.mark();

            function.is_defined() && mark.is_analysed || is_private && mark.is_abi || is_inferred(global, change)
        };
        let unjudged =
            known.changes_to(&marks).find(|change| !is_fine(change)).map(|change| change.describe(name(global)));
        unjudged
            .or_else(|| obligations::first_unmet(after, new, earlier).map(|what| format!("{what} {}", name(global))))
            .or_else(|| in_place::first_change([&before.module, &after.module], [earlier?, function]))
    })
}

/// A new function is a copy of another or a part of one, and may say what those do.
fn marks_of_any_function(closure: &Closure) -> Marks {
    let mut marks = Marks::default();
    for function in closure.functions().filter(|function| function.is_defined()) {
        support::marks_of_function(closure.module, function).stated().for_each(|mark| marks.imply(mark.clone()));
    }
    marks
}

/// The optimizer gives a library function the promises that go with its name.
fn is_inferred(callee: &Global, change: &Change) -> bool {
    matches!(change, Change::Added(mark) if mark.safe == Safe::Dropping)
        && !callee.is_defined()
        && host::is_library_name(&callee.name)
}

fn of_sites(facts: &[Facts; 2], closures: &[Closure; 2], changed: &[(Option<GlobalId>, GlobalId)]) -> Option<String> {
    let [before, after] = facts;
    let (mut old, mut new) = (Sites::default(), Sites::default());
    changed.iter().for_each(|(_, id)| new.absorb(after.sites(*id)));
    // What AFTER has in a changed function comes from a changed one, or from one that was inlined.
    let sources = inlinable(before, changed.iter().filter_map(|(old, _)| *old), &closures[0]);
    sources.iter().for_each(|id| old.absorb(before.sites(*id)));

    let of_calls = new.calls.iter().find_map(|(name, calls)| {
        let earlier = old.calls.get(name)?;
        let callee = after.module.global_named(name).map(|id| after.module.global(id));
        let own =
            callee.and_then(Global::as_function).map(|function| support::marks_of_function(&after.module, function));
        let is_rewritten = callee.is_some_and(|callee| callee.linkage.is_local());
        let added = earlier.some.changes_to(&calls.some).filter(|change| matches!(change, Change::Added(_)));
        let dropped = earlier.every.changes_to(&calls.every).filter(|change| matches!(change, Change::Dropped(_)));
        let change = dropped.chain(added).find(|change| {
            let is_callees = own.as_ref().is_some_and(|own| own.holds(change.mark()));
            let follows_callee = callee.is_some_and(Global::is_defined)
                && (change.mark().is_analysed && matches!(change, Change::Dropped(_))
                    || is_rewritten && change.mark().is_abi);
            !(is_callees || follows_callee || callee.is_some_and(|callee| is_inferred(callee, change)))
        })?;
        Some(change.describe(match callee {
            Some(callee) => format!("a call of {}", self::name(callee)),
            None if name.is_empty() => "an indirect call".into(),
            None => name.to_string(),
        }))
    });
    let of_others = || {
        let mut changes = old.others.changes_to(&new.others);
        // A mark goes with its instruction, and executions show whether that may go.
        changes.find(|change| matches!(change, Change::Added(_))).map(|change| change.describe("an instruction"))
    };
    let of_scopes = || {
        let roots: FxHashSet<_> = changed.iter().filter_map(|(old, _)| *old).collect();
        let may_derive =
            sources.iter().any(|id| before.sites(*id).has_noalias && (!roots.contains(id) || roots.len() > 1));
        (new.scoped_calls > 0 && old.scoped_calls == 0 && !may_derive)
            .then(|| "AFTER adds `!alias.scope` or `!noalias` to a call".to_string())
    };
    let of_roots = || {
        let [(Some(old), new)] = *changed else { return None };
        let functions = [before.module.function(old)?, after.module.function(new)?];
        // What is inlined brings its own marks.
        roots::first_moved([&before.module, &after.module], functions).filter(|_| sources.len() == 1)
    };
    of_calls.or_else(of_others).or_else(of_roots).or_else(of_scopes)
}

/// These functions, and the others of the closure if any of these makes a call that can be inlined.
fn inlinable(facts: &Facts, functions: impl Iterator<Item = GlobalId>, closure: &Closure) -> Vec<GlobalId> {
    let functions: Vec<_> = functions.collect();
    let may_have_body =
        |callee: &str| facts.module.global_named(callee).is_none_or(|id| facts.module.global(id).is_defined());
    let calls_any = functions.iter().any(|id| facts.sites(*id).calls.keys().any(|callee| may_have_body(callee)));
    if calls_any { closure.globals.iter().copied().chain(functions).collect() } else { functions }
}

fn name(global: &Global) -> String {
    print_name("@", &global.name)
}
