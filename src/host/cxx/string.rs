//! The members of `std::string` that libstdc++ compiles into itself.

use bstr::ByteSlice;

use self::Source::{Buffer, CString, Character, Range, Repeated, Substring, Suffix, Whole};
use super::exception::{Attempt, Failure, throwing};
use super::text::{MAX_LENGTH, Text, check_length, create};
use crate::budget::Cap;
use crate::host::call::{Call, at, is_same};
use crate::host::function::{Function, function};
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::Step;

const NOT_FOUND: u64 = u64::MAX;

pub static FUNCTIONS: &[Function] = &[
    // Construction. An allocator, where there is one, comes last and is empty.
    throwing!("v string:CEv(p); v string:CERKS3_(pp)", |c| Text::construct(c, c.lane(0), b"").map(drop)),
    throwing!("v string:CEPKcRKS3_(ppp)", |c| construct(c, CString)),
    throwing!("v string:CEPKcmRKS3_|string:CE<list>RKS3_(*ppzp)", |c| construct(c, Buffer)),
    throwing!("v string:CERKS4_(pp); v string:CERKS4_RKS3_(ppp)", |c| construct(c, Whole)),
    throwing!("v string:CERKS4_mRKS3_(ppzp)", |c| construct(c, Suffix)),
    throwing!("v string:CERKS4_mm(ppzz); v string:CERKS4_mmRKS3_(ppzzp)", |c| construct(c, Substring)),
    throwing!("v string:CEmcRKS3_(pzcp); v string:12_M_constructEmc(pzc)", |c| construct(c, Repeated)),
    throwing!("v string:6substrEmm(ppzz)", |c| {
        Substring.read(c, 1, "basic_string::substr").and_then(|bytes| Text::construct(c, c.lane(0), &bytes)).map(drop)
    }),
    function!(Program, "v string:CEOS4_(pp); v string:CEOS4_RKS3_(ppp)", |c| this(c).take(c, &Text::argument(c, 1))),
    function!(Program, "v string:DEv|string:10_M_disposeEv(p)", |c| this(c).dispose(c)),
    throwing!("v _ZStplIc~SaIcEE<string>T_T0_T1_EERKS8_SA_(ppp)", |c| concatenate(c, Whole)),
    throwing!("v _ZStplIc~SaIcEE<string>T_T0_T1_EEPKS5_RKS8_(ppp)", |c| concatenate(c, CString)),
    throwing!("v _ZStplIc~SaIcEE<string>T_T0_T1_EES5_RKS8_(pcp)", |c| concatenate(c, Character)),
    // Access.
    function!(Program, "p string:4dataEv|string:5c_strEv|string:5beginEv|string:6cbeginEv|string:7_M_dataEv(p)", |c| {
        this(c).data(c)
    }),
    function!(Program, "p string:3endEv|string:4cendEv(p)", |c| this(c).end(c)),
    function!(Program, "v string:6rbeginEv|string:7crbeginEv(pp)", |c| {
        Text::argument(c, 1).end(c).and_then(|end| c.store_pointer(c.lane(0), 0, &end))
    }),
    function!(Program, "v string:4rendEv|string:5crendEv(pp)", |c| {
        Text::argument(c, 1).data(c).and_then(|data| c.store_pointer(c.lane(0), 0, &data))
    }),
    function!(Program, "z string:4sizeEv|string:6lengthEv(p)", |c| this(c).length(c)),
    function!(Program, "b string:5emptyEv(p)", |c| Ok(this(c).length(c)? == 0)),
    function!(Program, "z string:8capacityEv(p)", |c| this(c).capacity(c)),
    function!(Program, "z string:8max_sizeEv(p)", |_| Ok(MAX_LENGTH)),
    function!(Program, "p string:ixEm(pz)", |c| {
        let (index, length) = (c.unsigned(1)?, this(c).length(c)?);
        c.require(index <= length, 1, format_args!("is {index}, and the length of the string is {length}"))?;
        this(c).place(c, index)
    }),
    throwing!("p string:2atEm(pz)", checked_element),
    function!(Program, "p string:5frontEv(p)", |c| last_index(c).and_then(|_| this(c).data(c))),
    function!(Program, "p string:4backEv(p)", |c| last_index(c).and_then(|last| this(c).place(c, last))),
    function!(Program, "zp string:cvSt17basic_string_viewIcS2_EEv(p)", |c| this(c).view(c)),
    throwing!("z string:4copyEPcmm(ppzz)", |c| {
        let (count, start) = (c.unsigned(2)?, c.unsigned(3)?);
        let (count, place) = (this(c).clamp(c, start, count, "basic_string::copy")?, this(c).place(c, start)?);
        Ok(c.guest.copy(c.lane(1), &place, count, false).map(|()| count)?)
    }),
    // Changes.
    throwing!("p string:6appendEPKc|string:pLEPKc(pp)", |c| edit(c, Part::End, CString)),
    throwing!("p string:6appendEPKcm|string:9_M_appendEPKcm|string:6appendE<list>|string:pLE<list>(*ppz)", |c| {
        edit(c, Part::End, Buffer)
    }),
    throwing!("p string:6appendERKS4_|string:pLERKS4_(pp)", |c| edit(c, Part::End, Whole)),
    throwing!("p string:6appendERKS4_mm(ppzz)", |c| edit(c, Part::End, Substring)),
    throwing!("p string:6appendEmc(pzc)", |c| edit(c, Part::End, Repeated)),
    throwing!("p string:pLEc(pc); v string:9push_backEc(pc)", |c| edit(c, Part::End, Character)),
    throwing!("p string:6assignEPKc|string:aSEPKc(pp)", |c| edit(c, Part::All, CString)),
    throwing!("p string:6assignEPKcm|string:6assignE<list>|string:aSE<list>(*ppz)", |c| edit(c, Part::All, Buffer)),
    throwing!("p string:6assignERKS4_|string:aSERKS4_(pp); v string:9_M_assignERKS4_(pp)", |c| edit(
        c,
        Part::All,
        Whole
    )),
    throwing!("p string:6assignERKS4_mm(ppzz)", |c| edit(c, Part::All, Substring)),
    throwing!("p string:6assignEmc(pzc)", |c| edit(c, Part::All, Repeated)),
    throwing!("p string:aSEc(pc)", |c| edit(c, Part::All, Character)),
    throwing!("p string:6assignEOS4_|string:aSEOS4_(pp)", move_assign),
    throwing!("p string:6insertEmPKc(pzp)", |c| edit(c, Part::Index, CString)),
    throwing!("p string:6insertEmPKcm(pzpz)", |c| edit(c, Part::Index, Buffer)),
    throwing!("p string:6insertEmRKS4_(pzp)", |c| edit(c, Part::Index, Whole)),
    throwing!("p string:6insertEmRKS4_mm(pzpzz)", |c| edit(c, Part::Index, Substring)),
    throwing!("p string:6insertEmmc(pzzc)", |c| edit(c, Part::Index, Repeated)),
    throwing!("p string:6insertE<iterator>c(ppc)", |c| edit_for_iterator(c, Part::Iterator, Some(Character))),
    throwing!("p string:6insertE<iterator>mc(ppzc)", |c| edit_for_iterator(c, Part::Iterator, Some(Repeated))),
    throwing!("p string:6insertE<iterator><list>(*pppz)", |c| edit_for_iterator(c, Part::Iterator, Some(Buffer))),
    throwing!("p string:7replaceEmmPKc(pzzp)", |c| edit(c, Part::Indices, CString)),
    throwing!("p string:7replaceEmmPKcm|string:10_M_replaceEmmPKcm(pzzpz)", |c| edit(c, Part::Indices, Buffer)),
    throwing!("p string:7replaceEmmRKS4_(pzzp)", |c| edit(c, Part::Indices, Whole)),
    throwing!("p string:7replaceEmmRKS4_mm(pzzpzz)", |c| edit(c, Part::Indices, Substring)),
    throwing!("p string:7replaceEmmmc|string:14_M_replace_auxEmmmc(pzzzc)", |c| edit(c, Part::Indices, Repeated)),
    throwing!("p string:7replaceE<iterator>S9_S8_(pppp)", |c| edit(c, Part::Iterators, CString)),
    throwing!("p string:7replaceE<iterator>S9_S8_m(ppppz)", |c| edit(c, Part::Iterators, Buffer)),
    throwing!("p string:7replaceE<iterator>S9_RKS4_(pppp)", |c| edit(c, Part::Iterators, Whole)),
    throwing!("p string:7replaceE<iterator>S9_mc(pppzc)", |c| edit(c, Part::Iterators, Repeated)),
    throwing!(
        "p string:7replaceE<iterator>S9_S8_S8_|string:7replaceE<iterator>S9_S9_S9_|string:7replaceE<iterator>S9_PcSA_\
         |string:7replaceE<iterator>S9_NS6_IPcS4_EESB_(ppppp)",
        |c| edit(c, Part::Iterators, Range)
    ),
    throwing!("p string:5eraseEmm(pzz); v string:8_M_eraseEmm(pzz)", |c| {
        splice(c, Part::Indices, None, "basic_string::erase").map(|_| c.lane(0).clone())
    }),
    throwing!("p string:5eraseE<iterator>(pp)", |c| edit_for_iterator(c, Part::Element, None)),
    throwing!("p string:5eraseE<iterator>S9_(ppp)", |c| edit_for_iterator(c, Part::Iterators, None)),
    function!(Program, "v string:5clearEv(p)", |c| this(c).set_length(c, 0)),
    function!(Program, "v string:8pop_backEv(p)", |c| last_index(c).and_then(|last| this(c).set_length(c, last))),
    throwing!("v string:6resizeEm(pz); v string:6resizeEmc(pzc)", resize),
    throwing!("v string:7reserveEm(pz)", |c| {
        let capacity = c.unsigned(1)?;
        this(c).reserve(c, capacity)
    }),
    throwing!("v string:7reserveEv|string:13shrink_to_fitEv(p)", |c| {
        let length = this(c).length(c)?;
        if this(c).is_local(c)? || length == this(c).capacity(c)? { Ok(()) } else { this(c).resize_buffer(c, length) }
    }),
    function!(Program, "v string:4swapERS4_(pp)", |c| this(c).swap(c, &Text::argument(c, 1))),
    // Comparing and searching.
    throwing!("i string:7compareEPKc(pp)", |c| compare(c, Part::All, CString)),
    throwing!("i string:7compareERKS4_(pp)", |c| compare(c, Part::All, Whole)),
    throwing!("i string:7compareEmmPKc(pzzp)", |c| compare(c, Part::Indices, CString)),
    throwing!("i string:7compareEmmPKcm(pzzpz)", |c| compare(c, Part::Indices, Buffer)),
    throwing!("i string:7compareEmmRKS4_(pzzp)", |c| compare(c, Part::Indices, Whole)),
    throwing!("i string:7compareEmmRKS4_mm(pzzpzz)", |c| compare(c, Part::Indices, Substring)),
    // What the inline members are made of.
    function!(Program, "v _ZNSaIcEC1Ev|_ZNSaIcEC2Ev|_ZNSaIcED1Ev|_ZNSaIcED2Ev(p)", |_| Ok(())),
    function!(Program, "v _ZNSaIcEC1ERKS_|_ZNSaIcEC2ERKS_|string:13get_allocatorEv(pp)", |_| Ok(())),
    function!(Program, "p string:16_M_get_allocatorEv(p)", |c| Ok(c.lane(0).clone())),
    function!(Program, "p string:13_M_local_dataEv(p)", |c| Ok(this(c).local(c))),
    function!(Program, "b string:11_M_is_localEv(p)", |c| this(c).is_local(c)),
    function!(
        Program,
        "v string:7_M_dataEPc(pp); v string:12_Alloc_hiderC1EPcRKS3_|string:12_Alloc_hiderC1EPcOS3_(ppp)",
        |c| this(c).set_data(c, c.lane(1))
    ),
    function!(Program, "v string:9_M_lengthEm(pz)", |c| c.store_pointer(c.lane(0), 1, c.lane(1))),
    function!(Program, "v string:11_M_capacityEm(pz)", |c| c.store_pointer(c.lane(0), 2, c.lane(1))),
    function!(Program, "v string:13_M_set_lengthEm(pz)", |c| c.unsigned(1).and_then(|to| this(c).set_length(c, to))),
    throwing!("p string:9_M_createERmm(ppz)", |c| {
        let (wanted, old) = (c.load_size(c.lane(1), 0)? as u64, c.unsigned(2)?);
        let (data, capacity) = create(c, wanted, old)?;
        Ok(c.store_size(c.lane(1), 0, capacity).map(|()| data)?)
    }),
    throwing!("v string:9_M_mutateEmmPKcm(pzzpz)", mutate),
    throwing!("z string:8_M_checkEmPKc(pzp)", |c| {
        let (start, function) = (c.unsigned(1)?, c.string(2)?);
        this(c).clamp(c, start, 0, &function.to_str_lossy()).map(|_| start)
    }),
    throwing!("z string:8_M_limitEmm(pzz)", |c| Ok(Part::Indices.read(c, "basic_string::_M_limit")?.1)),
    function!(Program, "v string:7_S_copyEPcPKcm|string:7_S_moveEPcPKcm(ppz)", |c| {
        c.unsigned(2).and_then(|count| c.guest.copy(c.lane(0), c.lane(1), count, true))
    }),
    function!(
        Program,
        "v string:13_S_copy_charsEPcPKcS7_|string:13_S_copy_charsEPcS5_S5_|string:13_S_copy_charsEPc<iterator>SA_\
         |string:13_S_copy_charsEPcN9__gnu_cxx17__normal_iteratorIS5_S4_EES8_(ppp)",
        |c| c.distance(c.lane(1), c.lane(2)).and_then(|count| c.guest.copy(c.lane(0), c.lane(1), count, false))
    ),
    function!(Program, "zp string:17_S_to_string_viewESt17basic_string_viewIcS2_E(*zp)", |c| {
        Ok([c.lane(0).clone(), c.lane(1).clone()])
    }),
    function!(Program, "v string:12__sv_wrapperC1ESt17basic_string_viewIcS2_E(*pzp)", |c| {
        c.guest.store(c.lane(0), LaneType::int(c.pointer_width()), c.lane(1))?;
        c.store_pointer(c.lane(0), 1, c.lane(2))
    }),
    throwing!("v string:CENS4_12__sv_wrapperERKS3_(*pzpp)", |c| {
        let bytes = c.unsigned(1).and_then(|length| c.guest.read_any(c.lane(2), length))?;
        Text::construct(c, c.lane(0), &bytes).map(drop)
    }),
];

