//! Every function of a well-formed module runs to an outcome or a limit, with concrete and with open choices.
#![no_main]

use std::time::Duration;

use libfuzzer_sys::Corpus;
use mayhap::{Call, Check, Error, Module, Options};

const FUNCTIONS: usize = 6;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mayhap_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| -> Corpus {
    let module = Module::parse("fuzz.ll", text).ok().filter(|module| module.verify(&Check::WELL_FORMED).is_empty());
    let Some(module) = module else { return Corpus::Reject };
    let mut options = Options::default();
    (options.timeout, options.max_steps, options.max_memory) = (Duration::from_millis(20), 2000, 16 << 20);
    for function in module.functions().take(FUNCTIONS) {
        let count = match Call::new(&module, function, &[], &options) {
            Err(Error::ArgumentCount { expected, .. }) => expected,
            _ => 0,
        };
        let argument = ["zeroinitializer", "undef", "poison", "-1", "1"][text.len() % 5];
        let with = |argument| Call::new(&module, function, &vec![argument; count], &options);
        if let Ok(call) = with(argument).or_else(|_| with("undef")) {
            _ = call.start(|_| u128::MAX).finish();
            call.outcomes();
        }
    }
    Corpus::Keep
});
