//! Values, written as LLVM writes constants wherever there is such a constant.

use super::place;
use crate::domain::{BitVec, Bits, FloatFormat, Rounding, Term};
use crate::explore::Pointee;
use crate::ir::{Module, Type, TypeId};
use crate::lower::{LaneKind, LaneType, Program, SymbolId};
use crate::memory::{Lane, Objects};
use crate::syntax::{print_float, print_type};

/// A scalar that can be every value. It goes before its type, as in `any i32`.
pub const ANY: &str = "any";

/// A value of a type of `symbol`'s module, with that type: `i8 -1`, `<2 x i1> <i1 true, i1 poison>`.
///
/// Without `objects`, a pointer is shown by its address.
pub fn constant(program: &Program, symbol: SymbolId, ty: TypeId, lanes: &[Lane], objects: Option<&Objects>) -> String {
    let types = program.shape(symbol, ty).unwrap_or_default().lanes;
    let texts = types.iter().zip(lanes).map(|(&ty, own)| lane(program, ty, own, objects));
    compose(program.module(symbol), ty, program.target.vscale, texts)
}

/// A value with its type, given the text of each of its scalars without one.
pub fn compose(module: &Module, ty: TypeId, vscale: u32, scalars: impl IntoIterator<Item = String>) -> String {
    let mut composer = Composer { module, vscale, scalars: scalars.into_iter() };
    let text = composer.untyped(ty);
    composer.typed(ty, &text)
}

/// One scalar, without its type.
pub fn lane(program: &Program, ty: LaneType, lane: &Lane, objects: Option<&Objects>) -> String {
    if lane.poison.is_true() {
        return "poison".into();
    }
    let target = objects.zip(lane.provenance.as_tag()).map(|(objects, tag)| Pointee::of(objects, tag));
    let text = match target.filter(|(pointee, _)| ty.is_pointer() && *pointee != Pointee::Nothing) {
        Some((pointee, base)) => {
            let offset = term(LaneType::int(ty.width), &lane.bits.sub(&base.trunc(ty.width)));
            pointer(program, pointee, ty.width, &offset)
        }
        None => term(ty, &lane.bits),
    };
    if lane.poison.is_false() { text } else { format!("{text} or poison") }
}

fn term(ty: LaneType, term: &Term) -> String {
    if let Some(value) = term.as_constant() {
        return bits(ty, value);
    }
    match term.undef_mask() {
        Some((_, undef)) if undef == BitVec::ones(ty.width) => "undef".into(),
        Some((ones, undef)) => pattern(&undef.not(), &ones),
        None if term.has_loose() => "partly undef".into(),
        None => "an open choice".into(),
    }
}

/// Without the type.
pub fn bits(ty: LaneType, value: &BitVec) -> String {
    match ty.kind {
        LaneKind::Int if ty.width == 1 => value.is_true().to_string(),
        LaneKind::Int | LaneKind::Byte => value.to_bigint().to_string(),
        LaneKind::Float(format) => print_float(format, value.to_u128().unwrap_or_default()),
        LaneKind::Pointer(_) if !value.is_true() => "null".into(),
        LaneKind::Pointer(space) => {
            let space = if space == 0 { String::new() } else { format!(" addrspace({space})") };
            format!("inttoptr (i{} {} to ptr{space})", ty.width, value.to_bigint())
        }
    }
}

/// What a float is, where LLVM's spelling hides that: `0.1`, `-inf`, `signaling NaN, payload 1`.
pub fn float_meaning(format: FloatFormat, value: &BitVec) -> Option<String> {
    if format.width() > 64 || !print_float(format, value.to_u128()?).starts_with("0x") {
        return None;
    }
    if value.is_nan(format).is_true() {
        let quiet_bit = format.fraction_width() - 1;
        let (sign, payload) = (if value.is_negative() { "-" } else { "" }, value.trunc(quiet_bit).low_u64());
        let kind = if value.bit(quiet_bit) { "" } else { "signaling " };
        return Some(if payload == 0 { format!("{sign}NaN") } else { format!("{kind}{sign}NaN, payload {payload}") });
    }
    let number = f64::from_bits(value.float_convert(format, FloatFormat::Double, Rounding::default()).low_u64());
    Some(if format == FloatFormat::Double { format!("{number:?}") } else { format!("{:?}", number as f32) })
}