/// The four overloads of each search.
macro_rules! searches {
    ($($name:literal $search:expr,)*) => {
        pub static SEARCHES: &[Function] = &[$(
            throwing!(concat!("z string:", $name, "EPKcm(ppz)"), |c| search(c, CString, $search)),
            throwing!(concat!("z string:", $name, "EPKcmm(ppzz)"), |c| search(c, Buffer, $search)),
            throwing!(concat!("z string:", $name, "ERKS4_m(ppz)"), |c| search(c, Whole, $search)),
            throwing!(concat!("z string:", $name, "Ecm(pcz)"), |c| search(c, Character, $search)),
        )*];
    };
}

searches! {
    "4find" Search::Forward(|rest, needle| rest.starts_with(needle)),
    "5rfind" Search::Backward(|rest, needle| rest.starts_with(needle)),
    "13find_first_of" Search::Forward(|rest, set| is_among(rest, set) == Some(true)),
    "12find_last_of" Search::Backward(|rest, set| is_among(rest, set) == Some(true)),
    "17find_first_not_of" Search::Forward(|rest, set| is_among(rest, set) == Some(false)),
    "16find_last_not_of" Search::Backward(|rest, set| is_among(rest, set) == Some(false)),
}

fn this(c: &Call) -> Text {
    Text::argument(c, 0)
}

