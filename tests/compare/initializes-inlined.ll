; why: A callee turns each byte under `initializes` that it does not write from poison into undef, and its inlined body does not.

@count = global i64 0
declare void @fill(ptr initializes((0, 1))) nounwind
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @whole(ptr initializes((0, 4)) %p, i1 %c) {
  store i8 1, ptr %p
  %second = getelementptr i8, ptr %p, i64 1
  call void @llvm.memset.p0.i64(ptr %second, i8 0, i64 2, i1 false)
  %last = getelementptr i8, ptr %second, i64 2
  call void @fill(ptr %last)
  ret void
}

; check: compare --function src_whole => refines
define void @src_whole(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @whole(ptr %p, i1 %c)
  ret void
}

define void @tgt_whole(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i8 1, ptr %p
  %second = getelementptr i8, ptr %p, i64 1
  call void @llvm.memset.p0.i64(ptr %second, i8 0, i64 2, i1 false)
  %last = getelementptr i8, ptr %second, i64 2
  call void @fill(ptr %last)
  ret void
}

define void @gap(ptr initializes((0, 4)) %p, i1 %c) {
  store i8 1, ptr %p
  %half = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %half, align 1
  ret void
}

; check: compare --function src_gap => counterexample
define void @src_gap(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @gap(ptr %p, i1 %c)
  ret void
}

define void @tgt_gap(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i8 1, ptr %p
  %half = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %half, align 1
  ret void
}

define void @one_way(ptr initializes((0, 4)) %p, i1 %c) {
  br i1 %c, label %write, label %end
write:
  store i32 1, ptr %p, align 1
  br label %end
end:
  ret void
}

; check: compare --function src_one_way => counterexample
define void @src_one_way(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @one_way(ptr %p, i1 %c)
  ret void
}

define void @tgt_one_way(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  br i1 %c, label %write, label %end
write:
  store i32 1, ptr %p, align 1
  br label %end
end:
  ret void
}

define void @at_call(ptr %p, i1 %c) {
  store i16 1, ptr %p, align 1
  ret void
}

; check: compare --function src_at_call => counterexample
define void @src_at_call(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @at_call(ptr initializes((0, 4)) %p, i1 %c)
  ret void
}

define void @tgt_at_call(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @count
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i16 1, ptr %p, align 1
  ret void
}
