//! The Gregorian calendar, in UTC.

pub const DAY: i64 = 86_400;

/// The `int` fields of a `struct tm`.
#[derive(Clone, Copy, Default)]
pub struct Date {
    pub second: i64,
    pub minute: i64,
    pub hour: i64,
    pub day: i64,
    pub month: i64,
    /// Since 1900.
    pub year: i64,
    pub weekday: i64,
    pub day_of_year: i64,
}

/// The days from 1970 to the start of a month, which counts from January 1900.
pub fn days_before(month: i64) -> i64 {
    // Years that start in March end in their leap day.
    let (year, month) = ((month - 2).div_euclid(12) + 1900, (month - 2).rem_euclid(12));
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5 - 719_468
}

impl Date {
    /// Nothing, where the year is too large for an `int`.
    pub fn at(moment: i64) -> Option<Self> {
        let (days, time) = (moment.div_euclid(DAY), moment.rem_euclid(DAY));
        // There are 146,097 days in 4,800 months.
        let mut month = (days * 4800).div_euclid(146_097) + 70 * 12 + 1;
        while days_before(month) > days {
            month -= 1;
        }
        let year = i64::from(i32::try_from(month.div_euclid(12)).ok()?);
        Some(Self {
            second: time % 60,
            minute: time / 60 % 60,
            hour: time / 3600,
            day: days - days_before(month) + 1,
            month: month.rem_euclid(12),
            year,
            weekday: (days + 4).rem_euclid(7),
            day_of_year: days - days_before(year * 12),
        })
    }

    pub fn moment(&self) -> i64 {
        let days = days_before(self.year * 12 + self.month) + self.day - 1;
        days * DAY + self.hour * 3600 + self.minute * 60 + self.second
    }

    /// In the order of the struct.
    pub fn fields(&self) -> [i64; 8] {
        [self.second, self.minute, self.hour, self.day, self.month, self.year, self.weekday, self.day_of_year]
    }
}
