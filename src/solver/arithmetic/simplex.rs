//! Whether bounds on linear sums can all hold over the rationals, and if not, which of them conflict.
//!
//! The table of equations stays from one set of bounds to the next, so a like set takes few steps.

use num_integer::Integer;

use super::sum::{Column, Sum, times};
use crate::solver::GaveUp;
use crate::solver::gates::Wire;

/// From then on the choice of a pivot goes by order alone, which cannot cycle.
const GREEDY_PIVOTS: usize = 40;

/// A number, and the wire that it holds under.
type Limit = (i128, Wire);

/// `scale` times the column is the sum, which has no column that another row defines.
struct Row {
    column: Column,
    /// Positive.
    scale: i128,
    sum: Sum,
    /// Of the sum, unless something has changed since.
    total: Option<i128>,
}

impl Row {
    /// Writes the other row's column in terms of that row.
    fn eliminate(&mut self, other: &Self, work: &mut u64) -> Result<(), GaveUp> {
        *work += 1;
        let Some(factor) = self.sum.factor(other.column) else { return Ok(()) };
        *work += 4 * (self.sum.0.len() + other.sum.0.len()) as u64;
        self.total = None;
        let common = if other.scale == 1 { 1 } else { factor.gcd(&other.scale) };
        self.sum.0.retain(|(column, _)| *column != other.column);
        self.sum = Sum::mix((other.scale / common, &self.sum), (factor / common, &other.sum))?;
        self.scale = times(self.scale, other.scale / common)?;
        let divisor = self.sum.divisor(self.scale);
        self.sum.divide(divisor);
        self.scale /= divisor;
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Least,
    Most,
}

impl End {
    fn opposite(self) -> Self {
        if self == Self::Least { Self::Most } else { Self::Least }
    }

    /// Whether a value lies on the wrong side of a limit at this end.
    fn shuts_out(self, limit: i128, value: i128) -> bool {
        if self == Self::Least { value < limit } else { value > limit }
    }
}

#[derive(Default)]
pub struct Simplex {
    rows: Vec<Row>,
    /// By column, the row that defines it.
    places: Vec<Option<usize>>,
    /// Of the columns that no row defines.
    values: Vec<i128>,
    /// By column and end.
    limits: Vec<[Option<Limit>; 2]>,
    /// About how many multiplications it has taken so far.
    work: u64,
}

impl Simplex {
    pub fn add_column(&mut self) -> Column {
        self.places.push(None);
        self.values.push(0);
        self.limits.push([None; 2]);
        self.values.len() - 1
    }

    /// A column that is always equal to the sum.
    pub fn add_sum(&mut self, sum: &Sum) -> Result<Column, GaveUp> {
        let mut row = Row { column: self.add_column(), scale: 1, sum: sum.clone(), total: None };
        for place in sum.columns().filter_map(|column| self.places[column]) {
            row.eliminate(&self.rows[place], &mut self.work)?;
        }
        self.places[row.column] = Some(self.rows.len());
        self.rows.push(row);
        Ok(self.values.len() - 1)
    }

    pub fn clear_limits(&mut self) {
        self.limits.fill([None; 2]);
    }

    pub fn limit(&mut self, column: Column, end: End, value: i128, reason: Wire) {
        let known = &mut self.limits[column][end as usize];
        if known.is_none_or(|(old, _)| end.shuts_out(value, old)) {
            *known = Some((value, reason));
        }
    }

    /// In the solution just found, rounded down, and whether it was whole.
    pub fn value(&self, column: Column) -> Result<(i128, bool), GaveUp> {
        let Some(row) = self.places[column].map(|place| &self.rows[place]) else {
            return Ok((self.values[column], true));
        };
        let (whole, rest) = row.sum.total(&self.values)?.div_mod_floor(&row.scale);
        Ok((whole, rest == 0))
    }

    /// The reasons of some limits that cannot hold together, unless all can.
    pub fn conflict(&mut self, most_work: u64) -> Result<Option<Vec<Wire>>, GaveUp> {
        self.work += 4 * self.limits.len() as u64;
        for (column, limits) in self.limits.iter().enumerate() {
            let within = match *limits {
                [Some((least, first)), Some((most, second))] if least > most => return Ok(Some(vec![first, second])),
                _ if self.places[column].is_some() => continue,
                [Some((least, _)), _] if self.values[column] < least => least,
                [_, Some((most, _))] if self.values[column] > most => most,
                _ => continue,
            };
            self.values[column] = within;
            self.rows.iter_mut().filter(|row| row.sum.factor(column).is_some()).for_each(|row| row.total = None);
        }
        for pivots in 0.. {
            if self.work > most_work {
                break;
            }
            let Some((place, end, (limit, reason))) = self.first_broken()? else { return Ok(None) };
            let sum = &self.rows[place].sum;
            // The limit of a column that keeps it from mending the row.
            let holding = |&(column, factor): &(Column, i128)| {
                let end = if factor > 0 { end.opposite() } else { end };
                self.limits[column][end as usize].filter(|(limit, _)| *limit == self.values[column])
            };
            let movable = sum.0.iter().filter(|part| holding(part).is_none());
            // The fewer rows have a column, the less a pivot on it fills the table.
            let uses = |column: Column| self.rows.iter().filter(|row| row.sum.factor(column).is_some()).count();
            let cost =
                |(column, factor): &&(Column, i128)| (pivots < GREEDY_PIVOTS).then(|| (uses(*column), factor.abs()));
            let Some(&(column, _)) = movable.min_by_key(cost) else {
                return Ok(Some(sum.0.iter().filter_map(holding).map(|(_, own)| own).chain([reason]).collect()));
            };
            self.values[self.rows[place].column] = limit;
            self.pivot(place, column)?;
        }
        Err(GaveUp)
    }

    /// The row of the first column that is beyond a limit.
    fn first_broken(&mut self) -> Result<Option<(usize, End, Limit)>, GaveUp> {
        for (place, limits) in
            self.places.iter().zip(&self.limits).filter(|(_, limits)| limits.iter().any(Option::is_some))
        {
            let Some(place) = *place else { continue };
            let Row { scale, sum, total, .. } = &mut self.rows[place];
            let total = *total.insert(total.map_or_else(|| sum.total(&self.values), Ok)?);
            for (end, limit) in [End::Least, End::Most].into_iter().zip(limits) {
                if let Some(limit) = *limit
                    && end.shuts_out(limit.0.saturating_mul(*scale), total)
                {
                    return Ok(Some((place, end, limit)));
                }
            }
        }
        Ok(None)
    }

    /// Solves the row for one of the columns of its sum.
    fn pivot(&mut self, place: usize, column: Column) -> Result<(), GaveUp> {
        let old = &mut self.rows[place];
        let factor = old.sum.factor(column).expect("the column is in the sum");
        old.sum.0.retain(|(own, _)| *own != column);
        let sum = Sum::mix((factor.signum() * old.scale, &Sum::of(old.column)), (-factor.signum(), &old.sum))?;
        (self.places[old.column], self.places[column]) = (None, Some(place));
        let new = Row { column, scale: factor.abs(), sum, total: None };
        self.rows.iter_mut().try_for_each(|row| row.eliminate(&new, &mut self.work))?;
        self.rows[place] = new;
        Ok(())
    }
}
