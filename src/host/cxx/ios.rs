//! The state of a C++ stream, in the layout that libstdc++'s inline functions expect on 64-bit targets.

use super::buffer::Buffer;
use crate::host::call::{Call, at};
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    pub struct Format: u32 {
        const BOOL_ALPHA = 1;
        const DECIMAL = 1 << 1;
        const FIXED = 1 << 2;
        const HEXADECIMAL = 1 << 3;
        const INTERNAL = 1 << 4;
        const LEFT = 1 << 5;
        const OCTAL = 1 << 6;
        const SCIENTIFIC = 1 << 8;
        const SHOW_BASE = 1 << 9;
        const SHOW_POINT = 1 << 10;
        const SHOW_PLUS = 1 << 11;
        const SKIP_SPACE = 1 << 12;
        const UPPERCASE = 1 << 14;
        const BASE = Self::DECIMAL.bits() | Self::HEXADECIMAL.bits() | Self::OCTAL.bits();
        const INITIAL = Self::DECIMAL.bits() | Self::SKIP_SPACE.bits();
    }
}

pub const BAD: u64 = 1;
pub const AT_END: u64 = 2;
pub const FAILED: u64 = 4;

/// A field of `basic_ios`, as its offset and its width.
#[derive(Clone, Copy)]
pub struct Field(u64, u32);

pub const PRECISION: Field = Field(8, 64);
pub const WIDTH: Field = Field(16, 64);
const FLAGS: Field = Field(24, 32);
const THROWS_ON: Field = Field(28, 32);
const STATE: Field = Field(32, 32);
pub const FILL: Field = Field(224, 8);
const HAS_FILL: Field = Field(225, 8);
/// The pointers, by their index.
const TIE: i64 = 27;
const BUFFER: i64 = 29;
const FACET: i64 = 30;
const SIZE: u64 = 264;

pub const FACET_NAME: &str = "__mayhap_ctype_facet";

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "v _ZNSt8ios_base4InitC1Ev|_ZNSt8ios_base4InitD1Ev(p)", |_| Ok(())),
    function!(Program, "v _ZNSt8ios_baseC2Ev|_ZNSt8ios_baseD2Ev|_ZNSt6localeC1Ev|_ZNSt6localeD1Ev(p)", |_| Ok(())),
    function!(Program, "v _ZNSt6localeC1ERKS_(pp)", |_| Ok(())),
    function!(Program, "p _ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale(p)", |c| c.global(FACET_NAME)),
    function!(Program, "b _ZNSt8ios_base15sync_with_stdioEb(b)", |_| Ok(true)),
    function!(Program, "v ios:4initEPSt15basic_streambufIcS1_E(pp)", |c| this(c).initialize(c, c.lane(1))),
    function!(Program, "b ios:4goodEv(p)", |c| this(c).is_good(c)),
    function!(Program, "b ios:3eofEv(p)", |c| has_state(c, AT_END)),
    function!(Program, "b ios:3badEv(p)", |c| has_state(c, BAD)),
    function!(Program, "b ios:4failEv|ios:ntEv(p)", |c| has_state(c, BAD | FAILED)),
    function!(Program, "b ios:cvbEv(p)", |c| Ok(!has_state(c, BAD | FAILED)?)),
    function!(Program, "i ios:7rdstateEv(p)", |c| this(c).get(c, STATE)),
    function!(Program, "v ios:5clearESt12_Ios_Iostate(pi)", |c| c.unsigned(1).and_then(|to| this(c).set_state(c, to))),
    function!(Program, "v ios:8setstateESt12_Ios_Iostate(pi)", |c| c
        .unsigned(1)
        .and_then(|more| this(c).note(c, more))),
    function!(Program, "v ios:10exceptionsESt12_Ios_Iostate(pi)", |c| {
        c.unsigned(1).and_then(|states| this(c).set(c, THROWS_ON, states))?;
        this(c).note(c, 0)
    }),
    function!(Program, "c ios:4fillEv(p); c ios:4fillEc(pc)", |c| {
        let old = this(c).get(c, FILL)?;
        c.optional(1)?.map_or(Ok(()), |new| this(c).set(c, FILL, new)).map(|()| old)
    }),
    function!(Program, "c ios:5widenEc(pc)", |c| Ok(c.lane(1).clone())),
    function!(Program, "p ios:3tieEv(p); p ios:3tieEPSo(pp)", |c| exchange(c, TIE)),
    function!(Program, "p ios:5rdbufEv(p)", |c| exchange(c, BUFFER)),
    function!(Program, "p ios:5rdbufEPSt15basic_streambufIcS1_E(pp)", |c| {
        exchange(c, BUFFER).and_then(|old| this(c).set_state(c, 0).map(|()| old))
    }),
    // The manipulators of `<iomanip>`, in both directions.
    function!(Program, "p <<St5_Setw|>>St5_Setw(pi)", |c| manipulate(c, |_, width| (WIDTH, width))),
    function!(Program, "p <<St13_Setprecision(pi)", |c| manipulate(c, |_, digits| (PRECISION, digits))),
    function!(Program, "p <<St8_SetfillIS3_E(pc)", |c| manipulate(c, |_, fill| (FILL, fill))),
    function!(Program, "p <<St12_Setiosflags(pi)", |c| manipulate(c, |old, more| (FLAGS, old | more))),
    function!(Program, "p <<St14_Resetiosflags(pi)", |c| manipulate(c, |old, less| (FLAGS, old & !less))),
    function!(Program, "p <<St8_Setbase|>>St8_Setbase(pi)", |c| {
        manipulate(c, |old, base| {
            let bases = [(8, Format::OCTAL), (10, Format::DECIMAL), (16, Format::HEXADECIMAL)];
            let flag = bases.iter().find(|(own, _)| *own == base).map_or(0, |(_, flag)| flag.bits());
            (FLAGS, old & !u64::from(Format::BASE.bits()) | u64::from(flag))
        })
    }),
];

