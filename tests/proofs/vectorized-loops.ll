; A vector round makes all its loads before its stores, which is right only where they do not overlap.
; check: compare --function src_apart => refines
; check: compare --function src_overlapping --max-inputs 1 => no-proof
; check: compare --function src_odd_count --max-inputs 1 => no-proof
; check: compare --function src_realigned --max-inputs 1 => no-proof

define void @src_apart(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_apart(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load <2 x i32>, ptr %from, align 4
  %y = add <2 x i32> %x, splat (i32 1)
  store <2 x i32> %y, ptr %to, align 4
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With %p one element past %q, a round of BEFORE reads what the last has stored.
define void @src_overlapping(ptr noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_overlapping(ptr noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load <2 x i32>, ptr %from, align 4
  %y = add <2 x i32> %x, splat (i32 1)
  store <2 x i32> %y, ptr %to, align 4
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; AFTER steps over its end.
define void @src_odd_count(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 100001
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_odd_count(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load <2 x i32>, ptr %from, align 4
  %y = add <2 x i32> %x, splat (i32 1)
  store <2 x i32> %y, ptr %to, align 4
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, 100001
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Only the elements are aligned.
define void @src_realigned(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_realigned(ptr noalias noundef %p, ptr noundef %q) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load <2 x i32>, ptr %from, align 8
  %y = add <2 x i32> %x, splat (i32 1)
  store <2 x i32> %y, ptr %to, align 4
  %next = add nuw i64 %i, 2
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
