//! `getopt` and its long forms, which move the operands behind the options as glibc's do.

use std::ops::Range;

use bstr::ByteSlice;

use super::call::{Call, at};
use super::environment;
use super::files::transfer;
use super::function::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

const END: i64 = -1;
/// What stands for an operand, where the options start with a minus.
const OPERAND: i64 = 1;
const UNKNOWN: i64 = b'?' as i64;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i getopt(ipp)", |c| next(c, Dialect::Gnu)),
    function!(Program, "i __posix_getopt(ipp)", |c| next(c, Dialect::Posix)),
    function!(Program, "i getopt_long(ipppp)", |c| next(c, Dialect::Gnu)),
    function!(Program, "i getopt_long_only(ipppp)", |c| next(c, Dialect::OneDash)),
];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Gnu,
    /// The first operand ends the options.
    Posix,
    /// A long option may start with one dash.
    OneDash,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// How far into the current argument the next short option is, or zero between arguments.
    offset: usize,
    /// The operands that have been passed over.
    skipped: Range<usize>,
    /// For `optopt`.
    rejected: i64,
}

struct LongOption {
    name: Vec<u8>,
    /// Zero for none, one if it is required, and two if it is optional.
    argument: i64,
    flag: Lane,
    value: i64,
}

struct Parser<'c, 'a> {
    c: &'c mut Call<'a>,
    dialect: Dialect,
    count: usize,
    /// For `optind`.
    index: usize,
    progress: Progress,
    /// The short options, without a sign before them.
    letters: Vec<u8>,
    /// For `optarg`.
    argument: Option<Lane>,
}

fn next(c: &mut Call, dialect: Dialect) -> Step<i64> {
    let (index_variable, width) = (c.global("optind")?, c.int_width());
    let (count, index, mut letters) = (c.signed(0)?, c.load_int(&index_variable, width)?, c.string(2)?);
    if count < 1 {
        return Ok(END);
    }
    if !(0..=count).contains(&index) {
        return Err(c.misuse(Some(0), format_args!("is {count}, and `optind` is {index}")));
    }
    let progress = c.state().options.take().filter(|_| index > 0);
    let (count, index) = (count as usize, index.max(1) as usize);
    let progress = progress.unwrap_or(Progress { skipped: index..index, ..Progress::default() });
    let mut sign = letters.first().copied().filter(|sign| b"+-".contains(sign));
    letters.drain(..usize::from(sign.is_some()));
    if sign.is_none() && (dialect == Dialect::Posix || environment::value(c, b"POSIXLY_CORRECT")?.is_some()) {
        sign = Some(b'+');
    }

    let mut parser = Parser { c, dialect, count, index, progress, letters, argument: None };
    let result = parser.option(sign)?;
    let Parser { index, progress, argument, .. } = parser;
    c.store_int(&index_variable, width, index as u64)?;
    c.global("optopt").and_then(|variable| c.store_int(&variable, width, progress.rejected as u64))?;
    c.global("optarg").and_then(|variable| c.store_pointer(&variable, 0, &argument.unwrap_or_else(|| c.null())))?;
    c.state().options = Some(progress);
    Ok(result)
}

impl Parser<'_, '_> {
    fn pointer(&mut self, index: usize) -> Step<Lane> {
        self.c.load_pointer(self.c.lane(1), index as i64)
    }

    fn text(&mut self, index: usize) -> Step<Vec<u8>> {
        self.pointer(index).and_then(|pointer| self.c.guest.read_until(&pointer, 0, u64::MAX))
    }

    fn is_operand(&mut self) -> Step<bool> {
        Ok(!matches!(self.text(self.index)?[..], [b'-', _, ..]))
    }

    /// Takes the rest of the current argument, from `offset` on, as the option's own.
    fn take_argument(&mut self, offset: usize) -> Step {
        self.argument = Some(at(&self.pointer(self.index)?, offset as u64));
        self.leave_argument();
        Ok(())
    }

    fn leave_argument(&mut self) {
        (self.index, self.progress.offset) = (self.index + 1, 0);
    }

    /// Moves the options that were read since the operands before those.
    fn gather_operands(&mut self) -> Step {
        let Range { start, end } = self.progress.skipped;
        let (start, end) = (start.min(self.index), end.min(self.index));
        if start < end && end < self.index {
            let mut pointers = (start..self.index).map(|index| self.pointer(index)).collect::<Step<Vec<_>>>()?;
            pointers.rotate_left(end - start);
            (start..)
                .zip(&pointers)
                .try_for_each(|(index, own)| self.c.store_pointer(self.c.lane(1), index as i64, own))?;
        }
        self.progress.skipped = self.index - (end - start)..self.index;
        Ok(())
    }

    fn option(&mut self, sign: Option<u8>) -> Step<i64> {
        if self.progress.offset > 0 && self.index < self.count && self.progress.offset < self.text(self.index)?.len() {
            return self.short_option();
        }
        self.progress.offset = 0;
        self.gather_operands()?;
        while sign.is_none() && self.index < self.count && self.is_operand()? {
            self.index += 1;
            self.progress.skipped.end = self.index;
        }
        if self.index < self.count && self.text(self.index)? == b"--" {
            self.index += 1;
            self.gather_operands()?;
            (self.index, self.progress.skipped.end) = (self.count, self.count);
        }
        if self.index == self.count {
            self.index = self.progress.skipped.start;
            return Ok(END);
        }
        if self.is_operand()? {
            return if sign == Some(b'-') { self.take_argument(0).map(|()| OPERAND) } else { Ok(END) };
        }
        if self.c.arguments.len() > 3 && self.c.non_null(3)?.is_some() {
            let dashes = match self.text(self.index)?[..] {
                [_, b'-', ..] => "--",
                [_, letter] if self.letters.contains(&letter) => "",
                _ if self.dialect == Dialect::OneDash => "-",
                _ => "",
            };
            if !dashes.is_empty()
                && let Some(result) = self.long_option(dashes)?
            {
                return Ok(result);
            }
        }
        self.progress.offset = 1;
        self.short_option()
    }

