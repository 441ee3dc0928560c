; No execution shows whether the callee synchronizes.
; check: compare --max-inputs 300 => inconclusive
declare void @h()

define void @src() {
  call void @h()
  ret void
}

define void @tgt() {
  call void @h() nosync
  ret void
}
