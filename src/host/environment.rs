//! Environment variables. They are strings in the program's memory, which `environ` leads to.

use super::call::{Call, at};
use super::errno;
use super::function::{Function, function};
use super::process::string_array;
use crate::memory::{Lane, ObjectKind};
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p __mayhap_environment()", array),
    function!(Program, "p getenv|secure_getenv(p)", |c| c.string(0).and_then(|name| find(c, &name))),
    function!(Program, "i setenv(ppi)", |c| {
        let Some(name) = valid_name(c)? else { return Ok(-1) };
        if c.unsigned(2)? != 0 || find(c, &name)?.is_none() {
            let text = [&name[..], b"=", &c.string(1)?].concat();
            c.new_string(ObjectKind::Static, &text).and_then(|entry| replace(c, &name, Some(entry)))?;
        }
        Ok(0)
    }),
    function!(Program, "i unsetenv(p)", |c| valid_name(c)?.map_or(Ok(-1), |name| replace(c, &name, None).map(|()| 0))),
    function!(Program, "i putenv(p)", |c| {
        let text = c.string(0)?;
        let name = text.split(|&byte| byte == b'=').next().unwrap_or_default();
        replace(c, name, (name.len() < text.len()).then(|| c.lane(0).clone()))
    }),
    function!(Program, "i clearenv()", |c| install(c, c.null()).map(drop)),
];

fn valid_name(c: &mut Call) -> Step<Option<Vec<u8>>> {
    let name = c.string(0)?;
    if name.is_empty() || name.contains(&b'=') { errno::set(c, errno::INVALID).map(|()| None) } else { Ok(Some(name)) }
}

/// The variable, if the program has a way to see or assign it.
fn environ(c: &mut Call) -> Step<Option<Lane>> {
    c.guest.program().named("environ").map(|symbol| c.guest.symbol_address(symbol)).transpose()
}

fn install(c: &mut Call, array: Lane) -> Step<Lane> {
    environ(c)?.map_or(Ok(()), |environ| c.store_pointer(&environ, 0, &array))?;
    Ok(c.state().environment.insert(array).clone())
}

fn array(c: &mut Call) -> Step<Lane> {
    match (c.state().environment.clone(), environ(c)?) {
        (Some(_), Some(environ)) => c.load_pointer(&environ, 0),
        (Some(array), None) => Ok(array),
        (None, _) => {
            let variables = c.guest.setup().variables.clone();
            let entries: Step<Vec<_>> = variables.iter().map(|text| c.new_string(ObjectKind::Static, text)).collect();
            string_array(c, &entries?).and_then(|array| install(c, array))
        }
    }
}

fn entries(c: &mut Call) -> Step<Vec<Lane>> {
    let (array, mut entries) = (array(c)?, Vec::new());
    while !c.guest.is_null(&array)? {
        let entry = c.load_pointer(&array, entries.len() as i64)?;
        if c.guest.is_null(&entry)? {
            break;
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn position(c: &mut Call, entries: &[Lane], name: &[u8]) -> Step<Option<usize>> {
    let prefix = [name, b"="].concat();
    for (index, entry) in entries.iter().enumerate() {
        if c.guest.read_until(entry, 0, prefix.len() as u64)? == prefix {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Where the value is.
fn find(c: &mut Call, name: &[u8]) -> Step<Option<Lane>> {
    let entries = entries(c)?;
    Ok(position(c, &entries, name)?.map(|index| at(&entries[index], name.len() as u64 + 1)))
}

pub fn value(c: &mut Call, name: &[u8]) -> Step<Option<Vec<u8>>> {
    find(c, name)?.map(|value| c.guest.read_until(&value, 0, u64::MAX)).transpose()
}

fn replace(c: &mut Call, name: &[u8], entry: Option<Lane>) -> Step {
    let mut entries = entries(c)?;
    match position(c, &entries, name)? {
        Some(index) => drop(entries.splice(index..=index, entry)),
        None => entries.extend(entry),
    }
    string_array(c, &entries).and_then(|array| install(c, array)).map(drop)
}
