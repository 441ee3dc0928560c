; Each copy may read what any earlier one wrote, so a byte's possible objects double.
define void @f(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %target = getelementptr [12 x i8], ptr %to, i64 %i
  %source = getelementptr [12 x i8], ptr %from, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %source, i64 12, i1 false)
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 60
  br i1 %again, label %loop, label %done
done:
  ret void
}
