//! Instructions that give integers.

use rand::Rng;

use super::{Builder, Feature, Production, Scalar, Ty, Value, types};

const WRAPPING: &[(&str, u32)] = &[("nuw", 0), ("nsw", 0)];
const EXACT: &[(&str, u32)] = &[("exact", 0)];
const PREDICATES: [&str; 14] =
    ["eq", "eq", "eq", "ne", "ne", "ult", "ult", "ugt", "ule", "uge", "slt", "sgt", "sle", "sge"];

impl<'a> Builder<'a> {
    pub(super) fn integer_productions(&self, ty: Ty) -> Vec<Production<'a>> {
        let is_bool = ty.scalar == Scalar::BOOL;
        // Truth values are mostly compared and combined, unless they are what the function is about.
        let numeric = |weight: u32| if is_bool && self.integer != Scalar::BOOL { weight / 10 } else { weight };
        vec![
            (numeric(28), Self::arithmetic),
            (22, Self::logic),
            (numeric(14), Self::shift),
            (numeric(7), Self::division),
            (numeric(11), Self::resize),
            (numeric(8), Self::binary_intrinsic),
            (numeric(5), Self::bit_intrinsic),
            (2, Self::with_overflow),
            (if is_bool { 60 } else { 0 }, Self::comparison),
            (self.weight(Feature::Floats, numeric(40)), Self::float_as_integer),
        ]
    }

    fn binary(&mut self, opcode: &str, flags: &[(&str, u32)], [left, right]: [Value; 2]) -> Value {
        let flags = self.flags(flags);
        self.emit(left.ty, format!("{opcode}{flags} {left}, {}", right.text))
    }

    fn arithmetic(&mut self, ty: Ty) -> Value {
        if self.chance(0.12) {
            let operands = [self.constant_from(ty, |_| "0".into()), self.value(ty)];
            return self.binary("sub", WRAPPING, operands);
        }
        let (opcode, operands) = (self.pick(&["add", "add", "sub", "mul"]), self.operands(ty));
        self.binary(opcode, WRAPPING, operands)
    }

    fn logic(&mut self, ty: Ty) -> Value {
        if self.chance(0.15) {
            let operands = [self.value(ty), self.constant_from(ty, |_| "-1".into())];
            return self.binary("xor", &[], operands);
        }
        let opcode = self.pick(&["and", "and", "or", "or", "xor"]);
        let combines_tests = ty.scalar == Scalar::BOOL && self.chance(0.8);
        let operands = if combines_tests { [self.value(ty), self.comparison(ty)] } else { self.operands(ty) };
        self.binary(opcode, if opcode == "or" { &[("disjoint", 18)] } else { &[] }, operands)
    }

    /// Mostly a constant that is less than the width.
    fn amount(&mut self, ty: Ty) -> Value {
        if self.chance(0.35) {
            return self.value(ty);
        }
        let last = ty.scalar.width() - 1;
        self.constant_from(ty, |builder| {
            let any = builder.random.random_range(0..=last);
            builder.pick(&[any, any, last, last.min(1)]).to_string()
        })
    }

    fn shift(&mut self, ty: Ty) -> Value {
        let opcode = self.pick(&["shl", "shl", "lshr", "ashr"]);
        let operands =
            if self.chance(0.2) { [self.constant(ty), self.value(ty)] } else { [self.value(ty), self.amount(ty)] };
        self.binary(opcode, if opcode == "shl" { WRAPPING } else { EXACT }, operands)
    }

    fn division(&mut self, ty: Ty) -> Value {
        let (opcode, [left, mut right]) = (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.operands(ty));
        if right.text == "0" {
            right = self.value(ty);
        }
        self.binary(opcode, if opcode.ends_with("div") { EXACT } else { &[] }, [left, right])
    }

    fn resize(&mut self, ty: Ty) -> Value {
        let (width, other) = (ty.scalar.width(), types::integer(&mut self.random));
        let doubled = Scalar::Int((2 * width).min(64));
        let mut widths = vec![self.integer, self.integer, Scalar::BOOL, Scalar::Int(width.div_ceil(2)), doubled, other];
        widths.retain(|&scalar| scalar != ty.scalar);
        let scalar = self.pick(&widths);
        let value = self.value(ty.with(scalar));
        self.resized(value, ty)
    }

    /// An integer at another width.
    pub(super) fn resized(&mut self, value: Value, ty: Ty) -> Value {
        let (opcode, flags): (_, &[_]) = match value.ty.scalar.width().cmp(&ty.scalar.width()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => ("trunc", &[("nuw", 19), ("nsw", 19)]),
            std::cmp::Ordering::Less if self.chance(0.5) => ("zext", &[("nneg", 18)]),
            std::cmp::Ordering::Less => ("sext", &[]),
        };
        let flags = self.flags(flags);
        self.emit(ty, format!("{opcode}{flags} {value} to {ty}"))
    }

    fn binary_intrinsic(&mut self, ty: Ty) -> Value {
        let operands = self.operands(ty);
        if self.llvm >= 19 && ty.scalar != Scalar::BOOL && self.chance(0.08) {
            let name = format!("{}.{}", self.pick(&["scmp", "ucmp"]), ty.mangled());
            return self.intrinsic(ty, "", &name, &operands);
        }
        let saturating = ["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "ushl.sat", "sshl.sat"];
        let name = if self.chance(0.6) { self.pick(&["smin", "smax", "umin", "umax"]) } else { self.pick(&saturating) };
        self.intrinsic(ty, "", name, &operands)
    }

    fn bit_intrinsic(&mut self, ty: Ty) -> Value {
        let reversal = if ty.scalar.width().is_multiple_of(16) { "bswap" } else { "bitreverse" };
        let name = self.pick(&["abs", "abs", "ctlz", "cttz", "ctpop", "fshl", "fshr", "bitreverse", reversal]);
        let mut arguments = vec![self.value(ty)];
        match name {
            "abs" | "ctlz" | "cttz" => arguments.push(Value::new(Scalar::BOOL, !self.flags(EXACT).is_empty())),
            "fshl" | "fshr" => arguments.extend([self.operand(ty, 0.3), self.amount(ty)]),
            _ => {}
        }
        self.intrinsic(ty, "", name, &arguments)
    }

    fn with_overflow(&mut self, ty: Ty) -> Value {
        let is_flag = ty.scalar == Scalar::BOOL;
        let number = if is_flag { ty.with(self.integer) } else { ty };
        let (name, operands) = (self.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]), self.operands(number));
        let pair = format!("{{ {number}, {} }}", ty.with(Scalar::BOOL));
        let call = self.callee(&pair, &format!("llvm.{name}.with.overflow.{}", number.mangled()), &operands);
        let both = self.fresh("%v");
        self.lines.push(format!("  {both} = call {call}"));
        let parts = [(0, number), (1, ty.with(Scalar::BOOL))];
        let [result, flag] = parts.map(|(index, part)| self.emit(part, format!("extractvalue {pair} {both}, {index}")));
        if is_flag { flag } else { result }
    }

    fn comparison(&mut self, ty: Ty) -> Value {
        let scalar = self.any_type().scalar;
        self.comparison_of(ty.with(scalar))
    }

    pub(super) fn comparison_of(&mut self, about: Ty) -> Value {
        let (opcode, flags, predicate) = if about.scalar.is_float() {
            ("fcmp", self.fast_math(), self.pick(&super::float::PREDICATES))
        } else {
            let flags = if self.chance(0.3) { self.flags(&[("samesign", 20)]) } else { String::new() };
            ("icmp", flags, self.pick(&PREDICATES))
        };
        let [left, right] = self.operands(about);
        self.emit(about.with(Scalar::BOOL), format!("{opcode}{flags} {predicate} {left}, {}", right.text))
    }
}
