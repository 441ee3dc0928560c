; Objects are matched by the order in which they get out, and AFTER has one more.
; check: compare --max-inputs 300 => refines
declare void @g(ptr)

define void @src() {
  %p = alloca i8
  call void @g(ptr poison)
  call void @g(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca i8
  %q = alloca i8
  call void @g(ptr %q)
  call void @g(ptr %p)
  ret void
}