/// The ways in which arguments give characters.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    CString,
    Buffer,
    Range,
    Whole,
    Suffix,
    Substring,
    Repeated,
    Character,
}

impl Source {
    /// From the arguments at `first` and after.
    fn read(self, c: &mut Call, first: usize, function: &str) -> Attempt<Vec<u8>> {
        let (start, count) = match self {
            CString => return Ok(c.string(first)?),
            Whole => return Ok(Text::argument(c, first).bytes(c)?),
            Character => return Ok(vec![c.byte(first)?]),
            Repeated => {
                let (count, byte) = (c.unsigned(first)?, c.byte(first + 1)?);
                return repeated(byte, count, function);
            }
            Buffer => (c.lane(first).clone(), c.unsigned(first + 1)?),
            Range => (c.lane(first).clone(), c.distance(c.lane(first), c.lane(first + 1))?),
            Suffix | Substring => {
                let (text, start) = (Text::argument(c, first), c.unsigned(first + 1)?);
                let count = if self == Suffix { u64::MAX } else { c.unsigned(first + 2)? };
                (text.place(c, start)?, text.clamp(c, start, count, function)?)
            }
        };
        Ok(c.guest.read_any(&start, count)?)
    }
}

fn repeated(byte: u8, count: u64, function: &str) -> Attempt<Vec<u8>> {
    check_length(count, function)?;
    if count > Cap::StringRepeats.value() {
        Err(Failure::Stop(Cap::StringRepeats.into()))
    } else {
        Ok(vec![byte; count as usize])
    }
}

