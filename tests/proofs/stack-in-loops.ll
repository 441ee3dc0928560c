; Stack objects are related to registers, and to the objects of the other side.
; check: compare --function src_promoted => refines
; check: compare --function src_stale --max-inputs 1 => no-proof
; check: compare --function src_dead_store => refines
; check: compare --function src_kept --max-inputs 1 => no-proof
; check: compare --function src_tail --max-inputs 1 => no-proof
; check: compare --function src_ended --max-inputs 1 => no-proof

define i64 @src_promoted(i64 noundef %n) {
entry:
  %a = alloca i64
  store i64 0, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = load i64, ptr %a
  %t = add i64 %s, %i
  store i64 %t, ptr %a
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i64, ptr %a
  ret i64 %r
}

define i64 @tgt_promoted(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %t, %loop ]
  %t = add i64 %s, %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %t
}

define i64 @src_stale(i64 noundef %n) {
entry:
  %a = alloca i64
  store i64 0, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = load i64, ptr %a
  %t = add i64 %s, %i
  store i64 %t, ptr %a
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i64, ptr %a
  ret i64 %r
}

define i64 @tgt_stale(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %t, %loop ]
  %t = add i64 %s, %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %s
}

define void @src_dead_store(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %a
  store i32 2, ptr %a
  call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_dead_store(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 2, ptr %a
  call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_kept(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %a
  call void @step()
  call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_kept(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @step()
  call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_tail(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_tail(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  tail call void @keep(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_ended(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @keep(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_ended(i64 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @keep(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %a
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @step()
declare void @keep(ptr)
