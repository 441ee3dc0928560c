//! Instructions that give or take floats.
//!
//! Nothing approximate is made (`reassoc`, `arcp`, `sin`), as no counterexample could rest on it.

use rand::Rng;

use super::{Builder, Production, Scalar, Ty, Value};

pub const PREDICATES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "ule", "ugt", "uge"];
const FORMATS: [Scalar; 3] = [Scalar::Half, Scalar::Float, Scalar::Double];

impl<'a> Builder<'a> {
    pub(super) fn float_productions(&self) -> Vec<Production<'a>> {
        vec![
            (34, Self::float_arithmetic),
            (14, Self::negation),
            (24, Self::float_intrinsic),
            (10, Self::integer_as_float),
            (6, Self::reformat),
        ]
    }

    pub(super) fn fast_math(&mut self) -> String {
        if self.chance(0.6) { self.flags(&[("nnan", 0), ("ninf", 0), ("nsz", 0)]) } else { String::new() }
    }

    fn float_arithmetic(&mut self, ty: Ty) -> Value {
        let opcode = self.pick(&["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "fdiv", "frem"]);
        let ([left, right], flags) = (self.operands(ty), self.fast_math());
        self.emit(ty, format!("{opcode}{flags} {left}, {}", right.text))
    }

    fn negation(&mut self, ty: Ty) -> Value {
        let (value, flags) = (self.value(ty), self.fast_math());
        self.emit(ty, format!("fneg{flags} {value}"))
    }

    fn float_intrinsic(&mut self, ty: Ty) -> Value {
        let extrema =
            [("minnum", 0), ("maxnum", 0), ("minimum", 0), ("maximum", 0), ("minimumnum", 20), ("maximumnum", 20)];
        let (name, arguments) = match self.random.random_range(0..20) {
            0..7 => ("fabs", vec![self.value(ty)]),
            7..10 => (self.pick(&["sqrt", "sqrt", "floor", "ceil", "trunc", "round", "rint"]), vec![self.value(ty)]),
            10..14 => ("copysign", self.operands(ty).into()),
            14..19 => (self.pick_known(&extrema), self.operands(ty).into()),
            _ => ("fma", vec![self.value(ty), self.operand(ty, 0.5), self.operand(ty, 0.5)]),
        };
        let flags = self.fast_math();
        self.intrinsic(ty, &flags, name, &arguments)
    }

    fn integer_as_float(&mut self, ty: Ty) -> Value {
        let opcode = self.pick(&["sitofp", "sitofp", "uitofp", "uitofp", "bitcast"]);
        let value =
            self.value(ty.with(if opcode == "bitcast" { Scalar::Int(ty.scalar.width()) } else { self.integer }));
        let flags = self.flags(if opcode == "uitofp" { &[("nneg", 19)] } else { &[] });
        self.emit(ty, format!("{opcode}{flags} {value} to {ty}"))
    }

    pub(super) fn float_as_integer(&mut self, ty: Ty) -> Value {
        let alike = FORMATS.into_iter().find(|format| format.width() == ty.scalar.width()).filter(|_| self.chance(0.4));
        let opcode = if alike.is_some() { "bitcast" } else { self.pick(&["fptosi", "fptoui"]) };
        let value = self.value(ty.with(alike.unwrap_or(self.float)));
        self.emit(ty, format!("{opcode} {value} to {ty}"))
    }

    fn reformat(&mut self, ty: Ty) -> Value {
        let others: Vec<_> = FORMATS.into_iter().filter(|&format| format != ty.scalar).collect();
        let format = self.pick(&others);
        let (opcode, value) =
            (if format.width() < ty.scalar.width() { "fpext" } else { "fptrunc" }, self.value(ty.with(format)));
        self.emit(ty, format!("{opcode} {value} to {ty}"))
    }
}