/// The ways in which the arguments after `this` name a part of it.
#[derive(Clone, Copy)]
enum Part {
    All,
    End,
    Index,
    Indices,
    Iterator,
    Element,
    Iterators,
}

impl Part {
    /// Its start and its length, and the index of the next argument.
    fn read(self, c: &mut Call, function: &str) -> Attempt<(u64, u64, usize)> {
        let text = this(c);
        Ok(match self {
            Self::All => (0, text.length(c)?, 1),
            Self::End => (text.length(c)?, 0, 1),
            Self::Index | Self::Indices => {
                let (start, (count, next)) =
                    (c.unsigned(1)?, if matches!(self, Self::Index) { (0, 2) } else { (c.unsigned(2)?, 3) });
                (start, text.clamp(c, start, count, function)?, next)
            }
            Self::Iterator | Self::Element | Self::Iterators => {
                let start = text.data(c).and_then(|data| c.distance(&data, c.lane(1)))?;
                match self {
                    Self::Iterators => (start, c.distance(c.lane(1), c.lane(2))?, 3),
                    _ => (start, matches!(self, Self::Element).into(), 2),
                }
            }
        })
    }
}

fn construct(c: &mut Call, source: Source) -> Attempt {
    source.read(c, 1, "basic_string::basic_string").and_then(|bytes| Text::construct(c, c.lane(0), &bytes)).map(drop)
}