/// Such as `0b????_??00`.
pub fn pattern(known: &BitVec, ones: &BitVec) -> String {
    let mut text = String::from("0b");
    for bit in (0..known.width()).rev() {
        text.push(if known.bit(bit) { char::from(b'0' + u8::from(ones.bit(bit))) } else { '?' });
        text.extend((bit % 4 == 0 && bit > 0).then_some('_'));
    }
    text
}

/// A pointer that lies `offset` bytes into an object, without its type.
pub fn pointer(program: &Program, pointee: Pointee, width: u32, offset: &str) -> String {
    let object = object(program, pointee);
    match pointee {
        Pointee::Nothing => format!("inttoptr (i{width} {offset} to ptr)"),
        Pointee::Global(_) if offset == "0" => object,
        Pointee::Global(_) => format!("getelementptr (i8, ptr {object}, i{width} {offset})"),
        _ if offset == "0" || pointee == Pointee::Forgotten => format!("to {object}"),
        _ => format!("to {object}, at offset {offset}"),
    }
}

pub fn object(program: &Program, pointee: Pointee) -> String {
    match pointee {
        Pointee::Nothing => "no object".into(),
        Pointee::Global(symbol) => crate::syntax::print_name("@", &program.global(symbol).name),
        Pointee::Local { site, on_heap, alive } => {
            let kind = [["dead stack", "stack"], ["freed heap", "heap"]][usize::from(on_heap)][usize::from(alive)];
            let name = place::result_name(program, site).map(|name| format!("{name} ")).unwrap_or_default();
            format!("the {kind} object {name}of {}", place::name(program, site.symbol))
        }
        Pointee::Static => "an object of the C library".into(),
        Pointee::Forgotten => "an object that died long ago".into(),
        Pointee::Outside(id) => format!("object {id}"),
    }
}

struct Composer<'a, I> {
    module: &'a Module,
    vscale: u32,
    scalars: I,
}

impl<I: Iterator<Item = String>> Composer<'_, I> {
    fn typed(&self, ty: TypeId, text: &str) -> String {
        let name = print_type(self.module, ty);
        match text {
            "" => name,
            ANY => format!("{ANY} {name}"),
            _ => format!("{name} {text}"),
        }
    }

    fn untyped(&mut self, ty: TypeId) -> String {
        match &self.module.types[ty] {
            Type::Void => String::new(),
            Type::Token => "none".into(),
            _ if self.module.alloc_size(ty, self.vscale) == Some(0) => "zeroinitializer".into(),
            Type::Struct { fields, packed: true, .. } => self.members(fields, ["<{ ", " }>"]),
            Type::Struct { fields, .. } => self.members(fields, ["{ ", " }"]),
            &Type::Array { element, length } => self.members(&vec![element; length as usize], ["[", "]"]),
            &Type::Vector { element, length, scalable } => {
                let length = length as usize * if scalable { self.vscale as usize } else { 1 };
                self.members(&vec![element; length], ["<", ">"])
            }
            &Type::Byte(width) if width > 8 => {
                format!("bytes({})", self.scalars.by_ref().take(width as usize / 8).collect::<Vec<_>>().join(", "))
            }
            _ => self.scalars.next().unwrap_or_default(),
        }
    }

    fn members(&mut self, types: &[TypeId], [open, close]: [&str; 2]) -> String {
        let texts: Vec<_> = types.iter().map(|&ty| self.untyped(ty)).collect();
        if texts.iter().all(|text| is_zero(text)) {
            return "zeroinitializer".into();
        }
        let is_uniform = texts.iter().all(|text| *text == texts[0]);
        let is_number = texts[0] == "true" || texts[0].starts_with("0x") || texts[0].parse::<f64>().is_ok();
        if is_uniform && ["poison", "undef", ANY].contains(&&*texts[0]) {
            texts[0].clone()
        } else if is_uniform && is_number && open == "<" {
            format!("splat ({})", self.typed(types[0], &texts[0]))
        } else {
            let members: Vec<_> = types.iter().zip(&texts).map(|(&ty, text)| self.typed(ty, text)).collect();
            format!("{open}{}{close}", members.join(", "))
        }
    }
}

fn is_zero(text: &str) -> bool {
    let digits = text.strip_prefix("0x").map(|digits| digits.trim_start_matches(['H', 'R', 'K', 'L', 'M']));
    ["0", "false", "null", "0.000000e+00", "zeroinitializer"].contains(&text)
        || digits.is_some_and(|digits| digits.bytes().all(|digit| digit == b'0'))
}
