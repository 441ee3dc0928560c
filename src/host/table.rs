//! The host functions by name, and whether a call has the prototype of one.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::function::Function;
use super::target::int_width;
use super::{
    allocation, calendar, complex, ctype, cxx, environment, errno, files, integer, locale, mapping, math, memory,
    number, options, posix, process, random, signal, stdio, string, system, threads, time, wide,
};
use crate::domain::FloatFormat;
use crate::lower::{Contract, LaneKind, LaneType, Program};

static AREAS: &[&[Function]] = &[
    allocation::FUNCTIONS,
    calendar::FUNCTIONS,
    complex::FUNCTIONS,
    ctype::FUNCTIONS,
    environment::FUNCTIONS,
    errno::FUNCTIONS,
    integer::FUNCTIONS,
    locale::FUNCTIONS,
    mapping::FUNCTIONS,
    math::FUNCTIONS,
    memory::FUNCTIONS,
    number::FUNCTIONS,
    options::FUNCTIONS,
    posix::FUNCTIONS,
    process::FUNCTIONS,
    random::FUNCTIONS,
    signal::FUNCTIONS,
    string::FUNCTIONS,
    system::FUNCTIONS,
    threads::futex::FUNCTIONS,
    threads::life::FUNCTIONS,
    threads::locks::FUNCTIONS,
    threads::queues::FUNCTIONS,
    time::FUNCTIONS,
    files::descriptor::FUNCTIONS,
    files::directory::FUNCTIONS,
    files::names::FUNCTIONS,
    files::status::FUNCTIONS,
    stdio::opening::FUNCTIONS,
    stdio::printf::FUNCTIONS,
    stdio::scanf::FUNCTIONS,
    stdio::stream::FUNCTIONS,
    stdio::warning::FUNCTIONS,
    stdio::wide::FUNCTIONS,
    wide::class::FUNCTIONS,
    wide::facets::FUNCTIONS,
    wide::multibyte::FUNCTIONS,
    wide::string::FUNCTIONS,
    cxx::buffer::FUNCTIONS,
    cxx::compiled::FUNCTIONS,
    cxx::exception::FUNCTIONS,
    cxx::hash::FUNCTIONS,
    cxx::ios::FUNCTIONS,
    cxx::istream::FUNCTIONS,
    cxx::microsoft::FUNCTIONS,
    cxx::ostream::FUNCTIONS,
    cxx::rtti::FUNCTIONS,
    cxx::string::FUNCTIONS,
    cxx::string::SEARCHES,
    cxx::string_stream::FUNCTIONS,
    cxx::tree::FUNCTIONS,
];

struct Entry {
    function: &'static Function,
    result: &'static str,
    parameters: &'static str,
}

static ENTRIES: LazyLock<FxHashMap<&'static str, Entry>> = LazyLock::new(|| entries().collect());

fn entries() -> impl Iterator<Item = (&'static str, Entry)> {
    AREAS.iter().copied().flatten().flat_map(|function| {
        function.prototypes.split(';').flat_map(move |prototype| {
            let (result, rest) = prototype.trim().split_once(' ').expect("a prototype starts with its result");
            let (names, parameters) = rest.trim_end_matches(')').split_once('(').expect("and ends with parameters");
            names.split('|').map(move |name| (name.trim(), Entry { function, result, parameters }))
        })
    })
}

/// glibc once had `__exp_finite` for `exp`, and so on.
pub(super) fn without_finite(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("_finite")).unwrap_or(name)
}

/// The entry for `name`, and the letter that its `F` stands for.
fn entry(name: &str) -> Option<(&'static Entry, u8)> {
    if let Some(entry) = ENTRIES.get(&*cxx::abbreviate(name)) {
        return Some((entry, b'd'));
    }
    let name = without_finite(name);
    [("", b'd'), ("f", b'f'), ("l", b'e')].into_iter().find_map(|(suffix, letter)| {
        let entry = ENTRIES.get(name.strip_suffix(suffix)?)?;
        (entry.result.contains('F') || entry.parameters.contains('F')).then_some((entry, letter))
    })
}

