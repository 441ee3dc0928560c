//! Instructions that move lanes.

use rand::Rng;

use super::{Builder, Feature, Production, Scalar, Ty, Value};

impl<'a> Builder<'a> {
    pub(super) fn vector_productions(&self, ty: Ty) -> Vec<Production<'a>> {
        let can_split = ty.width().is_multiple_of(2) && ty.width() <= 128 && !ty.scalar.is_float();
        let regroup = self.weight(Feature::Vectors, if can_split { 4 } else { 0 });
        if ty.lanes.is_some() {
            return vec![(16, Self::shuffle), (9, Self::insert), (regroup, Self::regroup)];
        }
        let reduce = self.weight(Feature::Vectors, if ty.scalar.is_float() { 0 } else { 12 });
        vec![(self.weight(Feature::Vectors, 40), Self::extract), (reduce, Self::reduce), (regroup, Self::regroup)]
    }

    /// Mostly a constant, and then within bounds.
    fn lane(&mut self, lanes: u32) -> Value {
        if self.chance(0.12) {
            return self.value(self.integer.into());
        }
        Value::new(Scalar::Int(32), self.random.random_range(0..lanes))
    }

    fn shuffle(&mut self, ty: Ty) -> Value {
        let length = ty.lanes.unwrap_or(1);
        let lanes = if self.chance(0.8) { length } else { self.pick(&[self.lanes, 2, 4]) };
        let source = Ty { lanes: Some(lanes), ..ty };
        let is_unary = self.chance(0.4);
        let [left, right] =
            if is_unary { [self.value(source), Value::new(source, "poison")] } else { self.operands(source) };
        let (shape, first) = (self.random.random_range(0..4), self.random.random_range(0..lanes));
        let element = |position: u32| {
            // Before LLVM 17 this gave undef, and it gives poison now.
            if self.llvm >= 17 && self.has(Feature::Poison) && self.chance(0.2) {
                return "i32 poison".into();
            }
            let lane = match shape {
                0 => first,
                1 => position % lanes,
                2 => lanes - 1 - position % lanes,
                _ => self.random.random_range(0..lanes),
            };
            format!("i32 {}", if shape != 0 && !is_unary && self.chance(0.5) { lane + lanes } else { lane })
        };
        let mask = (0..length).map(element).collect::<Vec<_>>().join(", ");
        self.emit(ty, format!("shufflevector {left}, {right}, <{length} x i32> <{mask}>"))
    }

    fn insert(&mut self, ty: Ty) -> Value {
        let (vector, element) = (self.operand(ty, 0.4), self.operand(ty.scalar.into(), 0.2));
        let index = self.lane(ty.lanes.unwrap_or(1));
        self.emit(ty, format!("insertelement {vector}, {element}, {index}"))
    }

    fn extract(&mut self, ty: Ty) -> Value {
        let (vector, index) = (self.value(Ty { lanes: Some(self.lanes), ..ty }), self.lane(self.lanes));
        self.emit(ty, format!("extractelement {vector}, {index}"))
    }

    fn reduce(&mut self, ty: Ty) -> Value {
        let name = self.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
        let vector = self.value(Ty { lanes: Some(self.lanes), ..ty });
        let call =
            self.callee(&ty.to_string(), &format!("llvm.vector.reduce.{name}.{}", vector.ty.mangled()), &[vector]);
        self.emit(ty, format!("call {call}"))
    }

    /// The same bits in lanes of another width.
    fn regroup(&mut self, ty: Ty) -> Value {
        let counts =
            [1, 2, 4].into_iter().filter(|&count| ty.width().is_multiple_of(count) && ty.width() / count <= 64);
        let count = self.pick(&counts.collect::<Vec<_>>());
        let value = self.value(Ty { scalar: Scalar::Int(ty.width() / count), lanes: (count > 1).then_some(count) });
        self.emit(ty, format!("bitcast {value} to {ty}"))
    }
}
