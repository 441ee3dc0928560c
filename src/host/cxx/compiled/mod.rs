//! The rest of libstdc++, as C++ for the user's compiler.
//!
//! It instantiates the templates of the headers that the program was built with, and defines what they leave to the
//! shared library. A part that is linked in takes the place of the host functions of the same names.

use crate::host::function::{Function, function};
use crate::stop::Stop;

pub(in crate::host) static FUNCTIONS: &[Function] = &[function!(Program, "v __mayhap_unsupported(p)", |c| {
    Err::<(), _>(Stop::unsupported(c.string(0)?.escape_ascii().to_string()))
})];

#[derive(Debug, PartialEq)]
pub struct Part {
    pub name: &'static str,
    /// The mangled names that it is wanted for contain one of these.
    marks: &'static str,
    files: &'static [&'static str],
}

macro_rules! files {
    ($($name:literal),*) => {
        &[include_str!("common.h"), $(concat!("#line 1 \"", $name, "\"\n", include_str!($name))),*]
    };
}

/// A name belongs to the first that has one of its marks.
static PARTS: [Part; 7] = [
    Part { name: "charconv", marks: "_ZSt8to_chars _ZSt10from_chars", files: files!["charconv.cpp"] },
    Part {
        name: "filesystem",
        marks: "St10filesystem",
        files: files!["path.cpp", "directories.cpp", "operations.cpp"],
    },
    Part {
        name: "errors",
        marks: "_category system_error St10error_code regex_error future_error ios_base7failure __throw_ios_failure",
        files: files!["errors.cpp"],
    },
    Part {
        name: "string",
        marks: "_ZNSt7__cxx1112basic_stringIc _ZNKSt7__cxx1112basic_stringIc _ZStplIc _ZNSaIcE",
        files: files!["narrow.h", "string.cpp"],
    },
    Part {
        name: "wide-string",
        marks: "_ZNSt7__cxx1112basic_stringIw _ZNKSt7__cxx1112basic_stringIw _ZStplIw _ZNSaIwE",
        files: files!["wide.h", "string.cpp"],
    },
    Part {
        name: "wide-streams",
        marks: "IwE IwSt Iwc _ZSt4wcin _ZSt5wc",
        files: files!["wide.h", "wide_facets.cpp", "facets.cpp", "streams.cpp"],
    },
    Part {
        name: "streams",
        marks: "stream filebuf stringbuf _ZNSi _ZNSo _ZNSd _ZNKSi _ZNKSo _ZTISi _ZTISo _ZTISd _ZTVSd ios_base basic_ios \
                St6locale St5ctype St10ctype_base St7codecvt numpunct St7num_ 7collate time_get St8time_put",
        files: files!["narrow.h", "locale.cpp", "narrow_facets.cpp", "facets.cpp", "ios.cpp", "streams.cpp"],
    },
];

impl Part {
    /// What the compiler needs besides a target.
    pub const FLAGS: &str = "-x c++ -std=gnu++20 -O1 -w -fno-access-control -fno-strict-aliasing -S -emit-llvm";

    /// The one that may define `name`. Those of libc++ are in a namespace of its own.
    pub(in crate::host) fn defining(name: &str) -> Option<&'static Self> {
        let is_candidate = name.starts_with("_Z") && !name.contains("St3__1");
        PARTS.iter().find(|part| is_candidate && part.marks.split(' ').any(|mark| name.contains(mark)))
    }

    pub fn source(&self) -> String {
        self.files.concat()
    }
}
