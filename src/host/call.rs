//! One call of a host function: its arguments, the memory behind them, and its result.

use std::fmt::Display;

use smallvec::smallvec;

use super::guest::{Flow, Guest};
use super::{Misuse, State, target};
use crate::domain::{Bits, FloatFormat, Term};
use crate::lower::{LaneKind, LaneType, Shape};
use crate::memory::{Allocator, Lane, ObjectKind, Value};
use crate::rules::{Choice, Ub};
use crate::stop::{Cut, Step, Stop};

/// What `malloc` and `new` guarantee.
pub const HEAP_ALIGN: u64 = 16;
pub const MALLOC: ObjectKind = ObjectKind::Heap(Allocator::Malloc);

pub struct Call<'a> {
    pub guest: &'a mut dyn Guest,
    pub arguments: &'a [Lane],
    pub result: &'a Shape,
}

/// `pointer`, moved by `offset` bytes. Wrapping moves it back.
pub fn at(pointer: &Lane, offset: u64) -> Lane {
    Lane { bits: pointer.bits.add(&pointer.bits.like(offset.into())), ..pointer.clone() }
}

/// The limit of a walk that has none.
pub fn unlimited() -> Term {
    Term::ones(64)
}

impl<'a> Call<'a> {
    pub fn answer<R: Reply>(mut self, body: impl FnOnce(&mut Self) -> Step<R>) -> Step<Flow> {
        let reply = body(&mut self)?;
        Ok(reply.into_flow(self.result_width()))
    }

    /// It is UB to break what the C or C++ standard asks of a caller. Where there is an `argument` to blame,
    /// `fault` goes on from "argument 2".
    #[cold]
    pub fn misuse(&mut self, argument: Option<usize>, fault: impl Display) -> Stop {
        self.state().misuse = Some(Box::new(Misuse { argument, fault: fault.to_string() }));
        Ub::LibraryMisuse.into()
    }

    pub fn require(&mut self, holds: bool, argument: usize, fault: impl Display) -> Step {
        if holds { Ok(()) } else { Err(self.misuse(Some(argument), fault)) }
    }

    /// C forbids copying between two ranges, each a start and a size, that overlap. The optimizer knows that
    /// only of the bytes which it copies as a block.
    pub fn require_apart(&self, (target, written): (&Lane, u64), (source, read): (&Lane, u64)) -> Step {
        let object = |pointer: &Lane| pointer.provenance.as_tag().map(|tag| tag.with_loan(0));
        let starts_within =
            |start: &Lane, other: &Lane, size| start.bits.sub(&other.bits).as_u64().is_some_and(|gap| gap < size);
        let overlaps = !self.guest.has_world()
            && written.min(read) > 0
            && object(target) == object(source)
            && (starts_within(target, source, read) || starts_within(source, target, written));
        if overlaps { Err(Ub::OverlappingCopy.into()) } else { Ok(()) }
    }

    /// Zero for `void`.
    pub fn result_width(&self) -> u32 {
        self.result.lanes.first().map_or(0, |lane| lane.width)
    }

    pub fn state(&mut self) -> &mut State {
        self.guest.state()
    }

