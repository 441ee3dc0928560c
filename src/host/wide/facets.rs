//! What libstdc++'s wide facets need of "C.UTF-8", which they can have while the program's locale is another.

use super::class::{class_bits, lowercase, uppercase};
use super::multibyte::INCOMPLETE;
use crate::host::function::{Function, function};
use crate::host::locale::{self, Decoded, in_utf8};

const LONGEST: u64 = 4;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i __mayhap_utf8_classes(i)", |c| {
        c.unsigned(0).map(|code| in_utf8(c, |c| class_bits(c, code as u32)))
    }),
    function!(Program, "i __mayhap_utf8_towupper(i)", |c| {
        c.unsigned(0).map(|code| i64::from(in_utf8(c, |c| uppercase(c, code as u32))))
    }),
    function!(Program, "i __mayhap_utf8_towlower(i)", |c| {
        c.unsigned(0).map(|code| i64::from(in_utf8(c, |c| lowercase(c, code as u32))))
    }),
    function!(Program, "i __mayhap_utf8_encode(pi)", |c| {
        let code = c.unsigned(1)? as u32;
        let Some(bytes) = in_utf8(c, |c| locale::encode(c, code)) else { return Ok(-1) };
        c.guest.write(c.lane(0), &bytes).map(|()| bytes.len() as i64)
    }),
    function!(Program, "i __mayhap_utf8_decode(ppz)", |c| {
        let bytes = c.unsigned(2).and_then(|count| c.guest.read(c.lane(1), count.min(LONGEST)))?;
        match in_utf8(c, |c| locale::decode_first(c, &bytes)) {
            Decoded::Character(code, length) => c.write_wide(c.lane(0), &[code]).map(|()| length as i64),
            Decoded::Incomplete => Ok(INCOMPLETE),
            Decoded::Invalid => Ok(-1),
        }
    }),
];
