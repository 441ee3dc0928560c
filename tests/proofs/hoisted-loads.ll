; A load may leave a loop only if nothing in the loop can change its bytes.
; check: compare --function src_aliased --max-inputs 1 => no-proof
; check: compare --function src_noalias => refines
; check: compare --function src_added_noalias --max-inputs 1 => no-proof
; check: compare --function src_typed => refines
; check: compare --function src_added_type --max-inputs 1 => no-proof
; check: compare --function src_scoped => refines
; check: compare --function src_added_scope --max-inputs 1 => no-proof
; check: compare --function src_past_call --max-inputs 1 => no-proof
; check: compare --function src_captured --max-inputs 1 => no-proof
; check: compare --function src_unused --max-inputs 1 => no-proof
; check: compare --function src_realigned --max-inputs 1 => no-proof

define void @src_aliased(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_aliased(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_noalias(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_noalias(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_added_noalias(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_added_noalias(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_typed(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, !tbaa !3
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_typed(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p, !tbaa !3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_added_type(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, !tbaa !3
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_added_type(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p, !tbaa !3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_scoped(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, !alias.scope !7
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !noalias !7
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_scoped(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !noalias !7
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_added_scope(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, !alias.scope !7
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_added_scope(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p, !alias.scope !7
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !noalias !7
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_past_call(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @step()
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_past_call(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @step()
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_captured(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  call void @keep(ptr %p)
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_captured(ptr noalias %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @keep(ptr %p)
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_unused(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @step()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_unused(ptr %p, ptr %q, i64 noundef %n) {
entry:
  %x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @step()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @src_realigned(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, align 1
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt_realigned(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, align 4
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @step()
declare void @keep(ptr)

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