fn concatenate(c: &mut Call, left: Source) -> Attempt {
    let (start, end) = (left.read(c, 1, "")?, Text::argument(c, 2).bytes(c)?);
    let text = Text::construct(c, c.lane(0), if left == Whole { &start } else { b"" })?;
    text.assign(c, &[start, end].concat())
}

/// Gives the start of the part.
fn splice(c: &mut Call, part: Part, source: Option<Source>, function: &str) -> Attempt<u64> {
    let (start, removed, next) = part.read(c, function)?;
    let bytes = source.map_or(Ok(Vec::new()), |source| source.read(c, next, function))?;
    this(c).splice(c, start, removed, &bytes).map(|()| start)
}

fn edit(c: &mut Call, part: Part, source: Source) -> Attempt<Lane> {
    let function = match part {
        Part::All => "basic_string::assign",
        Part::End => "basic_string::append",
        Part::Index if source == Repeated => "basic_string::insert",
        _ => "basic_string::replace",
    };
    splice(c, part, Some(source), function).map(|_| c.lane(0).clone())
}

fn edit_for_iterator(c: &mut Call, part: Part, source: Option<Source>) -> Attempt<Lane> {
    let start = splice(c, part, source, "basic_string::insert")?;
    Ok(this(c).place(c, start)?)
}

/// A short string is copied. A long one changes hands, and its owner gets the old buffer.
fn move_assign(c: &mut Call) -> Attempt<Lane> {
    let source = Text::argument(c, 1);
    if source.is_local(c)? || is_same(c.lane(0), c.lane(1)) {
        edit(c, Part::All, Whole)?;
    } else {
        this(c).swap(c, &source)?;
    }
    Ok(source.set_length(c, 0).map(|()| c.lane(0).clone())?)
}

