; The promise is not checked, so nothing is proved of code that has it.
; check: compare --max-inputs 300 => tested
declare i8 @g(i8) nocreateundeforpoison

define i8 @src(i8 %x) {
  %r = call i8 @g(i8 %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %unused = add i8 0, 0
  %r = call i8 @g(i8 %x)
  ret i8 %r
}
