; two calls with undef may give different results, and BEFORE makes one.
; check: compare --max-inputs 1 => no-proof

declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @src(i8 %x) {
  %a = call noundef i8 @g(i8 %x)
  %r = sub i8 %a, %a
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %a = call noundef i8 @g(i8 %x)
  %b = call noundef i8 @g(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