fn resize(c: &mut Call) -> Attempt {
    let (length, fill) = (c.unsigned(1)?, c.optional(2)?.unwrap_or(0) as u8);
    match length.checked_sub(this(c).length(c)?) {
        Some(added) => this(c).append(c, &repeated(fill, added, "basic_string::_M_replace_aux")?),
        None => Ok(this(c).set_length(c, length)?),
    }
}

/// Moves to a larger buffer, and leaves the length to the caller. With no source, so is the gap.
fn mutate(c: &mut Call) -> Attempt {
    let (start, removed, added) = (c.unsigned(1)?, c.unsigned(2)?, c.unsigned(4)?);
    let bytes = c.non_null(3)?.map_or(Ok(Vec::new()), |source| c.guest.read_any(source, added))?;
    let length = this(c).length(c)?.wrapping_sub(removed).wrapping_add(added);
    this(c).relocate(c, length, [start, removed, added])?;
    Ok(this(c).place(c, start).and_then(|place| c.guest.write(&place, &bytes))?)
}

fn last_index(c: &mut Call) -> Step<u64> {
    let length = this(c).length(c)?;
    c.require(length > 0, 0, "is an empty string").map(|()| length - 1)
}

fn checked_element(c: &mut Call) -> Attempt<Lane> {
    let (index, length) = (c.unsigned(1)?, this(c).length(c)?);
    if index >= length {
        let message = format!("basic_string::at: __n (which is {index}) >= this->size() (which is {length})");
        return Err(Failure::Throw("St12out_of_range", message));
    }
    Ok(this(c).place(c, index)?)
}

/// The difference of the first bytes that differ, or else of the lengths.
fn compare(c: &mut Call, part: Part, source: Source) -> Attempt<i64> {
    let (start, count, next) = part.read(c, "basic_string::compare")?;
    let right = source.read(c, next, "basic_string::compare")?;
    let left = this(c).place(c, start).and_then(|place| c.guest.read(&place, count.min(right.len() as u64)))?;
    let difference =
        left.iter().zip(&right).map(|(&left, &right)| i64::from(left) - i64::from(right)).find(|&gap| gap != 0);
    Ok(difference.unwrap_or((count as i64 - right.len() as i64).clamp(i32::MIN.into(), i32::MAX.into())))
}

/// With whether what is left of the string, and the characters that were given, make a match.
enum Search {
    Forward(fn(&[u8], &[u8]) -> bool),
    Backward(fn(&[u8], &[u8]) -> bool),
}

fn is_among(rest: &[u8], set: &[u8]) -> Option<bool> {
    rest.first().map(|first| set.contains(first))
}

/// It reads the string a window at a time, so that the cost is that of the distance to the match.
fn search(c: &mut Call, source: Source, search: Search) -> Attempt<u64> {
    const WINDOW: u64 = 128;
    let (data, length, from) = (this(c).data(c)?, this(c).length(c)?, c.unsigned(2)?);
    let given = match source {
        Buffer => c.unsigned(3).and_then(|count| c.guest.read(c.lane(1), count))?,
        _ => source.read(c, 1, "")?,
    };
    let (mut places, matches) = match search {
        Search::Forward(matches) => (from..length.saturating_add(1), matches),
        Search::Backward(matches) => (0..from.min(length).saturating_add(1), matches),
    };
    while !places.is_empty() {
        let (is_forward, size) = (matches!(search, Search::Forward(_)), WINDOW.min(places.end - places.start));
        let start = if is_forward { places.start } else { places.end - size };
        let window = c.guest.read(&at(&data, start), (length - start).min(size + given.len() as u64))?;
        let mut found = (0..size).filter(|&offset| matches(&window[offset as usize..], &given));
        if let Some(offset) = if is_forward { found.next() } else { found.next_back() } {
            return Ok(start + offset);
        }
        places = if is_forward { start + size..places.end } else { 0..start };
    }
    Ok(NOT_FOUND)
}
