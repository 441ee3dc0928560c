; A promise to make progress binds the loops within its own, and none around it or in a callee.
; check: compare --function src_merged --max-inputs 1 => no-proof
; check: compare --function src_inner => refines
; check: compare --function src_two_latches --max-inputs 1 => no-proof
; check: compare --function src_counted => refines
; check: compare --function src_in_a_row --no-prove => no-alarm
; check: compare --function src_dead_latch => counterexample
; check: compare --function src_stuck_within --no-prove => no-alarm
; check: compare --function src_stuck_in_callee --max-inputs 1 => no-proof

define void @src_merged(i1 noundef %stays, i32 noundef %n) {
entry:
  %hash = mul i32 %n, 1234567891
  %again = icmp eq i32 %hash, 987654323
  br label %outer
outer:
  br label %inner
inner:
  br i1 %stays, label %inner, label %latch, !llvm.loop !0
latch:
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

define void @tgt_merged(i1 noundef %stays, i32 noundef %n) {
entry:
  %hash = mul i32 %n, 1234567891
  %again = icmp eq i32 %hash, 987654323
  %either = or i1 %stays, %again
  br label %loop
loop:
  br i1 %either, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

declare i1 @more()

define void @src_inner(i64 noundef %n) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %next = add i64 %i, 2
  %stays = icmp ne i64 %next, %n
  br i1 %stays, label %inner, label %latch
latch:
  %again = call i1 @more()
  br i1 %again, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @tgt_inner(i64 noundef %n) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %next = add i64 %i, 2
  %leaves = icmp eq i64 %next, %n
  br i1 %leaves, label %latch, label %inner
latch:
  %again = call i1 @more()
  br i1 %again, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @src_two_latches(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %low ], [ %next, %high ]
  %next = add i64 %i, 2
  %stays = icmp ne i64 %next, %n
  %is_high = icmp slt i64 %next, 0
  br i1 %is_high, label %high, label %low
low:
  br i1 %stays, label %loop, label %exit
high:
  br i1 %stays, label %loop, label %exit
exit:
  ret void
}

define void @tgt_two_latches(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %low ], [ %next, %high ]
  %next = add i64 %i, 2
  %stays = icmp ne i64 %next, %n
  %is_high = icmp slt i64 %next, 0
  br i1 %is_high, label %high, label %low
low:
  br i1 %stays, label %loop, label %exit, !llvm.loop !0
high:
  br i1 %stays, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define i64 @src_counted(i64 noundef %n, i64 noundef %start) mustprogress {
entry:
  br label %loop
loop:
  %left = phi i64 [ %n, %entry ], [ %fewer, %loop ]
  %sum = phi i64 [ %start, %entry ], [ %more, %loop ]
  %fewer = add i64 %left, -1
  %more = add i64 %sum, 16
  %leaves = icmp eq i64 %fewer, 0
  br i1 %leaves, label %exit, label %loop
exit:
  ret i64 %more
}

define i64 @tgt_counted(i64 noundef %n, i64 noundef %start) mustprogress {
  %all = shl i64 %n, 4
  %sum = add i64 %start, %all
  ret i64 %sum
}

define void @src_in_a_row(i1 noundef %stays) {
entry:
  br label %first
first:
  br i1 false, label %first, label %second, !llvm.loop !0
second:
  br i1 %stays, label %second, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @tgt_in_a_row(i1 noundef %stays) {
  ret void
}

define void @src_dead_latch(i1 noundef %stays) {
entry:
  br label %loop
loop:
  br i1 %stays, label %loop, label %exit
dead:
  br label %loop, !llvm.loop !0
exit:
  ret void
}

define void @tgt_dead_latch(i1 noundef %stays) {
  ret void
}

define void @src_stuck_within(i1 noundef %stays) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %stays, label %inner, label %latch
latch:
  br i1 false, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @tgt_stuck_within(i1 noundef %stays) {
  ret void
}

define internal void @wait(i32 noundef %n) {
entry:
  %hash = mul i32 %n, 1234567891
  %stays = icmp eq i32 %hash, 987654323
  br label %loop
loop:
  br i1 %stays, label %loop, label %exit
exit:
  ret void
}

define void @src_stuck_in_callee(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  call void @wait(i32 %n)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @tgt_stuck_in_callee(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
