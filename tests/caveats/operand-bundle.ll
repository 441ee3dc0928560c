; A runtime may read the state that the bundle holds.
; check: compare --max-inputs 300 => tested
define void @inner() {
  ret void
}

define void @src() {
  call void @inner() [ "deopt"() ]
  ret void
}

define void @tgt() {
  %unused = add i8 0, 0
  call void @inner() [ "deopt"() ]
  ret void
}
