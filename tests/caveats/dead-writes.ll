; The load gives what was stored, or else poison.
; check: compare --max-inputs 300 => inconclusive
declare void @consume(ptr dead_on_return)

define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @consume(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @consume(ptr %p)
  ret i8 1
}
