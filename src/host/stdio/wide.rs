//! Input and output of wide characters.

use bstr::ByteSlice;

use super::file::{AT_END, EOF, File, STDOUT};
use super::render::{Printing, render};
use crate::host::call::Call;
use crate::host::errno;
use crate::host::files::table::Orientation;
use crate::host::files::transfer;
use crate::host::function::{Function, function};
use crate::host::locale::{self, Decoded};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i wprintf(p.)", |c| print(c, File::standard(STDOUT), 0, false)),
    function!(Program, "i __wprintf_chk(ip.)", |c| print(c, File::standard(STDOUT), 1, false)),
    function!(Program, "i vwprintf(pp)", |c| print(c, File::standard(STDOUT), 0, true)),
    function!(Program, "i fwprintf(pp.)", |c| File::at(c, 0).and_then(|file| print(c, file, 1, false))),
    function!(Program, "i __fwprintf_chk(pip.)", |c| File::at(c, 0).and_then(|file| print(c, file, 2, false))),
    function!(Program, "i vfwprintf(ppp)", |c| File::at(c, 0).and_then(|file| print(c, file, 1, true))),
    function!(Program, "i swprintf(pzp.)", |c| print_to_string(c, 2, false)),
    function!(Program, "i __swprintf_chk(pzizp.)", |c| print_to_string(c, 4, false)),
    function!(Program, "i vswprintf(pzpp)", |c| print_to_string(c, 2, true)),
    function!(Program, "i putwchar(i)", |c| put(c, File::standard(STDOUT))),
    function!(Program, "i fputwc|putwc(ip)", |c| File::at(c, 1).and_then(|file| put(c, file))),
    function!(Program, "i fputws(pp)", |c| {
        let (codes, file) = (c.wide_string(c.lane(0))?, File::at(c, 1)?);
        Ok(if write(c, &file, &codes)? { 1 } else { EOF })
    }),
    function!(Program, "i getwchar()", |c| Ok(File::stdin(c).and_then(|file| get(c, &file))?.map_or(EOF, i64::from))),
    function!(Program, "i fgetwc|getwc(p)", |c| {
        Ok(File::at(c, 0).and_then(|file| get(c, &file))?.map_or(EOF, i64::from))
    }),
    function!(Program, "p fgetws(pip)", get_line),
    function!(Program, "i ungetwc(ip)", |c| {
        let (code, file) = (c.unsigned(0)? as u32, File::at(c, 1)?);
        let Some(bytes) = locale::encode(c, code) else { return Ok(EOF) };
        bytes.into_iter().rev().for_each(|byte| transfer::unread(c, file.number, byte));
        file.clear(c, AT_END).map(|()| code.into())
    }),
    function!(Program, "i fwide(pi)", |c| {
        let (file, wish) = (File::at(c, 0)?, c.signed(1)?);
        if wish != 0 {
            file.orient(c, if wish > 0 { Orientation::Wide } else { Orientation::Bytes });
        }
        let orientation = c.files().descriptor(file.number).ok().and_then(|own| own.orientation);
        Ok(orientation.map_or(0, |own| if own == Orientation::Wide { 1 } else { -1 }))
    }),
];

/// Whether it succeeded.
fn write(c: &mut Call, file: &File, codes: &[u32]) -> Step<bool> {
    if !file.orient(c, Orientation::Wide) {
        return Ok(false);
    }
    let bytes: Option<Vec<_>> = codes.iter().map(|&code| locale::encode(c, code)).collect();
    // glibc would look for ASCII that resembles it.
    let bytes = bytes.ok_or_else(|| Stop::unsupported("writing a wide character that the locale cannot encode"))?;
    file.write_encoded(c, &bytes.concat())
}

/// The text, and the result of the call if all of it is written.
fn render_wide(c: &mut Call, index: usize, in_list: bool) -> Step<(Vec<u32>, i64)> {
    let printed = render(c, Printing { index, in_list, is_wide: true })?;
    let codes: Vec<u32> = printed.text.chars().map(u32::from).collect();
    let result = if printed.is_complete { codes.len() as i64 } else { EOF };
    Ok((codes, result))
}

fn print(c: &mut Call, file: File, index: usize, in_list: bool) -> Step<i64> {
    let (codes, result) = render_wide(c, index, in_list)?;
    Ok(if write(c, &file, &codes)? { result } else { EOF })
}

/// Unlike `snprintf`, it fails where there is too little room.
fn print_to_string(c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
    let (room, (mut codes, result)) = (c.unsigned(1)? as usize, render_wide(c, index, in_list)?);
    let fits = codes.len() < room;
    codes.truncate(room.saturating_sub(1));
    codes.extend((room > 0).then_some(0));
    c.write_wide(c.lane(0), &codes).map(|()| if fits { result } else { EOF })
}

fn put(c: &mut Call, file: File) -> Step<i64> {
    let code = c.unsigned(0)? as u32;
    Ok(if write(c, &file, &[code])? { code.into() } else { EOF })
}

fn get(c: &mut Call, file: &File) -> Step<Option<u32>> {
    let mut bytes = Vec::new();
    while file.orient(c, Orientation::Wide)
        && let Some(byte) = file.read(c, 1, None)?.pop()
    {
        bytes.push(byte);
        match locale::decode_first(c, &bytes) {
            Decoded::Character(code, _) => return Ok(Some(code)),
            Decoded::Incomplete => {}
            Decoded::Invalid => {
                bytes.into_iter().rev().for_each(|byte| transfer::unread(c, file.number, byte));
                return file.fail(c, errno::BAD_ENCODING).map(|()| None);
            }
        }
    }
    Ok(None)
}

fn get_line(c: &mut Call) -> Step<Option<Lane>> {
    let (room @ 1.., file) = (c.signed(1)?, File::at(c, 2)?) else { return Ok(None) };
    let mut line = Vec::new();
    while (line.len() as i64) < room - 1 && line.last() != Some(&'\n'.into()) {
        match get(c, &file)? {
            Some(code) => line.push(code),
            None if line.is_empty() => return Ok(None),
            None => break,
        }
    }
    line.push(0);
    c.write_wide(c.lane(0), &line).map(|()| Some(c.lane(0).clone()))
}
