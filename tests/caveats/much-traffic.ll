; Only the first atomic operations are recorded.
; check: compare => holds
@a = global i32 0
@b = global i32 0

define void @src() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  store atomic i32 %i, ptr @a monotonic, align 4
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 300
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  store atomic i32 %i, ptr @a monotonic, align 4
  %next = sub i32 %i, -1
  %more = icmp ult i32 %next, 300
  br i1 %more, label %loop, label %done
done:
  ret void
}
