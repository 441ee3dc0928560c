//! Branches and loops. Each is an expression, whose value is a phi.

use rand::Rng;

use super::{Builder, Feature, Scalar, Ty, Value};

impl Builder<'_> {
    fn begin(&mut self, block: &str) {
        self.lines.push(format!("{block}:"));
        self.block = block.into();
    }

    pub(super) fn branch(&mut self, ty: Ty) -> Value {
        let join = self.fresh("join");
        let mut arms = vec![self.fresh("then"), self.fresh("else")];
        let terminator = if self.integer.width() > 2 && self.chance(0.25) {
            let (value, first, stride) =
                (self.value(self.integer.into()), self.random.random_range(-2..2), self.pick(&[1, 1, 2]));
            arms.extend((0..self.pick(&[0, 1, 2])).map(|_| self.fresh("case")));
            let case =
                |(number, arm): (i32, &String)| format!("{} {}, label %{arm}", value.ty, first + number * stride);
            let cases: Vec<_> = (0..).zip(&arms[1..]).map(case).collect();
            format!("switch {value}, label %{} [ {} ]", arms[0], cases.join(" "))
        } else {
            format!("br {}, label %{}, label %{}", self.condition(Ty { lanes: None, ..ty }), arms[0], arms[1])
        };
        self.lines.push(format!("  {terminator}"));
        let outer = self.in_scope.len();
        let arm = |block: &String| {
            self.begin(block);
            let value = self.operand(ty, if arms.len() > 2 { 0.7 } else { 0.3 });
            if self.chance(0.4) {
                self.statements();
            }
            self.lines.push(format!("  br label %{join}"));
            self.in_scope.truncate(outer);
            format!("[ {}, %{} ]", value.text, self.block)
        };
        let incoming: Vec<_> = arms.iter().map(arm).collect();
        self.begin(&join);
        self.emit(ty, format!("phi {ty} {}", incoming.join(", ")))
    }

    /// A loop that carries a value, and counts up or down for a few turns.
    pub(super) fn repeat(&mut self, ty: Ty) -> Value {
        let counter = Ty::from(if self.integer.width() >= 8 { self.integer } else { Scalar::Int(8) });
        let (bound, initial) = (self.bound(counter), self.operand(ty, 0.6));
        let (is_rising, stride) = (self.chance(0.75), self.pick(&[1, 1, 1, 1, 2, 3]));
        let (start, step, end, predicate) = match is_rising {
            true => {
                (self.pick(&["0", "0", "1", "2"]).into(), stride, bound.text, self.pick(&["ult", "slt", "ule", "sle"]))
            }
            false => (bound.text, -stride, self.pick(&["0", "1"]).into(), self.pick(&["sgt", "sge"])),
        };
        let [head, body, latch, exit] = ["head", "body", "latch", "exit"].map(|stem| self.fresh(stem));
        let entry = self.block.clone();
        self.lines.push(format!("  br label %{head}"));
        self.begin(&head);
        // The phis are finished once the body is.
        let phis = self.lines.len();
        let index = self.emit(counter, format!("phi {counter} [ {start}, %{entry} ]"));
        let carried = self.emit(ty, format!("phi {ty} [ {}, %{entry} ]", initial.text));
        let outer = self.in_scope.len();
        let test = |builder: &mut Self, value: &Value, again: &str| {
            let more = builder.emit(Scalar::BOOL.into(), format!("icmp {predicate} {value}, {end}"));
            builder.lines.push(format!("  br {more}, label %{again}, label %{exit}"));
        };

        let (tests_first, mut exits) = (self.chance(0.5), Vec::new());
        if tests_first {
            test(self, &index, &body);
            exits.push(format!("[ {}, %{head} ]", carried.text));
            self.begin(&body);
        }
        self.memory.counters.push(index.clone());
        let result = self.accumulate(&carried);
        self.statements();
        if self.has(Feature::Branches) || self.chance(0.2) {
            let (leaves, value) = (self.condition(counter), self.operand(ty, 0.2));
            exits.push(format!("[ {}, %{} ]", value.text, self.block));
            self.lines.push(format!("  br {leaves}, label %{exit}, label %{latch}"));
            self.begin(&latch);
        }
        self.memory.counters.pop();
        let flags = self.flags(if is_rising { &[("nuw", 0), ("nsw", 0)] } else { &[("nsw", 0)] });
        let next = self.emit(counter, format!("add{flags} {index}, {step}"));
        if tests_first {
            self.lines.push(format!("  br label %{head}"));
        } else {
            test(self, &next, &head);
            exits.push(format!("[ {}, %{} ]", result.text, self.block));
        }
        for (line, value) in self.lines[phis..].iter_mut().zip([next, result]) {
            *line += &format!(", [ {}, %{} ]", value.text, self.block);
        }
        self.in_scope.truncate(outer);
        self.begin(&exit);
        self.emit(ty, format!("phi {ty} {}", exits.join(", ")))
    }

    /// A small number that is not negative.
    fn bound(&mut self, ty: Ty) -> Value {
        if self.chance(0.35) {
            return Value::new(ty, self.pick(&[1, 2, 3, 4, 5, 8, 17]));
        }
        let (value, mask) = (self.parameter(ty), self.pick(&[3, 7, 7, 15, 31]));
        self.emit(ty, format!("and {value}, {mask}"))
    }

    /// The next value of what a loop carries, which is mostly a reduction.
    fn accumulate(&mut self, carried: &Value) -> Value {
        let ty = carried.ty;
        if self.chance(0.4) {
            return self.instruction(ty);
        }
        let term = self.value(ty);
        let (opcode, flags) = match ty.scalar.is_float() {
            true => (self.pick(&["fadd", "fmul", "fsub"]), self.fast_math()),
            false if self.chance(0.3) => (self.pick(&["and", "or", "xor"]), String::new()),
            false => (self.pick(&["add", "add", "add", "sub", "mul"]), self.flags(&[("nuw", 0), ("nsw", 0)])),
        };
        self.emit(ty, format!("{opcode}{flags} {carried}, {}", term.text))
    }
}
