; The optimizer knows that the function writes no memory.
; check: compare --max-inputs 300 => inconclusive
declare i32 @access(ptr, i32)

define i8 @src(ptr %p) {
  store i8 1, ptr %p
  call i32 @access(ptr %p, i32 0)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  store i8 1, ptr %p
  call i32 @access(ptr %p, i32 0)
  ret i8 1
}
