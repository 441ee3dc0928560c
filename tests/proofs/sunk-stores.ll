; A store may leave a loop in which nothing can see it, and a loop of stores may become a fill.
; check: compare --function src_sunk => refines
; check: compare --function src_seen_by_load --max-inputs 1 => no-proof
; check: compare --function src_seen_by_call --max-inputs 1 => no-proof
; check: compare --function src_filled => refines
; check: compare --function src_filled_further --max-inputs 1 => no-proof
; check: compare --function src_filled_otherwise --max-inputs 1 => no-proof

define void @src_sunk(ptr noundef %p, ptr noalias %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  store i64 %y, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_sunk(ptr noundef %p, ptr noalias %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i64 %y, ptr %p
  ret void
}

; The load may be of the same bytes.
define void @src_seen_by_load(ptr noundef %p, ptr %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  store i64 %y, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_seen_by_load(ptr noundef %p, ptr %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i64 %y, ptr %p
  ret void
}

; The callee may read them.
define void @src_seen_by_call(ptr noundef %p, ptr noalias %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  store i64 %y, ptr %p
  call void @look()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_seen_by_call(ptr noundef %p, ptr noalias %q, i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %q
  %y = add i64 %x, %i
  call void @look()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i64 %y, ptr %p
  ret void
}

define void @src_filled(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_filled(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %fill, label %exit
fill:
  %size = shl i64 %count, 2
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 %size, i1 false)
  br label %exit
exit:
  ret void
}

; The fill is twice as long.
define void @src_filled_further(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_filled_further(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %fill, label %exit
fill:
  %size = shl i64 %count, 3
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 %size, i1 false)
  br label %exit
exit:
  ret void
}

; Not every byte of a 1 is 1.
define void @src_filled_otherwise(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_filled_otherwise(ptr noundef %p, i32 noundef %n) mustprogress {
entry:
  %count = zext i32 %n to i64
  %any = icmp ne i32 %n, 0
  br i1 %any, label %fill, label %exit
fill:
  %size = shl i64 %count, 2
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 %size, i1 false)
  br label %exit
exit:
  ret void
}

declare void @look()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
