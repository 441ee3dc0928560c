//! Dates. The time zone is always UTC.

mod date;
mod format;
mod record;

use self::date::Date;
use self::format::Formatter;
use self::record::{Record, local_zone};
use super::call::Call;
use super::function::{Function, function};
use super::{errno, locale};
use crate::memory::Lane;
use crate::stop::Step;

/// What `asctime` writes at most.
const TEXT_SIZE: u64 = 26;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p gmtime(p); p gmtime_r(pp)", |c| break_down(c, c.arguments.get(1), "GMT")),
    function!(Program, "p localtime(p); p localtime_r(pp)", |c| {
        local_zone(c).and_then(|zone| break_down(c, c.arguments.get(1), zone))
    }),
    function!(Program, "l timegm(p)", |c| normalize(c, 0, "GMT")),
    function!(Program, "l mktime|timelocal(p)", |c| {
        let ahead = Record(c.lane(0).clone()).seconds_ahead(c)?;
        local_zone(c).and_then(|zone| normalize(c, ahead, zone))
    }),
    function!(Program, "z strftime(pzpp)", |c| {
        let text = c.string(2).and_then(|format| format_argument(c, &format))?;
        if text.len() as u64 >= c.unsigned(1)? { Ok(0) } else { c.write_string(c.lane(0), &text).map(|()| text.len()) }
    }),
    function!(Program, "z wcsftime(pzpp)", |c| {
        let text = c.wide_string(c.lane(2)).and_then(|format| format_argument(c, &locale::utf8(&format)))?;
        let codes: Vec<u32> = String::from_utf8_lossy(&text).chars().map(u32::from).chain([0]).collect();
        if codes.len() as u64 > c.unsigned(1)? {
            Ok(0)
        } else {
            c.write_wide(c.lane(0), &codes).map(|()| codes.len() - 1)
        }
    }),
    function!(Program, "p asctime(p); p asctime_r(pp)", |c| describe(c, c.lane(0).clone())),
    function!(Program, "p ctime(p); p ctime_r(pp)", |c| {
        let own = (c.arguments.len() > 1).then(|| c.own_buffer("ctime_r", Record::size(c))).transpose()?;
        let record = local_zone(c).and_then(|zone| break_down(c, own.as_ref(), zone))?;
        record.map_or(Ok(None), |record| describe(c, record))
    }),
    function!(Program, "v tzset()", |c| local_zone(c).map(drop)),
];

/// Of the time in the first argument. With no `target`, all calls share one record.
fn break_down(c: &mut Call, target: Option<&Lane>, zone: &str) -> Step<Option<Lane>> {
    let Some(date) = Date::at(c.load_size(c.lane(0), 0)?) else { return errno::set(c, errno::OVERFLOW).map(|()| None) };
    let record = Record(target.cloned().map_or_else(|| c.own_buffer("tm", Record::size(c)), Ok)?);
    record.store(c, &date, zone).map(|()| Some(record.0))
}

/// The record in the first argument is `ahead` seconds ahead of UTC.
fn normalize(c: &mut Call, ahead: i64, zone: &str) -> Step<i64> {
    let record = Record(c.lane(0).clone());
    let moment = record.date(c)?.moment() - ahead;
    let Some(date) = Date::at(moment) else { return errno::report(c, Err(errno::OVERFLOW)) };
    record.store(c, &date, zone).map(|()| moment)
}

fn format_argument(c: &mut Call, format: &[u8]) -> Step<Vec<u8>> {
    Formatter { record: Record(c.lane(3).clone()), indices: [2, 3] }.render(c, format)
}

/// Into the second argument, or else into a buffer that all calls share.
fn describe(c: &mut Call, record: Lane) -> Step<Option<Lane>> {
    let text = Formatter { record: Record(record), indices: [0, 0] }.render(c, b"%c\n")?;
    let target = match c.arguments.get(1) {
        Some(_) if text.len() as u64 >= TEXT_SIZE => return errno::set(c, errno::OVERFLOW).map(|()| None),
        Some(target) => target.clone(),
        None => c.own_buffer("asctime", 4 * TEXT_SIZE)?,
    };
    c.write_string(&target, &text).map(|()| Some(target))
}
