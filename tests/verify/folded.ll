@g = global i8 0

define i8 @f(i8 %x, i1 %c) {
entry:
  %a = mul i8 2, 3 ; error folded: `mul` has only constant operands
  %b = call i8 @llvm.umax.i8(i8 1, i8 2) ; error folded: `call`
  %d = mul i8 %x, 3
  %e = load i8, ptr @g
  %f = call i8 @f(i8 1, i1 true)
  %g = alloca i8, i32 2
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %same = phi i8 [ 1, %entry ], [ 1, %then ] ; error folded: `phi`
  %chosen = phi i8 [ 1, %entry ], [ 2, %then ]
  ret i8 0
}
