//! The file system in memory, and the descriptors that are open on it.

use std::collections::BTreeMap;

use crate::budget::Cap;
use crate::host::call::Call;
use crate::host::errno;
use crate::host::guest::Stream;
use crate::stop::Step;

/// The most bytes in all files together.
pub const MAX_BYTES: u64 = Cap::FileBytes.value();
const MAX_DESCRIPTORS: usize = 1024;

/// Linux's flags for `open`.
pub mod flag {
    pub const WRITE_ONLY: u64 = 1;
    pub const READ_WRITE: u64 = 2;
    pub const CREATE: u64 = 0o100;
    pub const EXCLUSIVE: u64 = 0o200;
    pub const TRUNCATE: u64 = 0o1000;
    pub const APPEND: u64 = 0o2000;
}

/// A value, or a number for `errno`.
pub type Answer<T = u64> = Result<T, i64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Stdin,
    Output(Stream),
    Null,
    File(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Descriptor {
    pub device: Device,
    pub flags: u64,
    position: u64,
    /// What `ungetc` put back, the next byte first.
    pub pushed: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files {
    pub names: BTreeMap<Vec<u8>, usize>,
    contents: Vec<Vec<u8>>,
    total_bytes: u64,
    /// Empty until one is used, so that an execution without files allocates nothing.
    descriptors: Vec<Option<Descriptor>>,
}

impl Descriptor {
    fn new(device: Device, flags: u64) -> Self {
        Self { device, flags, position: 0, pushed: Vec::new() }
    }

    pub fn is_readable(&self) -> bool {
        self.flags & flag::WRITE_ONLY == 0
    }

    /// Takes `count` of the bytes that [`peek`] showed.
    pub fn advance(&mut self, count: usize) {
        let pushed = count.min(self.pushed.len());
        self.pushed.drain(..pushed);
        self.position += (count - pushed) as u64;
    }
}

impl Files {
    fn descriptors(&mut self) -> &mut Vec<Option<Descriptor>> {
        if self.descriptors.is_empty() {
            let output = |stream| Some(Descriptor::new(Device::Output(stream), flag::WRITE_ONLY));
            self.descriptors =
                vec![Some(Descriptor::new(Device::Stdin, 0)), output(Stream::Stdout), output(Stream::Stderr)];
        }
        &mut self.descriptors
    }

    pub fn get(&mut self, number: u64) -> Answer<&mut Descriptor> {
        self.descriptors().get_mut(number as usize).and_then(Option::as_mut).ok_or(errno::BAD_DESCRIPTOR)
    }

    /// With no name, a new file that only this descriptor reaches.
    pub fn open(&mut self, name: Option<&[u8]>, flags: u64) -> Answer {
        let device = match name.map(|name| (name, self.names.get(name))) {
            Some((b"/dev/null", _)) => Device::Null,
            Some((_, Some(_))) if flags & flag::CREATE != 0 && flags & flag::EXCLUSIVE != 0 => {
                return Err(errno::EXISTS);
            }
            Some((_, Some(&file))) => Device::File(file),
            Some((name, None)) if flags & flag::CREATE == 0 || name.is_empty() => return Err(errno::NO_SUCH_FILE),
            _ => {
                self.names.extend(name.map(|name| (name.to_vec(), self.contents.len())));
                self.contents.push(Vec::new());
                Device::File(self.contents.len() - 1)
            }
        };
        if let Device::File(file) = device
            && flags & flag::TRUNCATE != 0
        {
            self.total_bytes -= std::mem::take(&mut self.contents[file]).len() as u64;
        }
        let descriptors = self.descriptors();
        let number = descriptors.iter().position(Option::is_none).unwrap_or(descriptors.len());
        if number == MAX_DESCRIPTORS {
            return Err(errno::TOO_MANY_FILES);
        }
        descriptors.resize(descriptors.len().max(number + 1), None);
        descriptors[number] = Some(Descriptor::new(device, flags));
        Ok(number as u64)
    }

    pub fn close(&mut self, number: u64) -> Answer {
        self.get(number)?;
        self.descriptors[number as usize] = None;
        Ok(0)
    }

    pub fn size(&self, device: Device) -> Option<u64> {
        if let Device::File(file) = device { Some(self.contents[file].len() as u64) } else { None }
    }

    /// The standard streams are pipes, and cannot seek.
    pub fn seek(&mut self, number: u64, offset: i64, whence: u64) -> Answer {
        let device = self.get(number)?.device;
        let size = self.size(device).ok_or(errno::ILLEGAL_SEEK)?;
        let descriptor = self.get(number)?;
        let origins = [0, descriptor.position.saturating_sub(descriptor.pushed.len() as u64), size];
        let position = origins.get(whence as usize).and_then(|&origin| (origin as i64).checked_add(offset));
        descriptor.position = position.and_then(|position| position.try_into().ok()).ok_or(errno::INVALID)?;
        descriptor.pushed.clear();
        Ok(descriptor.position)
    }
}

/// Shows `look` what is left to read, without taking it. There is nothing unless the descriptor is readable.
pub fn peek<T>(c: &mut Call, number: u64, look: impl FnOnce(&[u8]) -> T) -> T {
    let Some(descriptor) = c.state().files.get(number).ok().filter(|open| open.is_readable()).cloned() else {
        return look(&[]);
    };
    let all = match descriptor.device {
        Device::Stdin => c.guest.setup().stdin(),
        Device::File(file) => &c.state().files.contents[file],
        _ => &[][..],
    };
    let rest = all.get(descriptor.position as usize..).unwrap_or_default();
    if descriptor.pushed.is_empty() { look(rest) } else { look(&[&descriptor.pushed, rest].concat()) }
}

/// Takes as many of the bytes that are left as `count` says.
pub fn read(c: &mut Call, number: u64, count: impl FnOnce(&[u8]) -> usize) -> Vec<u8> {
    let bytes = peek(c, number, |rest| rest[..count(rest).min(rest.len())].to_vec());
    if let Ok(descriptor) = c.state().files.get(number) {
        descriptor.advance(bytes.len());
    }
    bytes
}

/// Puts `byte` before what is left to read.
pub fn unread(c: &mut Call, number: u64, byte: u8) {
    let Ok(descriptor) = c.state().files.get(number) else { return };
    // Stepping back over the same byte spares every later read a copy of the rest.
    let steps_back = descriptor.pushed.is_empty() && descriptor.position > 0;
    descriptor.position -= u64::from(steps_back);
    if !(steps_back && peek(c, number, |rest| rest.first() == Some(&byte)))
        && let Ok(descriptor) = c.state().files.get(number)
    {
        descriptor.position += u64::from(steps_back);
        descriptor.pushed.insert(0, byte);
    }
}

pub fn write(c: &mut Call, number: u64, bytes: &[u8]) -> Step<Answer> {
    let files = &mut c.state().files;
    let (device, flags, position) = match files.get(number) {
        Ok(open) if open.flags & (flag::WRITE_ONLY | flag::READ_WRITE) != 0 => (open.device, open.flags, open.position),
        _ => return Ok(Err(errno::BAD_DESCRIPTOR)),
    };
    match device {
        _ if bytes.is_empty() => {}
        Device::Output(stream) => c.guest.output(stream, bytes)?,
        Device::File(file) => {
            let contents = &mut files.contents[file];
            let start = if flags & flag::APPEND == 0 { position } else { contents.len() as u64 };
            let end = start + bytes.len() as u64;
            files.total_bytes += end.saturating_sub(contents.len() as u64);
            if files.total_bytes > MAX_BYTES {
                return Err(Cap::FileBytes.into());
            }
            contents.resize(contents.len().max(end as usize), 0);
            contents[start as usize..end as usize].copy_from_slice(bytes);
            files.descriptors[number as usize] = Some(Descriptor { position: end, ..Descriptor::new(device, flags) });
        }
        Device::Stdin | Device::Null => {}
    }
    Ok(Ok(bytes.len() as u64))
}
