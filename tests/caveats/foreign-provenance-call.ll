; A pointer of another object that has the address of @h may or may not call it.
; check: compare --max-inputs 300 --no-prove => tested
declare void @h()

define void @src(ptr noundef %p) {
  %d = ptrtoaddr ptr @h to i64
  %o = ptrtoaddr ptr %p to i64
  %n = sub i64 %d, %o
  %q = getelementptr i8, ptr %p, i64 %n
  call void %q()
  ret void
}

define void @tgt(ptr noundef %p) {
  call void @h()
  ret void
}
