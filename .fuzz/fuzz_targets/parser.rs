//! Any bytes are read or refused, and no refusal can steer a terminal.
#![no_main]

use mayhap::Module;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let shown = Module::parse("fuzz.ll", text).map_or_else(|error| error.to_string(), |module| module.to_string());
    assert!(!shown.contains(|character: char| character.is_control() && character != '\n'), "{shown:?}");
});
