; The callee may read more than its caller may. One that does not would allow this.
; check: compare --max-inputs 300 => inconclusive
declare i8 @read() memory(read) nounwind willreturn

define i8 @src(ptr %p) memory(argmem: write) {
  %first = call i8 @read()
  store i8 1, ptr %p
  %second = call i8 @read()
  ret i8 %second
}

define i8 @tgt(ptr %p) memory(argmem: write) {
  %first = call i8 @read()
  store i8 1, ptr %p
  ret i8 %first
}