    pub fn lane(&self, index: usize) -> &'a Lane {
        &self.arguments[index]
    }

    /// A variable argument, which the caller may have left out.
    pub fn variable(&mut self, index: usize) -> Step<&'a Lane> {
        self.arguments.get(index).ok_or_else(|| self.misuse(Some(index), "is needed, and the call has none"))
    }

    pub fn unsigned(&mut self, index: usize) -> Step<u64> {
        Ok(self.variable(index).and_then(|lane| self.guest.number(lane))?.low_u64())
    }

    pub fn signed(&mut self, index: usize) -> Step<i64> {
        Ok(self.variable(index).and_then(|lane| self.guest.number(lane))?.resize(64, true).low_u64() as i64)
    }

    /// An `int` that stands for an `unsigned char`.
    pub fn byte(&mut self, index: usize) -> Step<u8> {
        Ok(self.unsigned(index)? as u8)
    }

    /// Like [`Call::byte`], but it may be symbolic.
    pub fn byte_term(&mut self, index: usize) -> Step<Term> {
        Ok(self.guest.defined(self.lane(index))?.trunc(8))
    }

    /// The argument that only some of a function's prototypes have.
    pub fn optional(&mut self, index: usize) -> Step<Option<u64>> {
        (index < self.arguments.len()).then(|| self.unsigned(index)).transpose()
    }

    /// The count at `index`, which may be symbolic, or else the largest.
    pub fn limit(&mut self, index: usize) -> Step<Term> {
        self.arguments.get(index).map_or(Ok(unlimited()), |count| Ok(self.guest.defined(count)?.resize(64, false)))
    }

    pub fn non_null(&mut self, index: usize) -> Step<Option<&'a Lane>> {
        let pointer = self.lane(index);
        Ok((!self.guest.is_null(pointer)?).then_some(pointer))
    }

    /// Without its terminator.
    pub fn string(&mut self, index: usize) -> Step<Vec<u8>> {
        self.guest.read_until(self.lane(index), 0, u64::MAX)
    }

    pub fn write_string(&mut self, target: &Lane, text: &[u8]) -> Step {
        self.guest.write(target, &[text, &[0]].concat())
    }

    /// Writes as much of `text` as leaves room for its terminator.
    pub fn write_truncated(&mut self, target: &Lane, text: &[u8], room: u64) -> Step {
        let Some(room) = room.checked_sub(1) else { return Ok(()) };
        self.write_string(target, &text[..room.min(text.len() as u64) as usize])
    }

    pub fn new_string(&mut self, kind: ObjectKind, text: &[u8]) -> Step<Lane> {
        let string = self.guest.allocate(kind, text.len() as u64 + 1, HEAP_ALIGN, false)?;
        self.write_string(&string, text)?;
        Ok(string)
    }

    /// A string of the library's own, which is the same object each time.
    pub fn own_string(&mut self, text: &[u8]) -> Step<Lane> {
        if let Some(known) = self.state().strings.get(text) {
            return Ok(known.clone());
        }
        let string = self.new_string(ObjectKind::Static, text)?;
        self.state().strings.insert(text.to_vec(), string.clone());
        Ok(string)
    }

    /// The library's static buffer of this name, which starts as zeros.
    pub fn own_buffer(&mut self, name: &'static str, size: u64) -> Step<Lane> {
        if let Some(known) = self.state().buffers.get(name) {
            return Ok(known.clone());
        }
        let buffer = self.guest.allocate(ObjectKind::Static, size, HEAP_ALIGN, true)?;
        self.state().buffers.insert(name, buffer.clone());
        Ok(buffer)
    }

    /// That of a `wchar_t`, in bytes.
    pub fn wide_size(&self) -> u64 {
        target::declared_wide_size(self.guest.program()).unwrap_or(4)
    }

    pub fn load_wide(&mut self, pointer: &Lane) -> Step<u32> {
        let lane = self.guest.load(pointer, LaneType::int(self.wide_size() as u32 * 8))?;
        Ok(self.guest.number(&lane)?.low_u64() as u32)
    }

    /// Without its terminator.
    pub fn wide_string(&mut self, string: &Lane) -> Step<Vec<u32>> {
        let (mut codes, size) = (Vec::new(), self.wide_size());
        while let code @ 1.. = self.load_wide(&at(string, codes.len() as u64 * size))? {
            codes.push(code);
        }
        Ok(codes)
    }

    /// As they lie in memory.
    pub fn wide_bytes(&self, codes: &[u32]) -> Vec<u8> {
        let (size, big_endian) = (self.wide_size(), self.guest.program().big_endian());
        let shifts = (0..size).map(|byte| 8 * if big_endian { size - 1 - byte } else { byte });
        codes.iter().flat_map(|&code| shifts.clone().map(move |shift| (u64::from(code) >> shift) as u8)).collect()
    }

    pub fn write_wide(&mut self, target: &Lane, codes: &[u32]) -> Step {
        self.guest.write(target, &self.wide_bytes(codes))
    }

    /// A `_chk` function aborts if it needs more than the object size at `index`.
    pub fn fortify(&mut self, index: usize, needed: u64) -> Step {
        if self.optional(index)?.is_some_and(|size| needed > size) { Err(Stop::Trap) } else { Ok(()) }
    }

    pub fn pointer_width(&self) -> u32 {
        self.guest.program().pointer_width()
    }

    pub fn int_width(&self) -> u32 {
        target::int_width(self.guest.program())
    }

    pub fn long_double(&self) -> FloatFormat {
        let program = self.guest.program();
        if program.main_module().triple.is_none() || target::targets(program, &["x86", "i386", "i586", "i686"]) {
            FloatFormat::X86Fp80
        } else if target::targets(program, &["powerpc", "ppc"]) {
            FloatFormat::PpcFp128
        } else if target::targets(program, &["arm", "thumb"]) {
            FloatFormat::Double
        } else {
            FloatFormat::Fp128
        }
    }

    /// The format of the result, or else of the first argument.
    pub fn float_format(&self) -> FloatFormat {
        if let Some(LaneKind::Float(format)) = self.result.lanes.first().map(|lane| lane.kind) {
            return format;
        }
        self.format_of_width(self.lane(0).width())
    }

    pub fn format_of_width(&self, width: u32) -> FloatFormat {
        match width {
            32 => FloatFormat::Float,
            64 => FloatFormat::Double,
            80 => FloatFormat::X86Fp80,
            _ if self.long_double() == FloatFormat::PpcFp128 => FloatFormat::PpcFp128,
            _ => FloatFormat::Fp128,
        }
    }

    pub fn null(&self) -> Lane {
        Lane::constant(self.pointer_width(), 0)
    }

    /// The field at `index` of a struct of pointers and sizes.
    pub fn field(&self, object: &Lane, index: i64) -> Lane {
        at(object, (index * i64::from(self.pointer_width() / 8)) as u64)
    }

    pub fn load_pointer(&mut self, object: &Lane, field: i64) -> Step<Lane> {
        self.guest.load(&self.field(object, field), LaneType::pointer(self.pointer_width()))
    }

    pub fn store_pointer(&mut self, object: &Lane, field: i64, value: &Lane) -> Step {
        self.guest.store(&self.field(object, field), LaneType::pointer(self.pointer_width()), value)
    }

    /// Sign-extended.
    pub fn load_size(&mut self, object: &Lane, field: i64) -> Step<i64> {
        self.load_int(&self.field(object, field), self.pointer_width())
    }

    pub fn store_size(&mut self, object: &Lane, field: i64, value: u64) -> Step {
        self.store_int(&self.field(object, field), self.pointer_width(), value)
    }

    /// Sign-extended.
    pub fn load_int(&mut self, pointer: &Lane, width: u32) -> Step<i64> {
        let lane = self.guest.load(pointer, LaneType::int(width))?;
        Ok(self.guest.number(&lane)?.sext(64).low_u64() as i64)
    }

    pub fn store_int(&mut self, pointer: &Lane, width: u32, value: u64) -> Step {
        self.guest.store(pointer, LaneType::int(width), &Lane::constant(width, value))
    }

    pub fn zero(&mut self, target: &Lane, size: u64) -> Step {
        self.guest.fill(target, &Lane::constant(8, 0), size)
    }

    /// The address of a global of the embedded IR.
    pub fn global(&mut self, name: &str) -> Step<Lane> {
        let symbol = self.guest.program().named(name).ok_or_else(|| Cut::Missing(name.into()))?;
        self.guest.symbol_address(symbol)
    }

    /// A result of which C fixes only the sign: glibc's in a program, and any in a comparison.
    pub fn with_sign_of(&mut self, glibc: &Term) -> Step<Term> {
        self.any_result(glibc, |chosen| chosen.sign_bit().equals(&glibc.sign_bit()))
    }

    /// A result of which C fixes only whether it is zero.
    pub fn truth_of(&mut self, glibc: &Term) -> Step<Term> {
        self.any_result(glibc, |_| Term::truth(true))
    }

    fn any_result(&mut self, glibc: &Term, allows: impl FnOnce(&Term) -> Term) -> Step<Term> {
        if glibc.is_zero().is_true() || !self.guest.has_world() {
            return Ok(glibc.clone());
        }
        let chosen = self.guest.choose(&[Lane::defined(glibc.clone())], Choice::Unspecified, glibc.width())?;
        Ok(glibc.is_zero().or(&chosen.is_zero()).not().and(&allows(&chosen)).select(&chosen, glibc))
    }

    /// How far `end` is past `start`.
    pub fn distance(&mut self, start: &Lane, end: &Lane) -> Step<u64> {
        let distance = self.guest.defined(end)?.sub(&self.guest.defined(start)?);
        Ok(self.guest.number(&Lane::defined(distance))?.low_u64())
    }
}

