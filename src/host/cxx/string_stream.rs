//! `ostringstream`, `istringstream` and `stringstream`. Each ends in a `stringbuf` and a `basic_ios`.

use super::buffer::{READS, STRING_BUFFER_SIZE, StringBuffer, WRITES};
use super::exception::{Attempt, throwing};
use super::ios::Ios;
use super::stream_data::{Class, INPUT, INPUT_AND_OUTPUT, OUTPUT};
use super::text::Text;
use crate::host::call::{Call, at};
use crate::host::function::{Function, function};
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    throwing!("v oss:CEv(p); v oss:CESt13_Ios_Openmode(pi); v oss:CE<contents>St13_Ios_Openmode(ppi)", |c| {
        construct(c, &OUTPUT, WRITES)
    }),
    throwing!("v iss:CEv(p); v iss:CESt13_Ios_Openmode(pi); v iss:CE<contents>St13_Ios_Openmode(ppi)", |c| {
        construct(c, &INPUT, READS)
    }),
    throwing!("v ss:CEv(p); v ss:CESt13_Ios_Openmode(pi); v ss:CE<contents>St13_Ios_Openmode(ppi)", |c| {
        construct(c, &INPUT_AND_OUTPUT, if c.arguments.len() == 1 { READS | WRITES } else { 0 })
    }),
    function!(Program, "v oss:DEv|iss:DEv|ss:DEv(p)", |c| buffer(c, 0)?.text(c).dispose(c)),
    function!(Program, "p oss:5rdbufEv|iss:5rdbufEv|ss:5rdbufEv(p)", |c| Ok(buffer(c, 0)?.0)),
    throwing!("v oss:3strEv|iss:3strEv|ss:3strEv(pp)", |c| {
        let buffer = buffer(c, 1)?;
        copy_out(c, &buffer)
    }),
    throwing!("v &&oss:3strEv|&&iss:3strEv|&&ss:3strEv(pp)", |c| {
        let buffer = buffer(c, 1)?;
        Text::argument(c, 0).take(c, &buffer.text(c))?;
        Ok(buffer.restart(c)?)
    }),
    function!(Program, "zp oss:4viewEv|iss:4viewEv|ss:4viewEv(p)", |c| buffer(c, 0)?.text(c).view(c)),
    throwing!("v stringbuf:3strEv(pp)", |c| copy_out(c, &StringBuffer(c.lane(1).clone()))),
    throwing!("v oss:3strE<contents>|iss:3strE<contents>|ss:3strE<contents>(pp)", |c| {
        let (buffer, bytes) = (buffer(c, 0)?, Text::argument(c, 1).bytes(c)?);
        buffer.text(c).assign(c, &bytes)?;
        Ok(buffer.restart(c)?)
    }),
    function!(Program, "v stringbuf:7_M_syncEPcmm(ppzz)", |c| {
        let (got, put) = (c.unsigned(2)?, c.unsigned(3)?);
        StringBuffer(c.lane(0).clone()).point(c, got, put)
    }),
];

/// That of the stream in the argument at `index`.
fn buffer(c: &mut Call, index: usize) -> Step<StringBuffer> {
    Ok(StringBuffer(at(&Ios::of(c, c.lane(index))?.0, STRING_BUFFER_SIZE.wrapping_neg())))
}

fn construct(c: &mut Call, class: &Class, implied_mode: u64) -> Attempt {
    let (this, count) = (c.lane(0), c.arguments.len());
    let mode = implied_mode | if count > 1 { c.unsigned(count - 1)? } else { 0 };
    let bytes = if count == 3 { Text::argument(c, 1).bytes(c)? } else { Vec::new() };
    let vtable = c.global(&format!("_ZTV{}", class.name))?;
    c.zero(this, class.ios_offset())?;
    for (index, &offset) in (0..).zip(class.parts) {
        c.store_pointer(&at(this, offset), 0, &c.field(&vtable, index * 5 + 3))?;
    }
    let buffer = buffer(c, 0)?;
    buffer.construct(c, mode, &bytes)?;
    Ok(Ios::of(c, this)?.initialize(c, &buffer.0)?)
}

fn copy_out(c: &mut Call, buffer: &StringBuffer) -> Attempt {
    let bytes = buffer.text(c).bytes(c)?;
    Text::construct(c, c.lane(0), &bytes).map(drop)
}
