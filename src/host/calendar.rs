//! Dates. The time zone is always UTC.

use super::call::{Call, HEAP_ALIGN, at, require};
use super::function::{Function, function};
use crate::memory::{Lane, ObjectKind};
use crate::stop::{Step, Stop};

const DAY: i64 = 86_400;
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: &str = "January February March April May June July August September October November December";
const ASCTIME: &[u8] = b"%c\n";

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p gmtime|localtime(p); p gmtime_r|localtime_r(pp)", |c| {
        let date = Date::at(c.load_size(c.lane(0), 0)?);
        let target = c
            .arguments
            .get(1)
            .cloned()
            .map_or_else(|| c.guest.allocate(ObjectKind::Static, 56, HEAP_ALIGN, true), Ok)?;
        date.store(c, &target).map(|()| target)
    }),
    function!(Program, "l mktime|timegm(p)", |c| {
        let moment = Date::load(c, 0, 6)?.moment();
        Date::at(moment).store(c, c.lane(0)).map(|()| moment)
    }),
    function!(Program, "z strftime(pzpp)", |c| {
        let text = Date::load(c, 3, 8)?.render(&c.string(2)?)?;
        if text.len() as u64 >= c.unsigned(1)? { Ok(0) } else { c.write_string(c.lane(0), &text).map(|()| text.len()) }
    }),
    function!(Program, "p asctime(p)", |c| {
        Date::load(c, 0, 7)?.render(ASCTIME).and_then(|text| c.new_string(ObjectKind::Static, &text))
    }),
    function!(Program, "p ctime(p)", |c| {
        Date::at(c.load_size(c.lane(0), 0)?).render(ASCTIME).and_then(|text| c.new_string(ObjectKind::Static, &text))
    }),
    function!(Program, "v tzset()", |_| Ok(())),
];

/// The `int` fields of a `struct tm`.
struct Date([i64; 9]);

/// The days from 1970 to the start of a month, which counts from January 1900.
fn days_before(month: i64) -> i64 {
    // Years that start in March end in their leap day.
    let (year, month) = ((month - 2).div_euclid(12) + 1900, (month - 2).rem_euclid(12));
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5 - 719_468
}

impl Date {
    fn at(moment: i64) -> Self {
        let (days, time) = (moment.div_euclid(DAY), moment.rem_euclid(DAY));
        // There are 146,097 days in 4,800 months.
        let mut month = (days * 4800).div_euclid(146_097) + 70 * 12 + 1;
        while days_before(month) > days {
            month -= 1;
        }
        let (year, day, weekday) = (month.div_euclid(12), days - days_before(month) + 1, (days + 4).rem_euclid(7));
        let day_of_year = days - days_before(year * 12);
        Self([time % 60, time / 60 % 60, time / 3600, day, month.rem_euclid(12), year, weekday, day_of_year, 0])
    }

    fn moment(&self) -> i64 {
        let [second, minute, hour, day, month, year, ..] = self.0;
        (days_before(year * 12 + month) + day - 1) * DAY + hour * 3600 + minute * 60 + second
    }

    /// The first `count` fields of the argument at `index`.
    fn load(c: &mut Call, index: usize, count: usize) -> Step<Self> {
        let mut fields = [0; 9];
        for (offset, field) in (0..).step_by(4).zip(&mut fields[..count]) {
            *field = c.load_int(&at(c.lane(index), offset), 32)?;
        }
        Ok(Self(fields))
    }

    fn store(&self, c: &mut Call, target: &Lane) -> Step {
        (0..).step_by(4).zip(self.0).try_for_each(|(offset, field)| c.store_int(&at(target, offset), 32, field as u64))
    }

    fn render(&self, format: &[u8]) -> Step<Vec<u8>> {
        let (mut bytes, mut text) = (format.iter().copied(), Vec::new());
        while let Some(byte) = bytes.next() {
            text.extend(if byte == b'%' { self.field(bytes.next().unwrap_or(0))? } else { vec![byte] });
        }
        Ok(text)
    }

    fn field(&self, conversion: u8) -> Step<Vec<u8>> {
        let [second, minute, hour, day, month, year, weekday, day_of_year, _] = self.0;
        let name = |name: Option<&str>| {
            let length = if conversion.is_ascii_uppercase() { usize::MAX } else { 3 };
            require(name.is_some()).map(|()| name.unwrap_or_default().chars().take(length).collect())
        };
        let text: String = match conversion {
            b'a' | b'A' => name(WEEKDAYS.get(weekday as usize).copied())?,
            b'b' | b'B' | b'h' => name(MONTHS.split(' ').nth(month as usize))?,
            b'c' => return self.render(b"%a %b %e %T %Y"),
            b'D' | b'x' => return self.render(b"%m/%d/%y"),
            b'F' => return self.render(b"%Y-%m-%d"),
            b'R' => return self.render(b"%H:%M"),
            b'T' | b'X' => return self.render(b"%R:%S"),
            b'd' => format!("{day:02}"),
            b'e' => format!("{day:2}"),
            b'H' => format!("{hour:02}"),
            b'I' => format!("{:02}", (hour + 11) % 12 + 1),
            b'j' => format!("{:03}", day_of_year + 1),
            b'm' => format!("{:02}", month + 1),
            b'M' => format!("{minute:02}"),
            b'p' => if hour < 12 { "AM" } else { "PM" }.into(),
            b'S' => format!("{second:02}"),
            b'w' => weekday.to_string(),
            b'y' => format!("{:02}", year.rem_euclid(100)),
            b'Y' => (year + 1900).to_string(),
            b'z' => "+0000".into(),
            b'Z' => "UTC".into(),
            b'%' => "%".into(),
            _ => return Err(Stop::unsupported(format!("%{} in strftime", conversion.escape_ascii()))),
        };
        Ok(text.into_bytes())
    }
}
