//! The conversions of `strftime`, with glibc's flags and widths.

use super::date::days_before;
use super::record::{Field, Record, local_zone};
use crate::budget::Cap;
use crate::host::call::Call;
use crate::stop::Step;

const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const MONTHS: &str = "January February March April May June July August September October November December";

/// What a conversion gives, before its flags apply.
enum Value {
    /// With its usual width, and what pads it to that.
    Number(i64, usize, u8),
    Text(Vec<u8>),
}

pub struct Formatter {
    pub record: Record,
    /// Those of the format and of the record among the arguments, for reports.
    pub indices: [usize; 2],
}

impl Formatter {
    pub fn render(&self, c: &mut Call, mut format: &[u8]) -> Step<Vec<u8>> {
        let mut text = Vec::new();
        while let Some(&byte) = format.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }
            let mut take = |set: &[u8]| {
                format.split_off(..format.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
            };
            let (flags, digits) = (take(b"_-0^#"), take(b"0123456789"));
            // They ask for the locale's own eras and digits, and it has none.
            take(b"EO");
            let width = digits
                .iter()
                .fold(0usize, |width, digit| width.saturating_mul(10).saturating_add((digit - b'0').into()));
            if width.saturating_add(text.len()) > Cap::FormattedBytes.count() {
                return Err(Cap::FormattedBytes.into());
            }
            let letter = format.split_off_first().copied().unwrap_or(0);
            text.extend(styled(self.value(c, letter)?, letter, flags, width));
        }
        Ok(text)
    }

    fn name(&self, c: &mut Call, field: Field, names: &str, letter: u8) -> Step<Value> {
        let index = self.record.get(c, field)?;
        let name = names.split(' ').nth(index as usize);
        let unit = if matches!(field, Field::Month) { "month" } else { "day of the week" };
        let name = name.ok_or_else(|| c.misuse(Some(self.indices[1]), format_args!("has {index} for its {unit}")))?;
        Ok(Value::Text(name[..if letter.is_ascii_uppercase() { name.len() } else { 3 }].into()))
    }

    /// The year and the week of ISO 8601, in which a week belongs to the year of its Thursday.
    fn iso_week(&self, c: &mut Call) -> Step<(i64, i64)> {
        let mut get = |field| self.record.get(c, field);
        let (year, thursday) = (get(Field::Year)?, get(Field::DayOfYear)? - (get(Field::Weekday)? + 6) % 7 + 3);
        let length = |year: i64| days_before(year * 12 + 12) - days_before(year * 12);
        let (year, day) = match thursday {
            ..0 => (year - 1, thursday + length(year - 1)),
            _ if thursday >= length(year) => (year + 1, thursday - length(year)),
            _ => (year, thursday),
        };
        Ok((year + 1900, day / 7 + 1))
    }

    fn value(&self, c: &mut Call, letter: u8) -> Step<Value> {
        use Field::*;
        let two = |value| Value::Number(value, 2, b'0');
        let spaced = |value| Value::Number(value, 2, b' ');
        let plain = |value| Value::Number(value, 1, b'0');
        let mut get = |field| self.record.get(c, field);
        Ok(match letter {
            b'a' | b'A' => self.name(c, Weekday, WEEKDAYS, letter)?,
            b'b' | b'B' | b'h' => self.name(c, Month, MONTHS, letter)?,
            b'c' => Value::Text(self.render(c, b"%a %b %e %T %Y")?),
            b'D' | b'x' => Value::Text(self.render(c, b"%m/%d/%y")?),
            b'F' => Value::Text(self.render(c, b"%Y-%m-%d")?),
            b'r' => Value::Text(self.render(c, b"%I:%M:%S %p")?),
            b'R' => Value::Text(self.render(c, b"%H:%M")?),
            b'T' | b'X' => Value::Text(self.render(c, b"%H:%M:%S")?),
            b'C' => plain((get(Year)? + 1900).div_euclid(100)),
            b'd' => two(get(Day)?),
            b'e' => spaced(get(Day)?),
            b'g' => two(self.iso_week(c)?.0.rem_euclid(100)),
            b'G' => plain(self.iso_week(c)?.0),
            b'H' => two(get(Hour)?),
            b'I' => two((get(Hour)? + 11) % 12 + 1),
            b'j' => Value::Number(get(DayOfYear)? + 1, 3, b'0'),
            b'k' => spaced(get(Hour)?),
            b'l' => spaced((get(Hour)? + 11) % 12 + 1),
            b'm' => two(get(Month)? + 1),
            b'M' => two(get(Minute)?),
            b'p' => Value::Text(if get(Hour)? < 12 { "AM" } else { "PM" }.into()),
            b'P' => Value::Text(if get(Hour)? < 12 { "am" } else { "pm" }.into()),
            b's' => {
                let moment = local_zone(c).and(self.record.date(c))?.moment() - self.record.seconds_ahead(c)?;
                Value::Text(moment.to_string().into())
            }
            b'S' => two(get(Second)?),
            b'u' => plain((get(Weekday)? + 6) % 7 + 1),
            b'U' => two((get(DayOfYear)? - get(Weekday)? + 7) / 7),
            b'V' => two(self.iso_week(c)?.1),
            b'w' => plain(get(Weekday)?),
            b'W' => two((get(DayOfYear)? - (get(Weekday)? + 6) % 7 + 7) / 7),
            b'y' => two(get(Year)?.rem_euclid(100)),
            b'Y' => plain(get(Year)? + 1900),
            b'z' if get(IsSummer)? < 0 => Value::Text(Vec::new()),
            b'z' => {
                let minutes = c.load_size(&self.record.extension(c), 0)? / 60;
                Value::Text(format!("{:+05}", minutes / 60 * 100 + minutes % 60).into())
            }
            b'Z' => Value::Text(self.zone(c)?),
            b'n' => Value::Text(b"\n".into()),
            b't' => Value::Text(b"\t".into()),
            b'%' => Value::Text(b"%".into()),
            _ => {
                let fault = format_args!("has a conversion `{}` that means nothing", letter.escape_ascii());
                return Err(c.misuse(Some(self.indices[0]), fault));
            }
        })
    }

    fn zone(&self, c: &mut Call) -> Step<Vec<u8>> {
        let name = c.load_pointer(&self.record.extension(c), 1)?;
        if !c.guest.is_null(&name)? {
            return c.guest.read_until(&name, 0, u64::MAX);
        }
        Ok(if self.record.get(c, Field::IsSummer)? < 0 { "" } else { local_zone(c)? }.into())
    }
}

fn styled(value: Value, letter: u8, flags: &[u8], width: usize) -> Vec<u8> {
    let padding = flags.iter().rfind(|flag| b"_-0".contains(flag));
    let mut text = match (value, padding) {
        (Value::Text(text), _) => text,
        (Value::Number(value, ..), Some(b'-')) => format!("{value}").into(),
        (Value::Number(value, usual, _), Some(b'_')) | (Value::Number(value, usual, b' '), None) => {
            format!("{value:usual$}").into()
        }
        (Value::Number(value, usual, _), _) => {
            let (sign, digits) = (if value < 0 { "-" } else { "" }, value.unsigned_abs().to_string());
            let zeros = width.max(usual).saturating_sub(sign.len() + digits.len());
            [sign, &"0".repeat(zeros), &digits].concat().into()
        }
    };
    let swaps = flags.contains(&b'#');
    if letter == b'P' || swaps && b"pZ".contains(&letter) {
        text.make_ascii_lowercase();
    } else if flags.contains(&b'^') || swaps && b"aAbBh".contains(&letter) {
        text.make_ascii_uppercase();
    }
    [vec![if padding == Some(&b'0') { b'0' } else { b' ' }; width.saturating_sub(text.len())], text].concat()
}
