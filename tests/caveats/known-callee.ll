; The optimizer may know what the function returns.
; check: compare --max-inputs 300 => inconclusive
declare i32 @access(ptr, i32)

define i32 @src(ptr %p) {
  %r = call i32 @access(ptr %p, i32 0)
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  %r = call i32 @access(ptr %p, i32 0)
  ret i32 0
}
