; The call is no event in BEFORE, and is one in AFTER.
; check: compare --max-inputs 300 => refines
declare i8 @g()

define i8 @src() {
  %r = call i8 @g() memory(none)
  ret i8 %r
}

define i8 @tgt() {
  %r = call i8 @g()
  ret i8 %r
}

; A callee that never comes back is none that BEFORE allows.
; check: compare --function src_returns --max-inputs 300 => refines
define void @src_returns() willreturn {
  call i8 @g() nounwind willreturn memory(read)
  ret void
}

define void @tgt_returns() willreturn {
  call i8 @g()
  ret void
}
