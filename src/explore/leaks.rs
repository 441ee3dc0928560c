//! Heap objects that a program has lost.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::lower::{Program, Register, Site};
use crate::machine::{Ending, Machine};
use crate::memory::{Byte, Lane, Object, ObjectKind, Tag};

/// The objects from one site.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub site: Site,
    pub objects: u64,
    pub bytes: u64,
}

/// The live heap objects that no pointer leads to. One whose address became an integer is not lost.
pub fn leaks(program: &Program, machine: &Machine) -> Vec<Leak> {
    let objects = machine.objects();
    let is_root = |object: &&Object| object.exposed || !matches!(object.kind, ObjectKind::Heap(_));
    let mut pending: Vec<Tag> = objects.live().filter(is_root).map(|object| object.tag).collect();
    for lane in held_lanes(program, machine) {
        lane.provenance.for_each_tag(&mut |tag| pending.push(tag));
    }
    let mut reached = FxHashSet::default();
    while let Some(tag) = pending.pop() {
        let Some(object) = objects.get(tag).filter(|object| reached.insert(object.tag)) else { continue };
        // Every pointer has a byte at one of these offsets.
        for offset in (0..object.contents.len()).step_by((program.pointer_width() as usize / 8).max(1)) {
            match object.contents.get(offset) {
                Byte::Known(_, tag) if tag.is_local() => pending.push(tag),
                Byte::Term(lane) => lane.provenance.for_each_tag(&mut |tag| pending.push(tag)),
                _ => {}
            }
        }
    }
    let mut leaks = BTreeMap::new();
    for &Object { site, size, .. } in objects.live().filter(|object| !reached.contains(&object.tag)) {
        let leak = leaks.entry(site).or_insert(Leak { site, objects: 0, bytes: 0 });
        (leak.objects, leak.bytes) = (leak.objects + 1, leak.bytes + size);
    }
    leaks.into_values().collect()
}

/// The result, and the registers of the calls that `exit` left unfinished.
fn held_lanes(program: &Program, machine: &Machine) -> Vec<Lane> {
    if let Some(Ending::Return(value)) = machine.ending() {
        return value.to_vec();
    }
    let registers = |(depth, site): (usize, Site)| {
        let count = program.code(site.symbol).map_or(0, |code| code.slots.len() as u32);
        machine.register(depth, Register { first: 0, count })
    };
    machine.stack().into_iter().take(machine.depth()).enumerate().flat_map(registers).collect()
}
