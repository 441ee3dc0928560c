; Whether iterations depend on each other is not checked.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr %p) {
  %r = load i8, ptr %p, !llvm.access.group !0
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = load i8, ptr %p, !llvm.access.group !0
  ret i8 %r
}

!0 = distinct !{}
