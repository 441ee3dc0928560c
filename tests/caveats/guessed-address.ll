; A callee that does not capture the object cannot know its address.
; check: compare --max-inputs 300 => tested
declare ptr @g(ptr captures(none))

define i1 @src() {
  %p = alloca i8
  %q = call ptr @g(ptr %p)
  %r = icmp eq ptr %p, %q
  ret i1 %r
}

define i1 @tgt() {
  %p = alloca i8
  %q = call ptr @g(ptr %p)
  ret i1 false
}
