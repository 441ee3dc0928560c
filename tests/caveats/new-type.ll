; The caller may have stored a `float` where `%q` points, and a callee may load one from the slot.
; check: compare --function src_moved --max-inputs 300 => inconclusive
; check: compare --function src_slot --max-inputs 300 => inconclusive
; check: compare --function src_reordered => refines
; check: compare --function src_merged => refines
; The simulation has a check of its own, and leaves big-endian targets to this one.
target datalayout = "E"

declare void @use(ptr)

define i32 @src_moved(ptr noundef %a, ptr noundef %b) {
  %p = load ptr, ptr %a
  %q = load ptr, ptr %b
  %x = load i32, ptr %p, !tbaa !3
  %y = load i32, ptr %q
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @tgt_moved(ptr noundef %a, ptr noundef %b) {
  %p = load ptr, ptr %a
  %q = load ptr, ptr %b
  %y = load i32, ptr %q, !tbaa !3
  %z = xor i32 %y, 0
  %x = load i32, ptr %p
  %r = add i32 %x, %z
  ret i32 %r
}

define void @src_slot() {
  %shown = alloca i32
  %hidden = alloca i32
  store i32 1, ptr %hidden, !tbaa !3
  store i32 2, ptr %shown
  call void @use(ptr %shown)
  ret void
}

define void @tgt_slot() {
  %shown = alloca i32
  store i32 2, ptr %shown, !tbaa !3
  call void @use(ptr %shown)
  ret void
}

define i32 @src_reordered(ptr noundef %a, ptr noundef %b) {
  %p = load ptr, ptr %a
  %q = load ptr, ptr %b
  %x = load i32, ptr %p, !tbaa !3
  %y = load i32, ptr %q
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @tgt_reordered(ptr noundef %a, ptr noundef %b) {
  %q = load ptr, ptr %b
  %y = load i32, ptr %q
  %p = load ptr, ptr %a
  %x = load i32, ptr %p, !tbaa !3
  %r = add i32 %y, %x
  ret i32 %r
}

define i32 @src_merged(i1 noundef %c, ptr noundef %p, ptr noundef %q) {
  br i1 %c, label %left, label %right
left:
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
right:
  %y = load i32, ptr %q, !tbaa !3
  ret i32 %y
}

define i32 @tgt_merged(i1 noundef %c, ptr noundef %p, ptr noundef %q) {
  %either = select i1 %c, ptr %p, ptr %q
  %r = load i32, ptr %either, !tbaa !3
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
