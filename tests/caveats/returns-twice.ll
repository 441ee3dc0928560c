; Only the search follows a second return.
; check: compare --max-inputs 300 => tested
declare i32 @mark(ptr) returns_twice
declare void @h()

define i32 @src(ptr %p) {
  %r = call i32 @mark(ptr %p)
  call void @h()
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = call i32 @mark(ptr %p)
  call void @h()
  ret i32 %r
}
