; The call is UB if the definition is as it is declared.
; check: compare --max-inputs 300 => inconclusive
declare void @h()

define void @src() {
  call void @h(i8 0)
  ret void
}

define void @tgt() {
  unreachable
}
