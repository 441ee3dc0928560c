//! Linear sums over the integers. One that overflows ends the search.

use num_integer::Integer;

use crate::solver::GaveUp;

/// An unknown integer.
pub type Column = usize;

/// Multiples of unknowns, by column and with no factor zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Sum(pub Vec<(Column, i128)>);

pub fn times(a: i128, b: i128) -> Result<i128, GaveUp> {
    a.checked_mul(b).filter(|product| product.unsigned_abs() >> 125 == 0).ok_or(GaveUp)
}

/// `a * x + b * y`.
pub fn mix((a, x): (i128, i128), (b, y): (i128, i128)) -> Result<i128, GaveUp> {
    Ok(times(a, x)? + times(b, y)?)
}

impl Sum {
    pub fn of(column: Column) -> Self {
        Self(vec![(column, 1)])
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.0.iter().map(|(column, _)| *column)
    }

    pub fn factor(&self, column: Column) -> Option<i128> {
        self.0.binary_search_by_key(&column, |(own, _)| *own).ok().map(|at| self.0[at].1)
    }

    /// `a * x + b * y`.
    pub fn mix((a, x): (i128, &Self), (b, y): (i128, &Self)) -> Result<Self, GaveUp> {
        let (mut all, mut x, mut y) = (Vec::with_capacity(x.0.len() + y.0.len()), &x.0[..], &y.0[..]);
        while let Some(column) = x.first().into_iter().chain(y.first()).map(|(column, _)| *column).min() {
            let take = |rest: &mut &[(Column, i128)]| match rest.split_first() {
                Some((&(own, factor), tail)) if own == column => {
                    *rest = tail;
                    factor
                }
                _ => 0,
            };
            let factor = mix((a, take(&mut x)), (b, take(&mut y)))?;
            all.extend((factor != 0).then_some((column, factor)));
        }
        Ok(Self(all))
    }

    /// The greatest number that divides `other` and every factor.
    pub fn divisor(&self, other: i128) -> i128 {
        self.0.iter().fold(other.abs(), |all, (_, factor)| if all == 1 { 1 } else { all.gcd(factor) })
    }

    /// It has to divide every factor.
    pub fn divide(&mut self, divisor: i128) {
        self.0.iter_mut().filter(|_| divisor != 1).for_each(|(_, factor)| *factor /= divisor);
    }

    pub fn total(&self, values: &[i128]) -> Result<i128, GaveUp> {
        let add = |total: i128, &(column, factor): &(Column, i128)| {
            total.checked_add(times(factor, values[column])?).ok_or(GaveUp)
        };
        self.0.iter().try_fold(0, add)
    }
}

/// A sum and a constant, with what their total lies between.
#[derive(Clone)]
pub struct Number {
    pub sum: Sum,
    pub constant: i128,
    pub range: (i128, i128),
}

impl Number {
    pub fn constant(value: i128) -> Self {
        Self { sum: Sum::default(), constant: value, range: (value, value) }
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: i128, other: &Self) -> Result<Self, GaveUp> {
        let (least, most) = if factor < 0 { (other.range.1, other.range.0) } else { other.range };
        Ok(Self {
            sum: Sum::mix((1, &self.sum), (factor, &other.sum))?,
            constant: mix((1, self.constant), (factor, other.constant))?,
            range: (mix((1, self.range.0), (factor, least))?, mix((1, self.range.1), (factor, most))?),
        })
    }
}
