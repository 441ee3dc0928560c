; The integer may have come from the argument.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define i8 @src(ptr noalias %p, i64 %x) {
  %unused = call ptr @calloc(i64 1, i64 1)
  %q = inttoptr i64 %x to ptr
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt(ptr noalias %p, i64 %x) {
  %q = inttoptr i64 %x to ptr
  %r = load i8, ptr %q
  ret i8 %r
}
