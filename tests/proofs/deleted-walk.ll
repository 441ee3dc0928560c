; A deleted loop leaves a pointer at a multiple of its count.
; check: compare --src-fn walks --tgt-fn jumps => refines
; check: compare --src-fn walks --tgt-fn jumps_short => counterexample

define ptr @walks(ptr %start, i64 noundef %count) mustprogress {
  br label %round
round:
  %at = phi ptr [ %start, %0 ], [ %next, %round ]
  %left = phi i64 [ %count, %0 ], [ %fewer, %round ]
  %fewer = add i64 %left, -1
  %next = getelementptr inbounds i8, ptr %at, i64 16
  %is_done = icmp eq i64 %fewer, 0
  br i1 %is_done, label %done, label %round
done:
  ret ptr %next
}

define ptr @jumps(ptr %start, i64 noundef %count) mustprogress {
  %bytes = shl i64 %count, 4
  %end = getelementptr i8, ptr %start, i64 %bytes
  ret ptr %end
}

define ptr @jumps_short(ptr %start, i64 noundef %count) mustprogress {
  %bytes = shl i64 %count, 3
  %end = getelementptr i8, ptr %start, i64 %bytes
  ret ptr %end
}