impl Entry {
    /// The letter for each scalar of `contract`, unless their numbers differ.
    fn letters(&self, contract: &Contract) -> Option<Vec<(u8, LaneType)>> {
        let (letters, results) = (self.parameters.trim_matches(['*', '.']), self.result.trim_start_matches('v'));
        let fixed = contract.parameters.iter().take(if contract.variadic { letters.len() } else { usize::MAX });
        let are_scalars = fixed.clone().all(|parameter| parameter.shape.lanes.len() == 1);
        let lanes: Vec<_> = fixed.flat_map(|parameter| &parameter.shape.lanes).collect();
        let agrees = (are_scalars || self.parameters.starts_with('*'))
            && contract.variadic == self.parameters.ends_with('.')
            && (lanes.len(), contract.result_shape.lanes.len()) == (letters.len(), results.len());
        let lanes = lanes.into_iter().chain(&contract.result_shape.lanes).copied();
        agrees.then(|| letters.bytes().chain(results.bytes()).zip(lanes).collect())
    }
}

/// The library's function called `name`, if `contract` has its prototype.
pub fn find(name: &str, contract: &Contract, program: &Program) -> Option<&'static Function> {
    let (entry, float) = entry(name)?;
    let mut floats = None;
    let all_fit = entry.letters(contract)?.into_iter().all(|(letter, lane)| match letter {
        b'F' => fits(float, lane, program) && *floats.get_or_insert(lane) == lane,
        _ => fits(letter, lane, program),
    });
    all_fit.then_some(entry.function)
}

/// The prototype of the library's function called `name`, in C.
pub fn prototype(name: &str) -> Option<String> {
    let (entry, float) = entry(name)?;
    let types = |letters: &str| {
        let names = letters.bytes().filter_map(|letter| type_name(if letter == b'F' { float } else { letter }));
        names.collect::<Vec<_>>().join(", ")
    };
    let result = if entry.result.len() > 1 { format!("{{{}}}", types(entry.result)) } else { types(entry.result) };
    Some(format!("{result} {name}({})", types(entry.parameters)))
}

fn type_name(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'v' => "void",
        b'b' => "bool",
        b'c' => "char",
        b's' => "short",
        b'i' => "int",
        b'l' => "long",
        b'q' => "long long",
        b'z' => "size_t",
        b'u' => "uint32_t",
        b'p' | b'w' => "void*",
        b'f' => "float",
        b'd' => "double",
        b'e' => "long double",
        b'.' => "...",
        _ => return None,
    })
}

/// Whether `contract` is not the prototype of `name` on any target, whatever the sizes of its types.
pub(super) fn contradicts(name: &str, contract: &Contract) -> bool {
    let is_of_kind = |&(letter, lane): &(u8, LaneType)| match lane.kind {
        LaneKind::Pointer(_) => b"pw".contains(&letter),
        LaneKind::Float(_) => b"fdeF".contains(&letter),
        LaneKind::Int | LaneKind::Byte => !b"pfdeF".contains(&letter),
    };
    entry(name).is_some_and(|(entry, _)| !entry.letters(contract).is_some_and(|all| all.iter().all(is_of_kind)))
}

fn fits(letter: u8, lane: LaneType, program: &Program) -> bool {
    match (letter, lane.kind) {
        (b'p' | b'w', LaneKind::Pointer(0)) => true,
        (b'z' | b'w', LaneKind::Int) => lane.width == program.pointer_width(),
        (b'i', LaneKind::Int) => lane.width == int_width(program),
        (b'l', LaneKind::Int) => matches!(lane.width, 32 | 64),
        (_, LaneKind::Int) => {
            [(b'b', 1), (b'c', 8), (b's', 16), (b'u', 32), (b'q', 64)].contains(&(letter, lane.width))
        }
        (b'f', LaneKind::Float(format)) => format == FloatFormat::Float,
        (b'd', LaneKind::Float(format)) => format == FloatFormat::Double,
        (b'e', LaneKind::Float(format)) => format.width() >= 64,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_has_one_well_formed_prototype() {
        let mut seen = rustc_hash::FxHashSet::default();
        for (name, entry) in entries() {
            assert!(seen.insert(name), "{name} is listed twice");
            assert!(!entry.result.is_empty() && !name.contains(char::is_whitespace), "{name}");
            assert!(
                entry.result.chars().chain(entry.parameters.chars()).all(|c| "vbcsilqzupwfdeF.*".contains(c)),
                "{name}"
            );
        }
    }

    #[test]
    fn a_suffix_picks_the_type_of_a_math_function() {
        let letters =
            ["sin", "sinf", "sinl", "modf", "modff", "__powf_finite", "strlenf"].map(|name| Some(entry(name)?.1));
        assert_eq!(letters, [Some(b'd'), Some(b'f'), Some(b'e'), Some(b'd'), Some(b'f'), Some(b'f'), None]);
    }
}
