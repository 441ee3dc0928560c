; A callee that does not capture its argument in one call does not in the other.
; check: compare --no-prove --max-inputs 300 => inconclusive
declare i8 @read(ptr) memory(read) nounwind willreturn

define i8 @src(ptr %p) {
  %first = call i8 @read(ptr %p)
  %second = call i8 @read(ptr captures(none) %p)
  %r = sub i8 %first, %second
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  ret i8 0
}
