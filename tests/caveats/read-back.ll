; The callee may have written what is loaded, which is then no poison.
; check: compare --max-inputs 300 => inconclusive
@g = global i8 0
declare void @write() memory(write)

define i8 @src() {
  call void @write()
  %r = load i8, ptr @g
  ret i8 %r
}

define i8 @tgt() memory(write) {
  call void @write()
  %r = load i8, ptr @g
  ret i8 %r
}
