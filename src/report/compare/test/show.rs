//! Writes the instructions that print values and memory.
//!
//! Poison and undef cannot be printed. Where BEFORE has neither, printing one is UB, which `mayhap run` reports with
//! its origin. Where BEFORE has undef a value is frozen first, and where it has poison any value will do.

use super::body::Body;
use crate::compare::evidence::{Local, Span};
use crate::domain::Bits;
use crate::ir::TypeId;
use crate::lower::{LaneKind, LaneType, Shape};
use crate::machine::{Execution, View};
use crate::memory::{FIRST_ESCAPED, Lane, Value};
use crate::report::compare::names::type_name;
use crate::syntax::print_type;

/// One scalar as this side's execution had it, and as each of BEFORE's did.
struct Known<'k> {
    ty: LaneType,
    own: &'k Lane,
    allowed: Vec<&'k Lane>,
}

impl Body<'_> {
    /// A line is printed once it is finished.
    pub fn say(&mut self, text: &str) {
        self.pending.0 += &text.replace('%', "%%");
        if text.ends_with('\n') {
            let (format, arguments) = std::mem::take(&mut self.pending);
            let (format, printf) = (self.common.text(&format), self.common.library("i32", "printf", "ptr, ..."));
            self.assign(format!("{printf}(ptr {format}{arguments})"));
        }
    }

    fn say_number(&mut self, format: &str, number: &str) {
        self.pending.0 += format;
        self.pending.1 += &format!(", i64 noundef {number}");
    }

    pub fn show_value(&mut self, name: &str, ty: TypeId, own: &Value, allowed: &[&Value], locals: &[Local]) {
        let program = self.part.program();
        let types = Shape::of(program.main_module(), ty, program.target.vscale).unwrap_or_default().lanes;
        let fits = |value: &Value| types.iter().map(|ty| ty.width).eq(value.iter().map(Lane::width));
        self.say(&print_type(program.main_module(), ty));
        if fits(own) && !own.is_empty() {
            let allowed: Vec<_> = allowed.iter().filter(|value| fits(value)).collect();
            let known = |(index, (&ty, own))| Known {
                ty,
                own,
                allowed: allowed.iter().map(|value: &&&Value| &value[..][index as usize]).collect(),
            };
            self.say(" ");
            self.show_members(name, ty, &mut (0u32..).zip(types.iter().zip(own)).map(known), locals);
        }
    }

    fn show_members(&mut self, name: &str, ty: TypeId, scalars: &mut dyn Iterator<Item = Known>, locals: &[Local]) {
        let Some((is_vector, members)) = self.members(ty) else {
            return scalars.next().into_iter().for_each(|known| self.show_scalar(name, &known, locals));
        };
        let ty = print_type(self.part.program().main_module(), ty);
        self.say(if is_vector { "<" } else { "{" });
        for (index, member) in members.into_iter().enumerate() {
            let part = self.assign(match is_vector {
                true => format!("extractelement {ty} {name}, i32 {index}"),
                false => format!("extractvalue {ty} {name}, {index}"),
            });
            self.say(if index == 0 { "" } else { ", " });
            self.show_members(&part, member, scalars, locals);
        }
        self.say(if is_vector { ">" } else { "}" });
    }

    fn show_scalar(&mut self, name: &str, Known { ty, own, allowed }: &Known, locals: &[Local]) {
        let (names, (own_type, width)) = (self.part.names(locals), (type_name(*ty), ty.width));
        let (object, base) = names.target(&own.provenance);
        let object = object.as_u64().filter(|id| *id != 0 && own.poison.is_false()).map(|id| id as u32);
        let offset = own.bits.sub(&base.trunc(width.min(64)).resize(width, false)).resize(64, true).as_u64();
        let allowed = if allowed.is_empty() { std::slice::from_ref(own) } else { allowed };
        if allowed.iter().any(|lane| !lane.poison.is_false()) {
            return self.say("(poison in BEFORE)");
        }
        let mut bits = match ty.kind {
            LaneKind::Pointer(_) => self.assign(format!("ptrtoint {own_type} {name} to i{width}")),
            LaneKind::Float(_) => self.assign(format!("bitcast {own_type} {name} to i{width}")),
            LaneKind::Int | LaneKind::Byte => name.into(),
        };
        if allowed.iter().any(|lane| lane.has_loose()) {
            let (poison, frozen) =
                (self.assign(format!("and i{width} {bits}, 0")), self.assign(format!("freeze i{width} {bits}")));
            bits = self.assign(format!("or i{width} {poison}, {frozen}"));
        }
        match object.zip(offset).filter(|_| ty.kind == LaneKind::Pointer(0)) {
            Some((object, offset)) => {
                let is_local = object >= FIRST_ESCAPED;
                self.pointers.entry(object).or_insert((name.into(), offset as i64));
                let start = self.pointer(object, 0);
                let start = self.assign(format!("ptrtoint ptr {start} to i{width}"));
                let offset = self.assign(format!("sub i{width} {bits}, {start}"));
                self.say(&format!(
                    "to {} at offset ",
                    if is_local { local_name(object) } else { names.object(object) }
                ));
                self.show_bits(&offset, width, true);
            }
            None => self.show_bits(&bits, width, ty.kind == LaneKind::Int && (2..=64).contains(&width)),
        }
    }

    fn show_bits(&mut self, bits: &str, width: u32, is_decimal: bool) {
        for low in (0..width).step_by(64).collect::<Vec<_>>().into_iter().rev() {
            let part = if low == 0 { bits.into() } else { self.assign(format!("lshr i{width} {bits}, {low}")) };
            let cast = if width > 64 {
                "trunc"
            } else if is_decimal {
                "sext"
            } else {
                "zext"
            };
            let part = if width == 64 { part } else { self.assign(format!("{cast} i{width} {part} to i64")) };
            let hex = if low + 64 >= width { "0x%llx" } else { "%016llx" };
            self.say_number(if is_decimal || width == 1 { "%lld" } else { hex }, &part);
        }
    }

    /// Loads the pointers that lead to local objects which are needed and were not passed.
    pub fn find_locals(&mut self, view: &View) {
        let (evidence, width) = (self.part.evidence, self.part.program().pointer_width());
        let writes = evidence.setting.answers.values().flat_map(|answer| &answer.writes).map(|cell| cell.span);
        let mut needed = evidence.focus.spans.iter().copied().chain(writes).map(|span| span.object);
        if !needed.any(|object| object >= FIRST_ESCAPED && !self.pointers.contains_key(&object)) {
            return;
        }
        let places = view.bytes.stores().filter(|(.., byte)| !byte.provenance().is_none());
        let places = places.filter_map(|(object, offset, _)| Some((object.as_u64()? as u32, offset.as_u64()?)));
        let spans = places.map(|(object, offset)| Span { object, offset, ty: LaneType::pointer(width) });
        let mut world = evidence.setting.world();
        let links: Vec<_> = spans.filter_map(|span| Some((span, world.local_target(view, span)?))).collect();
        while let Some(&(span, (local, offset))) = links.iter().find(|(span, (local, _))| {
            (span.object < FIRST_ESCAPED || self.pointers.contains_key(&span.object))
                && !self.pointers.contains_key(local)
        }) {
            let place = self.pointer(span.object, span.offset as i64);
            let pointer = self.assign(format!("load ptr, ptr {place}, align 1"));
            self.pointers.insert(local, (pointer, offset as i64));
        }
    }

    pub fn show_memory_at_end(&mut self, execution: &Execution) {
        if self.part.evidence.focus.event.is_none() {
            execution.memory.iter().for_each(|view| self.find_locals(view));
            self.show_memory(execution);
        }
    }

    /// The scalars in which the two sides differ.
    pub fn show_memory(&mut self, execution: &Execution) {
        let evidence = self.part.evidence;
        let (focus, mut world) = (&evidence.focus, evidence.setting.world());
        let Some(view) = focus.view(execution) else { return };
        let locals = Local::escaped(&view.escaped);
        let is_gone = |object: u32| view.freed.iter().any(|id| id.as_u64() == Some(object.into()));
        for &span in focus.spans.iter().filter(|span| !is_gone(span.object)) {
            let Some(own) = world.read(view, span) else { continue };
            let views = evidence.before.executions.iter().filter_map(|before| focus.view(before));
            let allowed: Vec<_> = views.filter_map(|view| world.read(view, span)).collect();
            let (ty, pointer) = (type_name(span.ty), self.pointer(span.object, span.offset as i64));
            let value = self.assign(format!("load {ty}, ptr {pointer}, align 1"));
            let object = if span.object >= FIRST_ESCAPED {
                local_name(span.object)
            } else {
                self.part.names(&[]).object(span.object)
            };
            self.say(&format!("    {object} at offset {}: {ty} ", span.offset));
            self.show_scalar(&value, &Known { ty: span.ty, own: &own, allowed: allowed.iter().collect() }, &locals);
            self.say("\n");
        }
    }
}

/// The same on both sides, whatever each calls the object.
fn local_name(object: u32) -> String {
    format!("local object {}", object - FIRST_ESCAPED + 1)
}
