//! The C++ runtime, after the Itanium ABI, and what libstdc++ keeps out of its headers.

pub mod buffer;
pub mod compiled;
pub mod exception;
pub mod hash;
pub mod ios;
pub mod istream;
pub mod microsoft;
pub mod ostream;
pub mod rtti;
mod stream_data;
pub mod string;
pub mod string_stream;
mod text;
pub mod tree;

use std::borrow::Cow;

use crate::lower::Program;

/// A global of the embedded IR that mentions all that host functions look up by name.
pub const USED_BY_THE_HOST: &str = "__mayhap_used_by_the_host";

/// The parts of mangled names that prototypes write in short, in the order in which they are replaced.
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("St11char_traitsIcE", "~"),
    ("_ZNKSt7__cxx11", "_ZNSt7__cxx11"),
    ("_ZNKRSt7__cxx11", "_ZNSt7__cxx11"),
    ("_ZNOSt7__cxx11", "&&_ZNSt7__cxx11"),
    ("_ZNSt15basic_streambufIc~E", "streambuf:"),
    ("_ZNSt7__cxx1112basic_stringIc~SaIcEE", "string:"),
    ("_ZNSt7__cxx1115basic_stringbufIc~SaIcEE", "stringbuf:"),
    ("_ZNSt7__cxx1118basic_stringstreamIc~SaIcEE", "ss:"),
    ("_ZNSt7__cxx1119basic_istringstreamIc~SaIcEE", "iss:"),
    ("_ZNSt7__cxx1119basic_ostringstreamIc~SaIcEE", "oss:"),
    ("_ZNSt9basic_iosIc~E", "ios:"),
    ("_ZNKSt9basic_iosIc~E", "ios:"),
    ("string:C2E", "string:CE"),
    ("string:D2E", "string:DE"),
    (":C1E", ":CE"),
    (":D1E", ":DE"),
    ("_ZStlsI~ERSt13basic_ostreamIcT_ES5_", "<<"),
    ("_ZStlsIc~ERSt13basic_ostreamIT_T0_ES6_", "<<"),
    ("_ZStrsI~ERSt13basic_istreamIcT_ES5_", ">>"),
    ("_ZStrsIc~ERSt13basic_istreamIT_T0_ES6_", ">>"),
    ("NSt7__cxx1112basic_stringI", "<string>"),
    ("RKNS_12basic_stringIcS2_S3_EE", "<contents>"),
    ("ONS_12basic_stringIcS2_S3_EE", "<contents>"),
    ("N9__gnu_cxx17__normal_iteratorIPKcS4_EE", "<iterator>"),
    ("St16initializer_listIcE", "<list>"),
    ("St18_Rb_tree_node_base", "<node>"),
];

/// The standard exceptions, each with its base, and the text of `what` unless the object holds one.
const EXCEPTIONS: &[(&str, Option<&str>, Option<&str>)] = &[
    ("St9exception", None, Some("std::exception")),
    ("St9bad_alloc", Some("St9exception"), Some("std::bad_alloc")),
    ("St20bad_array_new_length", Some("St9bad_alloc"), Some("std::bad_array_new_length")),
    ("St8bad_cast", Some("St9exception"), Some("std::bad_cast")),
    ("St10bad_typeid", Some("St9exception"), Some("std::bad_typeid")),
    ("St13bad_exception", Some("St9exception"), Some("std::bad_exception")),
    ("St17bad_function_call", Some("St9exception"), Some("bad_function_call")),
    ("St12bad_weak_ptr", Some("St9exception"), Some("bad_weak_ptr")),
    ("St11logic_error", Some("St9exception"), None),
    ("St12domain_error", Some("St11logic_error"), None),
    ("St16invalid_argument", Some("St11logic_error"), None),
    ("St12length_error", Some("St11logic_error"), None),
    ("St12out_of_range", Some("St11logic_error"), None),
    ("St13runtime_error", Some("St9exception"), None),
    ("St11range_error", Some("St13runtime_error"), None),
    ("St14overflow_error", Some("St13runtime_error"), None),
    ("St15underflow_error", Some("St13runtime_error"), None),
];

/// A name as the prototypes of host functions write it.
pub fn abbreviate(name: &str) -> Cow<'_, str> {
    if !name.starts_with("_Z") {
        return name.into();
    }
    ABBREVIATIONS.iter().fold(name.to_string(), |name, (long, short)| name.replace(long, short)).into()
}

/// The embedded IR for C++ that is the same for all programs with pointers of a width.
pub fn built_in(pointer_width: u32) -> String {
    let mut text = [include_str!("runtime.ll"), include_str!("list.ll"), &rtti::fundamental_types()].concat();
    text.extend(EXCEPTIONS.iter().map(|&(class, base, what)| exception_class(class, base, what)));
    let mut used: Vec<_> = EXCEPTIONS.iter().map(|(class, ..)| format!("_ZTV{class}")).collect();
    if pointer_width == 64 {
        text += &stream_data::library();
        used.extend(stream_data::names());
    }
    text + &stream_data::array(USED_BY_THE_HOST, "ptr", used.iter().map(|name| format!("ptr @{name}")))
}

/// The embedded IR for C++.
pub fn library(program: &Program) -> String {
    let mut text = built_in(program.pointer_width());
    // The other forms of `new` and `delete` go through the plain ones, where a program replaces those.
    if program.pointer_width() == 64 && program.named("_Znwm").is_some_and(|new| program.global(new).is_defined()) {
        text += include_str!("replaced_new.ll");
    }
    text
}

fn exception_class(class: &str, base: Option<&str>, what: Option<&str>) -> String {
    let members = match what {
        Some(what) => include_str!("plain_exception.ll").replace("WHAT", &c_string(what)),
        None => {
            ["C1", "C2"].map(|form| include_str!("message_constructors.ll").replace("CN", form)).concat()
                + include_str!("message_exception.ll")
        }
    };
    let type_info = match base {
        Some(base) => rtti::type_info(class, "20__si_class", &format!(", ptr @_ZTI{base}"), ", ptr"),
        None => rtti::type_info(class, "17__class", "", ""),
    };
    type_info + &(members + include_str!("any_exception.ll")).replace("CLASS", class)
}

/// A typed constant.
fn c_string(text: &str) -> String {
    format!("[{} x i8] c\"{text}\\00\"", text.len() + 1)
}
