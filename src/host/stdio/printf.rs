//! The `printf` family, with glibc's output.

use super::file::{EOF, File, STDOUT};
use super::render::{Printing, render};
use crate::domain::Term;
use crate::host::call::{Call, MALLOC};
use crate::host::errno::report;
use crate::host::files::transfer;
use crate::host::function::{Function, function};
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "i printf|iprintf|__small_printf(p.)", |c| print(c, File::standard(STDOUT), 0, false)),
    function!(Anywhere, "i __printf_chk(ip.)", |c| print(c, File::standard(STDOUT), 1, false)),
    function!(Program, "i vprintf(pp)", |c| print(c, File::standard(STDOUT), 0, true)),
    function!(Program, "i __vprintf_chk(ipp)", |c| print(c, File::standard(STDOUT), 1, true)),
    function!(Anywhere, "i fprintf|fiprintf|__small_fprintf(pp.)", |c| print_to_stream(c, 1, false)),
    function!(Program, "i __fprintf_chk(pip.)", |c| print_to_stream(c, 2, false)),
    function!(Program, "i vfprintf(ppp)", |c| print_to_stream(c, 1, true)),
    function!(Program, "i __vfprintf_chk(pipp)", |c| print_to_stream(c, 2, true)),
    function!(Program, "i dprintf(ip.)", |c| print_to_descriptor(c, 1, false)),
    function!(Program, "i __dprintf_chk(iip.)", |c| print_to_descriptor(c, 2, false)),
    function!(Program, "i vdprintf(ipp)", |c| print_to_descriptor(c, 1, true)),
    function!(Anywhere, "i sprintf|siprintf|__small_sprintf(pp.)", |c| print_to_string(c, 1, false)),
    function!(Anywhere, "i __sprintf_chk(pizp.)", |c| print_to_string(c, 3, false)),
    function!(Program, "i vsprintf(ppp)", |c| print_to_string(c, 1, true)),
    function!(Program, "i __vsprintf_chk(pizpp)", |c| print_to_string(c, 3, true)),
    function!(Anywhere, "i snprintf(pzp.)", |c| print_truncated(c, 2, false)),
    function!(Anywhere, "i __snprintf_chk(pzizp.)", |c| print_truncated(c, 4, false)),
    function!(Program, "i vsnprintf(pzpp)", |c| print_truncated(c, 2, true)),
    function!(Program, "i __vsnprintf_chk(pzizpp)", |c| print_truncated(c, 4, true)),
    function!(Program, "i asprintf(pp.)", |c| print_to_heap(c, 1, false)),
    function!(Program, "i __asprintf_chk(pip.)", |c| print_to_heap(c, 2, false)),
    function!(Program, "i vasprintf(ppp)", |c| print_to_heap(c, 1, true)),
    function!(Program, "i __vasprintf_chk(pipp)", |c| print_to_heap(c, 2, true)),
];

fn print(c: &mut Call, file: File, index: usize, in_list: bool) -> Step<Term> {
    let printed = render(c, Printing::narrow(index, in_list))?;
    file.send(c, &printed.text, [printed.result(), EOF])
}

fn print_to_stream(c: &mut Call, index: usize, in_list: bool) -> Step<Term> {
    File::target(c, 0).and_then(|file| print(c, file, index, in_list))
}

fn print_to_descriptor(c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
    let (number, printed) = (c.unsigned(0)?, render(c, Printing::narrow(index, in_list))?);
    let answer = transfer::write(c, number, &printed.text)?;
    report(c, answer.map(|_| printed.result() as u64))
}

fn print_to_string(c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
    let printed = render(c, Printing::narrow(index, in_list))?;
    let size = printed.text.len() as u64 + 1;
    if index > 1 {
        c.fortify(index - 1, size)?;
    }
    printed.sources.iter().try_for_each(|(source, read)| c.require_apart((c.lane(0), size), (source, *read)))?;
    c.write_string(c.lane(0), &printed.text).map(|()| printed.result())
}

fn print_truncated(c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
    let room = c.unsigned(1)?;
    c.guest.defined(c.lane(0))?;
    c.fortify(index - 1, room)?;
    let printed = render(c, Printing::narrow(index, in_list))?;
    let size = room.min(printed.text.len() as u64 + 1);
    printed.sources.iter().try_for_each(|(source, read)| c.require_apart((c.lane(0), size), (source, *read)))?;
    c.write_truncated(c.lane(0), &printed.text, room).map(|()| printed.result())
}

fn print_to_heap(c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
    let printed = render(c, Printing::narrow(index, in_list))?;
    if printed.is_complete {
        let string = c.new_string(MALLOC, &printed.text)?;
        c.store_pointer(c.lane(0), 0, &string)?;
    }
    Ok(printed.result())
}
