; Each way of making poison, and a UB in which the poison has no part.
declare i8 @llvm.abs.i8(i8, i1)

define i8 @small(i8 range(i8 0, 10) %x) {
  ret i8 %x
}

define i8 @main() {
  %signed = add nuw nsw i8 126, 2
  %unsigned = add nuw nsw i8 -1, 1
  %passed = add nsw i8 %signed, 1
  %shift = shl nsw i8 1, 8
  %exact = sdiv exact i8 -7, 2
  %disjoint = or disjoint i8 3, 1
  %trunc = trunc nuw nsw i16 -1 to i8
  %lanes = mul nsw <2 x i8> <i8 1, i8 64>, <i8 2, i8 2>
  %undef = add nsw i8 undef, 1
  %nan = fdiv nnan half 0.0, 0.0
  %abs = call i8 @llvm.abs.i8(i8 -128, i1 true)
  %ranged = call i8 @small(i8 10)
  %slot = alloca i8
  %far = getelementptr inbounds i8, ptr %slot, i64 2
  %quotient = udiv i8 %passed, 0
  ret i8 %quotient
}
