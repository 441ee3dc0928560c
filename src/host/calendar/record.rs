//! A `struct tm` in the program's memory. Each field is read only where it is needed, since others may be unset.

use super::date::Date;
use crate::host::call::{Call, at};
use crate::host::environment;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

#[derive(Clone, Copy)]
pub enum Field {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year,
    Weekday,
    DayOfYear,
    IsSummer,
}

pub struct Record(pub Lane);

impl Record {
    pub fn size(c: &Call) -> u64 {
        Self::extension_offset(c) + 2 * u64::from(c.pointer_width() / 8)
    }

    /// Where glibc's two more fields are: the offset from UTC, and the name of the zone.
    fn extension_offset(c: &Call) -> u64 {
        u64::from(9 * c.int_width() / 8).next_multiple_of((c.pointer_width() / 8).max(1).into())
    }

    pub fn extension(&self, c: &Call) -> Lane {
        at(&self.0, Self::extension_offset(c))
    }

    pub fn get(&self, c: &mut Call, field: Field) -> Step<i64> {
        c.load_int(&at(&self.0, field as u64 * u64::from(c.int_width() / 8)), c.int_width())
    }

    /// Of a local time. glibc takes summer time, where the zone has none, for an hour ahead.
    pub fn seconds_ahead(&self, c: &mut Call) -> Step<i64> {
        Ok(if self.get(c, Field::IsSummer)? > 0 { 3600 } else { 0 })
    }

    /// The fields that say when it is.
    pub fn date(&self, c: &mut Call) -> Step<Date> {
        Ok(Date {
            second: self.get(c, Field::Second)?,
            minute: self.get(c, Field::Minute)?,
            hour: self.get(c, Field::Hour)?,
            day: self.get(c, Field::Day)?,
            month: self.get(c, Field::Month)?,
            year: self.get(c, Field::Year)?,
            ..Date::default()
        })
    }

    pub fn store(&self, c: &mut Call, date: &Date, zone: &str) -> Step {
        let (width, extension, zone) = (c.int_width(), self.extension(c), c.own_string(zone.as_bytes())?);
        for (index, value) in (0..).zip(date.fields().into_iter().chain([0])) {
            c.store_int(&at(&self.0, index * u64::from(width / 8)), width, value as u64)?;
        }
        c.store_size(&extension, 0, 0).and_then(|()| c.store_pointer(&extension, 1, &zone))
    }
}

/// The name of the local time zone, which has to be UTC.
pub fn local_zone(c: &mut Call) -> Step<&'static str> {
    match &environment::value(c, b"TZ")?.unwrap_or_default()[..] {
        b"" | b"UTC" | b"UTC0" | b":UTC" | b"Etc/UTC" => Ok("UTC"),
        b"GMT" | b"GMT0" => Ok("GMT"),
        zone => Err(Stop::unsupported(format!("the time zone {}", zone.escape_ascii()))),
    }
}
