//! The data layout: a target's byte order, pointer sizes and alignments.

use std::collections::BTreeMap;

use super::Name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// The string that the module gave, if it gave one.
    pub text: Option<Name>,
    pub big_endian: bool,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    pub global_address_space: u32,
    /// The alignment of function pointers in bytes, and whether a function's own adds to it.
    pub function_pointer_align: Option<(u64, bool)>,
    pointers: BTreeMap<u32, PointerLayout>,
    pub(super) integers: BTreeMap<u64, Alignment>,
    pub(super) floats: BTreeMap<u64, Alignment>,
    pub(super) vectors: BTreeMap<u64, Alignment>,
    pub(super) aggregate: Alignment,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment {
    pub abi: u64,
    pub preferred: u64,
}

/// The widths are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub width: u32,
    pub index_width: u32,
    pub align: Alignment,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a valid part of a data layout")]
pub struct LayoutError(String);

impl Alignment {
    pub(super) const fn both(bytes: u64) -> Self {
        Self { abi: bytes, preferred: bytes }
    }

    /// From the `abi[:preferred]` of a layout string, which are in bits.
    fn from_bits(bits: &[u32]) -> Option<Self> {
        let bytes = |bits: &u32| (bits.is_power_of_two() && (8..1 << 16).contains(bits)).then_some(u64::from(bits / 8));
        let (abi, preferred) = (bytes(bits.first()?)?, bytes(bits.last()?)?);
        (bits.len() <= 2 && abi <= preferred).then_some(Self { abi, preferred })
    }
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |widths: &[u64]| widths.iter().map(|&bits| (bits, Alignment::both(bits / 8))).collect();
        let mut integers: BTreeMap<_, _> = natural(&[8, 16, 32]);
        integers.insert(64, Alignment { abi: 4, preferred: 8 });
        Self {
            text: None,
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            global_address_space: 0,
            function_pointer_align: None,
            pointers: [(0, PointerLayout { width: 64, index_width: 64, align: Alignment::both(8) })].into(),
            integers,
            floats: natural(&[16, 32, 64, 128]),
            vectors: natural(&[64, 128]),
            aggregate: Alignment { abi: 1, preferred: 8 },
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self, LayoutError> {
        let mut layout = Self { text: Some(text.into()), ..Self::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or_else(|| LayoutError(part.into()))?;
        }
        Ok(layout)
    }

    /// The layout that `opt` assumes for a module which gives only a triple.
    pub fn for_triple(triple: &str) -> Self {
        let usual = match triple.split('-').next().unwrap_or_default() {
            "x86_64" | "amd64" if triple.ends_with("x32") => "p:32:32-i64:64-i128:128-f80:128",
            "x86_64" | "amd64" => "p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128",
            "aarch64" | "arm64" if triple.contains("apple") || triple.contains("windows") => "i64:64-i128:128-Fn32",
            "aarch64" | "arm64" => "i8:8:32-i16:16:32-i64:64-i128:128-Fn32",
            _ => "",
        };
        Self { text: None, ..Self::parse(usual).unwrap_or_default() }
    }

    /// Whether the two are written alike, or one spells out what the other takes from its triple.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let unwritten = |layout: &Self| Self { text: None, ..layout.clone() };
        self == other || *self == unwritten(other) || unwritten(self) == *other
    }

    /// An address space that the layout does not mention is like address space 0.
    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        *self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        if let Some(mangling) = part.strip_prefix("m:") {
            return matches!(mangling, "e" | "l" | "m" | "o" | "x" | "w" | "a").then_some(());
        }
        let (letters, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse().ok().filter(|&n| n < 1 << 24) };
        let numbers = rest.split(':').map(number).collect::<Option<Vec<u32>>>()?;
        match (letters, &numbers[..]) {
            ("e" | "E", _) if rest.is_empty() => self.big_endian = letters == "E",
            ("A", &[space]) => self.alloca_address_space = space,
            ("P", &[space]) => self.program_address_space = space,
            ("G", &[space]) => self.global_address_space = space,
            ("Fi" | "Fn", bits) => {
                self.function_pointer_align = Some((Alignment::from_bits(bits)?.abi, letters == "Fn"))
            }
            ("S", &[0]) | ("s" | "ve", _) => {}
            ("S", bits) => _ = Alignment::from_bits(bits)?,
            ("n", widths) if !widths.contains(&0) => {}
            ("ni", [0, spaces @ ..]) if !spaces.contains(&0) => {}
            ("i", &[width @ 1..=u32::MAX, ref bits @ ..]) => {
                _ = self.integers.insert(width.into(), Alignment::from_bits(bits)?)
            }
            ("f", &[width @ 1..=u32::MAX, ref bits @ ..]) => {
                _ = self.floats.insert(width.into(), Alignment::from_bits(bits)?)
            }
            ("v", &[width @ 1..=u32::MAX, ref bits @ ..]) => {
                _ = self.vectors.insert(width.into(), Alignment::from_bits(bits)?)
            }
            ("a", [_, bits @ ..]) => {
                self.aggregate = Alignment::from_bits(&bits.iter().map(|&bits| bits.max(8)).collect::<Vec<_>>())?;
            }
            ("p" | "pu" | "pe" | "pue" | "peu", &[space, width, ref rest @ ..]) if rest.len() <= 3 => {
                let index_width = rest.get(2).copied().unwrap_or(width);
                let align = Alignment::from_bits(&rest[..rest.len().min(2)])?;
                (1..=width).contains(&index_width).then_some(())?;
                self.pointers.insert(space, PointerLayout { width, index_width, align });
            }
            _ => return None,
        }
        Some(())
    }
}