/// Whether two pointers are equal, without observing their addresses.
pub fn is_same(left: &Lane, right: &Lane) -> bool {
    left.bits.sub(&right.bits).as_u64() == Some(0)
}

/// What the body of a host function may give.
pub trait Reply {
    /// `width` is that of the result, or zero if the prototype has none.
    fn into_flow(self, width: u32) -> Flow;
}

impl Reply for Flow {
    fn into_flow(self, _: u32) -> Flow {
        self
    }
}

/// Success, which is zero where there is a result.
impl Reply for () {
    fn into_flow(self, width: u32) -> Flow {
        0.into_flow(width)
    }
}

impl Reply for Lane {
    fn into_flow(self, width: u32) -> Flow {
        Flow::Return(if width == 0 { Value::new() } else { smallvec![self] })
    }
}

impl Reply for Term {
    fn into_flow(self, width: u32) -> Flow {
        Lane::defined(self).into_flow(width)
    }
}

/// The scalars of an aggregate.
impl Reply for [Lane; 2] {
    fn into_flow(self, _: u32) -> Flow {
        Flow::Return(self.into_iter().collect())
    }
}

/// A pointer that may be null.
impl Reply for Option<Lane> {
    fn into_flow(self, width: u32) -> Flow {
        self.map_or_else(|| 0.into_flow(width), |pointer| pointer.into_flow(width))
    }
}

macro_rules! reply_with_bits {
    ($($number:ty),*) => {$(
        impl Reply for $number {
            fn into_flow(self, width: u32) -> Flow {
                Lane::defined(Term::constant(width.max(1), self as u128)).into_flow(width)
            }
        }
    )*};
}
reply_with_bits!(bool, i32, i64, u64, usize, u128);
