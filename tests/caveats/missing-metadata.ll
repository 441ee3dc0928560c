; The text was pasted without the node that gives the range.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr %p) {
  %r = load i8, ptr %p, !range !7
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = load i8, ptr %p, !range !7
  ret i8 %r
}
