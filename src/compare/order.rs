//! The ways in which the optimizer may change the sequence of unknown calls, given their attributes.

use crate::machine::{Event, Execution, Liberty, UnknownCall};

/// Why AFTER's calls cannot be held against BEFORE's one by one, if that is so.
pub fn rearrangement(before: &Execution, after: &Execution) -> Option<&'static str> {
    let (old, new) = (calls(before), calls(after));
    let count = |calls: &[&UnknownCall], name: &str| calls.iter().filter(|call| *call.name == *name).count();
    if before.record.pure_calls.iter().any(|name| count(&new, name) > count(&old, name)) {
        return Some("a call that writes nothing has lost its attributes");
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
    is_moved.then_some("a call whose memory effects are limited may be moved or removed")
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
    let bits = |call: &UnknownCall| call.arguments.iter().flatten().map(|lane| lane.bits.clone()).collect::<Vec<_>>();
    first.name == second.name && bits(first) == bits(second)
}
