//! The ways in which the optimizer may change the sequence of unknown calls, given their attributes.

use crate::caveat::Caveat;
use crate::ir::Name;
use crate::machine::{Ending, Event, Execution, Liberty, UnknownCall, VolatileForm};
use crate::memory::Value;
use crate::rules::Ub;

/// Why AFTER's calls cannot be held against BEFORE's one by one, if that is so.
pub fn rearrangement(before: &Execution, after: &Execution) -> Option<Caveat> {
    let (old, new) = (calls(before), calls(after));
    if makes_event_of_pure_call(before, &old, &new) {
        return Some(Caveat::LostPurity);
    }
    let free: Vec<&&UnknownCall> = old.iter().filter(|call| call.liberty > Liberty::Fixed).collect();
    if free.is_empty() {
        return None;
    }
    let is_moved = if outline(before).eq(outline(after)) {
        let is_elsewhere = |call: &UnknownCall| old.iter().any(|own| is_repeat(own, call));
        let mut changed =
            old.iter().zip(&new).filter(|(old, new)| old.liberty > Liberty::Fixed && !is_repeat(old, new));
        changed.any(|(_, new)| is_elsewhere(new))
    } else {
        let is_kept = |call: &&UnknownCall| match call.liberty {
            Liberty::Fixed => count(&new, &call.name) == count(&old, &call.name),
            Liberty::Movable => count(&new, &call.name) > 0,
            Liberty::Removable => true,
        };
        old.iter().all(is_kept) && new.iter().all(|call| count(&old, &call.name) >= count(&new, &call.name))
    };
    is_moved.then_some(if are_only_removed(&old, &new) { Caveat::RemovedCall } else { Caveat::MovedCall })
}

fn count(calls: &[&UnknownCall], name: &str) -> usize {
    calls.iter().filter(|call| *call.name == *name).count()
}

fn makes_event_of_pure_call(before: &Execution, old: &[&UnknownCall], new: &[&UnknownCall]) -> bool {
    before.record.pure_calls.iter().any(|(name, _)| count(new, name) > count(old, name))
}

fn are_only_removed(old: &[&UnknownCall], new: &[&UnknownCall]) -> bool {
    let mut left = new.iter().peekable();
    old.len() > new.len()
        && old
            .iter()
            .all(|call| left.next_if(|own| own.name == call.name).is_some() || call.liberty == Liberty::Removable)
        && left.next().is_none()
}

/// Whether the events part ways where the optimizer may have replaced a library function that is not modelled.
pub fn has_replaced_call(before: &Execution, after: &Execution) -> bool {
    let same = outline(before).zip(outline(after)).take_while(|(old, new)| old == new).count();
    let is_known = |own: &Execution| matches!(own.record.events.get(same), Some(Event::Call(call)) if call.is_known);
    let (old, new) = (&before.record.known_callees, &after.record.known_callees);
    is_known(before) || is_known(after) || new.iter().any(|name| !old.contains(name))
}

/// Whether a volatile block operation has been split or turned into plain accesses.
pub fn has_split_block(before: &Execution, after: &Execution) -> bool {
    let accesses = |own: &Execution| -> Vec<(u64, VolatileForm)> {
        let of =
            |event: &Event| if let Event::Volatile { size, form, .. } = event { Some((*size, *form)) } else { None };
        own.record.events.iter().filter_map(of).collect()
    };
    let (old, new) = (accesses(before), accesses(after));
    let bytes = |all: &[(u64, VolatileForm)]| all.iter().map(|(size, _)| size).sum::<u64>();
    old != new
        && 2 * bytes(&new) >= bytes(&old)
        && old.iter().any(|(_, form)| matches!(form, VolatileForm::Block { .. }))
}

/// Unknown code answers by position. Once a call has moved, it gets another's answer, which can end either side.
pub fn misplaced_answer(before: &Execution, after: &Execution) -> Option<Caveat> {
    let (old, new) = (calls(before), calls(after));
    let made = new.iter().map(|call| (&*call.name, &call.arguments[..], call.liberty));
    let attempted = after.record.attempted.iter().map(|(name, arguments, liberty)| (&**name, &arguments[..], *liberty));
    let (position, (_, (name, arguments, liberty))) =
        old.iter().zip(made.chain(attempted)).enumerate().find(|(_, (old, new))| !is_call(old, new.0, new.1))?;
    let is_free = |call: &&UnknownCall| call.liberty > Liberty::Fixed;
    let later = old[position..].iter().position(|own| is_call(own, name, arguments));
    let is_cut_short = matches!(before.ending, Ending::Unwind(_) | Ending::Diverge);
    let is_moved = match later {
        Some(distance) => {
            (is_cut_short || matches!(after.ending, Ending::Ub(_)))
                && old[position..=position + distance].iter().any(is_free)
        }
        // BEFORE did not get as far as the call that AFTER makes first.
        None => is_cut_short && (is_free(&old[position]) || liberty > Liberty::Fixed),
    };
    is_moved.then_some(Caveat::MovedCall)
}

/// A callee that writes nothing is made up from the attributes of each call. Where BEFORE has promised more at one, it
/// may be no callee that BEFORE allows.
pub fn lost_terms(before: &Execution, after: &Execution) -> Option<Caveat> {
    let (old, new) = (&before.record.pure_calls, &after.record.pure_calls);
    let allows_more =
        |(name, leave): &(Name, u64)| old.iter().any(|(own, promised)| own == name && leave & !promised != 0);
    let is_new_event = |name: &Name| old.iter().any(|(own, _)| own == name) && count(&calls(before), name) == 0;
    if matches!(after.ending, Ending::Ub(Ub::UnknownCallee))
        && after.record.attempted.as_ref().is_some_and(|(name, ..)| is_new_event(name))
        || matches!(after.ending, Ending::Ub(_)) && makes_event_of_pure_call(before, &calls(before), &calls(after))
    {
        return Some(Caveat::LostPurity);
    }
    old.iter().chain(new).any(allows_more).then_some(Caveat::PureUnderOtherTerms)
}

fn calls(execution: &Execution) -> Vec<&UnknownCall> {
    execution
        .record
        .events
        .iter()
        .filter_map(|own| if let Event::Call(call) = own { Some(&**call) } else { None })
        .collect()
}

fn outline(execution: &Execution) -> impl Iterator<Item = Option<&str>> {
    execution.record.events.iter().map(|own| if let Event::Call(call) = own { Some(&*call.name) } else { None })
}

fn is_repeat(first: &UnknownCall, second: &UnknownCall) -> bool {
    is_call(first, &second.name, &second.arguments)
}

fn is_call(call: &UnknownCall, name: &str, arguments: &[Value]) -> bool {
    let [own, others] = [&call.arguments[..], arguments].map(|all| all.iter().flatten().map(|lane| &lane.bits));
    *call.name == *name && own.eq(others)
}