    /// Says what is wrong, unless the program has asked for silence.
    fn reject(&mut self, option: i64, complaint: &[&[u8]]) -> Step<i64> {
        self.progress.rejected = option;
        let variable = self.c.global("opterr")?;
        if !self.letters.starts_with(b":") && self.c.load_int(&variable, self.c.int_width())? != 0 {
            let line = [&self.text(0)?[..], b": ", &complaint.concat(), b"\n"].concat();
            _ = transfer::write(self.c, 2, &line)?;
        }
        Ok(UNKNOWN)
    }

    fn lacks_argument(&mut self, option: i64, complaint: &[&[u8]]) -> Step<i64> {
        self.reject(option, complaint).map(|result| if self.letters.starts_with(b":") { b':'.into() } else { result })
    }

    fn short_option(&mut self) -> Step<i64> {
        let text = self.text(self.index)?;
        let letter = text[self.progress.offset];
        let option = i64::from(letter as i8);
        let after =
            self.letters.find_byte(letter).filter(|_| !b":;".contains(&letter)).map(|own| &self.letters[own + 1..]);
        let colons = after.map(|after| after.iter().take_while(|&&byte| byte == b':').count());
        if letter == b'W' && after.is_some_and(|after| after.starts_with(b";")) && self.c.arguments.len() > 3 {
            return Err(Stop::unsupported("long options after `-W`"));
        }
        self.progress.offset += 1;
        let is_last = self.progress.offset == text.len();
        if is_last {
            self.leave_argument();
        }
        match colons {
            None => self.reject(option, &[b"invalid option -- '", &[letter], b"'"]),
            Some(1..) if !is_last => self.take_argument(self.progress.offset).map(|()| option),
            Some(1) if self.index < self.count => self.take_argument(0).map(|()| option),
            Some(1) => self.lacks_argument(option, &[b"option requires an argument -- '", &[letter], b"'"]),
            Some(_) => Ok(option),
        }
    }

    /// A `struct option` is a name, an `int`, a pointer and an `int`.
    fn long_options(&mut self) -> Step<Vec<LongOption>> {
        let (c, mut options) = (&mut *self.c, Vec::new());
        loop {
            let entry = c.field(c.lane(3), options.len() as i64 * 4);
            let name = c.load_pointer(&entry, 0)?;
            if c.guest.is_null(&name)? {
                return Ok(options);
            }
            options.push(LongOption {
                name: c.guest.read_until(&name, 0, u64::MAX)?,
                argument: c.load_int(&c.field(&entry, 1), c.int_width())?,
                flag: c.load_pointer(&entry, 2)?,
                value: c.load_int(&c.field(&entry, 3), c.int_width())?,
            });
        }
    }

    /// Nothing, if it is to be read as short options after all.
    fn long_option(&mut self, dashes: &str) -> Step<Option<i64>> {
        let (text, options, dashes) = (self.text(self.index)?, self.long_options()?, dashes.as_bytes());
        let equals = text.find_byte(b'=');
        let name = &text[dashes.len()..equals.unwrap_or(text.len())];
        let exact = options.iter().position(|option| option.name == name);
        let Some(found) = exact.or_else(|| options.iter().position(|option| option.name.starts_with(name))) else {
            if dashes == b"-" && self.letters.contains(&text[1]) {
                return Ok(None);
            }
            self.leave_argument();
            return self.reject(0, &[b"unrecognized option '", &text, b"'"]).map(Some);
        };
        let option = &options[found];
        let is_alike = |other: &LongOption| {
            self.dialect != Dialect::OneDash
                && (other.argument, other.value, &other.flag) == (option.argument, option.value, &option.flag)
        };
        let rivals = options[found + 1..].iter().filter(|other| other.name.starts_with(name) && !is_alike(other));
        let candidates: Vec<_> =
            [option].into_iter().chain(rivals).map(|own| [b" '", dashes, &own.name, b"'"].concat()).collect();
        if exact.is_none() && candidates.len() > 1 {
            self.leave_argument();
            return self
                .reject(0, &[b"option '", &text, b"' is ambiguous; possibilities:", &candidates.concat()])
                .map(Some);
        }
        self.accept(option, found, &candidates[0], equals).map(Some)
    }

    /// `quoted` is its name as complaints show it, and `equals` is where its argument is attached.
    fn accept(&mut self, option: &LongOption, place: usize, quoted: &[u8], equals: Option<usize>) -> Step<i64> {
        match equals.filter(|_| option.argument != 0) {
            Some(equals) => self.take_argument(equals + 1)?,
            None => self.leave_argument(),
        }
        match (equals, option.argument) {
            (Some(_), 0) => return self.reject(option.value, &[b"option", quoted, b" doesn't allow an argument"]),
            (None, 1) if self.index < self.count => self.take_argument(0)?,
            (None, 1) => return self.lacks_argument(option.value, &[b"option", quoted, b" requires an argument"]),
            _ => {}
        }
        let c = &mut *self.c;
        c.non_null(4)?.map_or(Ok(()), |target| c.store_int(target, c.int_width(), place as u64))?;
        if c.guest.is_null(&option.flag)? {
            return Ok(option.value);
        }
        c.store_int(&option.flag, c.int_width(), option.value as u64).map(|()| 0)
    }
}