/// The address of a `basic_ios`.
pub struct Ios(pub Lane);

fn this(c: &Call) -> Ios {
    Ios(c.lane(0).clone())
}

fn has_state(c: &mut Call, any: u64) -> Step<bool> {
    Ok(this(c).get(c, STATE)? & any != 0)
}

/// Gives a pointer field, and replaces it if there is an argument.
fn exchange(c: &mut Call, field: i64) -> Step<Lane> {
    let old = c.load_pointer(c.lane(0), field)?;
    c.arguments.get(1).map_or(Ok(()), |new| c.store_pointer(c.lane(0), field, new)).map(|()| old)
}

/// `change` makes a field's new value of the flags and the argument.
fn manipulate(c: &mut Call, change: fn(u64, u64) -> (Field, u64)) -> Step<Lane> {
    let ios = Ios::of(c, c.lane(0))?;
    let (field, value) = change(ios.get(c, FLAGS)?, c.signed(1)? as u64);
    ios.set(c, field, value).map(|()| c.lane(0).clone())
}

impl Ios {
    /// The virtual base of an `istream` or an `ostream`.
    pub fn of(c: &mut Call, stream: &Lane) -> Step<Self> {
        let vtable = c.load_pointer(stream, 0)?;
        Ok(Self(at(stream, c.load_size(&vtable, -3)? as u64)))
    }

    pub fn initialize(&self, c: &mut Call, buffer: &Lane) -> Step {
        let facet = c.global(FACET_NAME)?;
        c.zero(&at(&self.0, 8), SIZE - 8)?;
        for (field, value) in
            [(PRECISION, 6), (FLAGS, Format::INITIAL.bits().into()), (FILL, b' '.into()), (HAS_FILL, 1)]
        {
            self.set(c, field, value)?;
        }
        c.store_pointer(&self.0, FACET, &facet)?;
        c.store_pointer(&self.0, BUFFER, buffer)?;
        self.set_state(c, 0)
    }

    pub fn get(&self, c: &mut Call, Field(offset, width): Field) -> Step<u64> {
        Ok(c.load_int(&at(&self.0, offset), width)? as u64)
    }

    pub fn set(&self, c: &mut Call, Field(offset, width): Field, value: u64) -> Step {
        c.store_int(&at(&self.0, offset), width, value)
    }

    pub fn format(&self, c: &mut Call) -> Step<Format> {
        Ok(Format::from_bits_retain(self.get(c, FLAGS)? as u32))
    }

    /// The width holds for one operation.
    pub fn take_width(&self, c: &mut Call) -> Step<usize> {
        let width = self.get(c, WIDTH)? as i64;
        self.set(c, WIDTH, 0).map(|()| width.max(0) as usize)
    }

    pub fn is_good(&self, c: &mut Call) -> Step<bool> {
        Ok(self.get(c, STATE)? == 0)
    }

    pub fn buffer(&self, c: &mut Call) -> Step<Buffer> {
        c.load_pointer(&self.0, BUFFER).and_then(|buffer| Buffer::at(c, buffer))
    }

    /// Adds to the state.
    pub fn note(&self, c: &mut Call, more: u64) -> Step {
        self.get(c, STATE).and_then(|state| self.set_state(c, state | more))
    }

    pub fn forget(&self, c: &mut Call, less: u64) -> Step {
        self.get(c, STATE).and_then(|state| self.set_state(c, state & !less))
    }

    fn set_state(&self, c: &mut Call, state: u64) -> Step {
        let buffer = c.load_pointer(&self.0, BUFFER)?;
        let state = state | if c.guest.is_null(&buffer)? { BAD } else { 0 };
        if state & self.get(c, THROWS_ON)? != 0 {
            return Err(Stop::unsupported("throwing `std::ios_base::failure`"));
        }
        self.set(c, STATE, state)
    }
}

/// The IR of a `basic_ios` as [`Ios::initialize`] leaves it: its type, and its value.
pub fn constant(buffer: &str) -> (&'static str, String) {
    let value = format!(
        "{{ ptr null, i64 6, i64 0, i32 {}, [196 x i8] zeroinitializer, i8 32, i8 1, ptr @{buffer}, ptr @{FACET_NAME}, \
         [2 x ptr] zeroinitializer }}",
        Format::INITIAL.bits()
    );
    ("{ ptr, i64, i64, i32, [196 x i8], i8, i8, ptr, ptr, [2 x ptr] }", value)
}
