//! The IR of `cin`, `cout` and `cerr`, and of the tables that inline stream code looks into.
//!
//! Of a stream's virtual table, only the offset of its virtual base works, and of a buffer's only
//! what moves characters. A call of any other virtual member is reported as a missing function.

use super::ios::{self, FACET_NAME};

pub const DESCRIPTOR_VTABLE: &str = "__mayhap_descriptor_buffer_vtable";
pub const STRING_BUFFER_VTABLE: &str = "_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE";
const VIRTUAL_MEMBER: &str = "a_virtual_member_of_a_standard_stream";

/// Each with its place in the table, its result and its parameters.
const BUFFER_MEMBERS: [(usize, &str, &str, &str); 4] = [
    (11, "i32", "underflow", "ptr"),
    (12, "i32", "uflow", "ptr"),
    (14, "i64", "xsputn", "ptr, ptr, i64"),
    (15, "i32", "overflow", "ptr, i32"),
];

pub struct Class {
    pub name: &'static str,
    /// The offsets of the parts with a virtual table, of which `basic_ios` is the last.
    pub parts: &'static [u64],
    /// For each entry of its VTT, the part whose table serves.
    construction: &'static [usize],
}

const OSTREAM: Class = Class { name: "So", parts: &[0, 8], construction: &[0, 1] };
const ISTREAM: Class = Class { name: "Si", parts: &[0, 16], construction: &[0, 1] };
pub const OUTPUT: Class = Class {
    name: "NSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEE",
    parts: &[0, 112],
    construction: &[0, 0, 1, 1],
};
pub const INPUT: Class = Class {
    name: "NSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEE",
    parts: &[0, 120],
    construction: &[0, 0, 1, 1],
};
pub const INPUT_AND_OUTPUT: Class = Class {
    name: "NSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEE",
    parts: &[0, 16, 128],
    construction: &[0, 0, 0, 2, 1, 2, 2, 1, 2, 1],
};

impl Class {
    pub fn ios_offset(&self) -> u64 {
        self.parts[self.parts.len() - 1]
    }

    /// What an object's part points to.
    fn table(&self, part: usize) -> String {
        format!("ptr getelementptr (ptr, ptr @_ZTV{}, i32 {})", self.name, part * 5 + 3)
    }

    fn tables(&self) -> String {
        const TYPE: &str = "{ i64, i64, ptr, ptr, ptr }";
        let table = |&offset: &u64| {
            let (to_base, member) = (self.ios_offset() - offset, VIRTUAL_MEMBER);
            format!("{TYPE} {{ i64 {to_base}, i64 -{offset}, ptr null, ptr @{member}, ptr @{member} }}")
        };
        array(&format!("_ZTV{}", self.name), TYPE, self.parts.iter().map(table))
            + &array(&format!("_ZTT{}", self.name), "ptr", self.construction.iter().map(|&part| self.table(part)))
    }

    /// A standard stream and its buffer, which is a `streambuf` followed by a descriptor.
    fn object(&self, name: &str, descriptor: u32) -> String {
        let (buffer, words) = (format!("__mayhap_{name}_buffer"), self.ios_offset() / 8 - 1);
        let (ty, ios) = ios::constant(&buffer);
        format!(
            "@{buffer} = global {{ ptr, [7 x ptr], i64 }} {{ ptr getelementptr (ptr, ptr @{DESCRIPTOR_VTABLE}, i32 2), \
             [7 x ptr] zeroinitializer, i64 {descriptor} }}\n\
             @_ZSt{}{name} = weak global {{ ptr, [{words} x i64], {ty} }} \
             {{ {}, [{words} x i64] zeroinitializer, {ty} {ios} }}\n",
            name.len(),
            self.table(0)
        )
    }
}

pub fn array(name: &str, ty: &str, elements: impl Iterator<Item = String>) -> String {
    let elements: Vec<_> = elements.collect();
    format!("@{name} = weak constant [{} x {ty}] [{}]\n", elements.len(), elements.join(", "))
}

/// The globals that host functions look up by name.
pub fn names() -> impl Iterator<Item = String> {
    let vtables = [OUTPUT, INPUT, INPUT_AND_OUTPUT].map(|class| format!("_ZTV{}", class.name));
    vtables.into_iter().chain([FACET_NAME, STRING_BUFFER_VTABLE].map(String::from))
}

pub fn library() -> String {
    let mut text = format!("declare void @{VIRTUAL_MEMBER}()\n");
    text.extend([OSTREAM, ISTREAM, OUTPUT, INPUT, INPUT_AND_OUTPUT].iter().map(Class::tables));
    let others = ["_ZTVSt15basic_streambufIcSt11char_traitsIcEE", "_ZTVSt9basic_iosIcSt11char_traitsIcEE"];
    let mut members = vec![format!("ptr @{VIRTUAL_MEMBER}"); 16];
    for (place, result, name, parameters) in BUFFER_MEMBERS {
        text += &format!("declare {result} @__mayhap_buffer_{name}({parameters})\n");
        members[place] = format!("ptr @__mayhap_buffer_{name}");
    }
    for name in [DESCRIPTOR_VTABLE, STRING_BUFFER_VTABLE].into_iter().chain(others) {
        text += &array(name, "ptr", members.iter().cloned());
    }
    text += &ISTREAM.object("cin", 0);
    text.extend([("cout", 1), ("cerr", 2), ("clog", 2)].map(|(name, descriptor)| OSTREAM.object(name, descriptor)));
    // A `ctype<char>` whose table for `widen` is ready.
    let identity: String = (0..=u8::MAX).map(|byte| format!("\\{byte:02x}")).collect();
    text += &format!(
        "@{FACET_NAME} = constant {{ [7 x ptr], i8, [256 x i8], [263 x i8] }} \
         {{ [7 x ptr] zeroinitializer, i8 1, [256 x i8] c\"{identity}\", [263 x i8] zeroinitializer }}\n"
    );
    let manipulators = |(class, shift)| include_str!("manipulators.ll").replace("SELF", class).replace("SHIFT", shift);
    text + &[("So", "ls"), ("Si", "rs")].map(manipulators).concat()
}
