//! Each check stands up to whatever parses, and a well-formed module survives being printed.
#![no_main]

use mayhap::{Check, Module};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mayhap_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(module) = Module::parse("fuzz.ll", text) else { return };
    module.verify(&[Check::Folded]);
    if module.verify(&Check::WELL_FORMED).is_empty() {
        let printed = module.to_string();
        let again = Module::parse("printed.ll", &*printed).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(again.verify(&Check::WELL_FORMED), []);
        assert_eq!(again.to_string(), printed);
    }
});
