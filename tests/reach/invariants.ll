; A loop is endless where some bits of its registers rule out every exit. One that is only long is not.

; check: compare --function src_cycle => counterexample
define void @src_cycle(i64 noundef %start) {
entry:
  br label %loop
loop:
  %count = phi i64 [ %start, %entry ], [ %counted, %loop ]
  %digit = phi i32 [ 0, %entry ], [ %next, %loop ]
  %counted = add i64 %count, 1
  %more = add i32 %digit, 1
  %next = and i32 %more, 7
  %done = icmp eq i32 %next, 20
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_cycle(i64 noundef %start) {
  ret void
}

; check: compare --function src_long --timeout 1 => no-alarm
define void @src_long(i64 noundef %end) {
entry:
  %even = shl i64 %end, 1
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %count, 2
  %done = icmp eq i64 %next, %even
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_long(i64 noundef %end) {
  ret void
}

; check: compare --function src_progress --timeout 1 => no-alarm
define void @src_progress(i64 noundef %start) mustprogress {
entry:
  br label %loop
loop:
  %count = phi i64 [ %start, %entry ], [ %next, %loop ]
  %next = add i64 %count, 2
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @tgt_progress(i64 noundef %start) {
  ret void
}
