//! Linear conditions on integers, joined by gates.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::simplex::Simplex;
use super::sum::{Column, Number, Sum};
use crate::solver::GaveUp;
use crate::solver::gates::{Gates, Wire};

/// A column, and the least and the most that it may be.
pub type Span = (Column, (i128, i128));

/// What ties a column to others.
#[derive(Clone)]
pub enum Meaning {
    Free,
    Sum(Sum),
    /// The remainder has to be small.
    Quotient(Span),
    /// Its distance from the first arm if the wire is true, and else from the second.
    Choice(Wire, [Span; 2]),
}

pub struct Unknown {
    pub meaning: Meaning,
    /// A sum has none of its own.
    pub range: Option<(i128, i128)>,
    /// The wires that say whether it is at most a number.
    pub tests: Vec<(i128, Wire)>,
    /// Those of them that keep it from lying between two integers.
    pub splits: Vec<Wire>,
}

#[derive(Default)]
pub struct Problem {
    pub gates: Gates,
    pub simplex: Simplex,
    /// By column.
    pub unknowns: Vec<Unknown>,
    /// By gate, the test that it is or is the negation of.
    pub tests: FxHashMap<usize, (Wire, Column, i128)>,
    /// What the SAT solver has yet to get: wires that it has to give a value, and clauses.
    pub watched: Vec<Wire>,
    pub clauses: Vec<Vec<Wire>>,
    sums: FxHashMap<Sum, Column>,
    quotients: FxHashMap<(Sum, i128, i128), Number>,
}

impl Problem {
    pub fn unknown(&mut self, range: (i128, i128)) -> (Column, Number) {
        let column = self.simplex.add_column();
        self.unknowns.push(Unknown {
            meaning: Meaning::Free,
            range: Some(range),
            tests: Vec::new(),
            splits: Vec::new(),
        });
        (column, Number { sum: Sum::of(column), constant: 0, range })
    }

    /// A column and a factor whose product is the sum, which is not empty.
    fn column_of(&mut self, sum: &Sum) -> Result<(Column, i128), GaveUp> {
        let (factor, mut sum) = (sum.divisor(0) * sum.0[0].1.signum(), sum.clone());
        sum.divide(factor);
        if let [(only, _)] = sum.0[..] {
            return Ok((only, factor));
        }
        if !self.sums.contains_key(&sum) {
            self.sums.insert(sum.clone(), self.simplex.add_sum(&sum)?);
            let meaning = Meaning::Sum(sum.clone());
            self.unknowns.push(Unknown { meaning, range: None, tests: Vec::new(), splits: Vec::new() });
        }
        Ok((self.sums[&sum], factor))
    }

    /// That the number lies between zero and `most`.
    fn span(&mut self, number: &Number, most: i128) -> Result<Span, GaveUp> {
        let (column, factor) = self.column_of(&number.sum)?;
        let mut ends = [-number.constant, most - number.constant];
        ends.rotate_left(usize::from(factor < 0));
        Ok((column, (Integer::div_ceil(&ends[0], &factor), Integer::div_floor(&ends[1], &factor))))
    }

    pub fn is_negative(&mut self, number: &Number) -> Result<Wire, GaveUp> {
        if number.sum.0.is_empty() {
            return Ok(Wire::constant(number.constant < 0));
        }
        if number.range.1 < 0 || number.range.0 >= 0 {
            return Ok(Wire::constant(number.range.1 < 0));
        }
        let (column, factor) = self.column_of(&number.sum)?;
        Ok(match factor > 0 {
            true => self.is_at_most(column, Integer::div_floor(&(-1 - number.constant), &factor)),
            false => !self.is_at_most(column, Integer::div_floor(&number.constant, &-factor)),
        })
    }

    pub fn is_at_most(&mut self, column: Column, limit: i128) -> Wire {
        let tests = &mut self.unknowns[column].tests;
        let at = match tests.binary_search_by_key(&limit, |(own, _)| *own) {
            Ok(at) => return tests[at].1,
            Err(at) => at,
        };
        // A gate is first taken to be false, and a column to be zero.
        let wire = if limit >= 0 { !self.gates.free() } else { self.gates.free() };
        self.clauses.extend(tests[..at].last().map(|(_, lower)| vec![!*lower, wire]));
        self.clauses.extend(tests.get(at).map(|(_, higher)| vec![!wire, *higher]));
        tests.insert(at, (limit, wire));
        self.tests.insert(wire.gate(), (wire, column, limit));
        self.watched.push(wire);
        wire
    }

    /// Rounded down. The divisor is positive.
    pub fn quotient(&mut self, number: &Number, divisor: i128) -> Result<Number, GaveUp> {
        let down = |value: i128| Integer::div_floor(&value, &divisor);
        let (range, mut sum) = ((down(number.range.0), down(number.range.1)), number.sum.clone());
        if range.0 == range.1 {
            return Ok(Number::constant(range.0));
        }
        if sum.divisor(divisor) == divisor {
            sum.divide(divisor);
            return Ok(Number { sum, constant: down(number.constant), range });
        }
        let key = (sum, number.constant, divisor);
        if !self.quotients.contains_key(&key) {
            let (column, quotient) = self.unknown(range);
            self.unknowns[column].meaning =
                Meaning::Quotient(self.span(&number.plus(-divisor, &quotient)?, divisor - 1)?);
            self.quotients.insert(key.clone(), quotient);
        }
        Ok(self.quotients[&key].clone())
    }

    pub fn remainder(&mut self, number: &Number, divisor: i128) -> Result<Number, GaveUp> {
        let rest = number.plus(-divisor, &self.quotient(number, divisor)?)?;
        Ok(Number { range: (rest.range.0.max(0), rest.range.1.min(divisor - 1)), ..rest })
    }

    pub fn choice(&mut self, condition: Wire, [then, otherwise]: [Number; 2]) -> Result<Number, GaveUp> {
        let (column, chosen) = self.unknown((then.range.0.min(otherwise.range.0), then.range.1.max(otherwise.range.1)));
        self.tie((column, &chosen), condition, [then, otherwise])?;
        Ok(chosen)
    }

    /// Makes a free unknown a choice.
    pub fn tie(
        &mut self,
        (column, chosen): (Column, &Number),
        condition: Wire,
        arms: [Number; 2],
    ) -> Result<(), GaveUp> {
        let [then, otherwise] = arms.map(|arm| self.span(&chosen.plus(-1, &arm)?, 0));
        self.unknowns[column].meaning = Meaning::Choice(condition, [then?, otherwise?]);
        self.watched.push(condition);
        Ok(())
    }
}
