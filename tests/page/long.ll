; Poison that is born in the middle of a long execution, and carried through calls, phis and memory.
@kept = global i32 0

define i32 @pass(i32 %x) {
  ret i32 %x
}

define void @main() {
entry:
  %slot = alloca i8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 2147482647, %entry ], [ %passed, %loop ]
  %more = add nsw i32 %sum, 1
  %passed = call i32 @pass(i32 %more)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2000
  br i1 %done, label %exit, label %loop
exit:
  store i32 %passed, ptr @kept
  %divisor = load i32, ptr @kept
  %quotient = udiv i32 1, %divisor
  ret void
}
