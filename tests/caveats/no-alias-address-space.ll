; Objects have no address space here.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr %p) {
  %r = load i8, ptr %p, !noalias.addrspace !{i32 1, i32 2}
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = load i8, ptr %p, !noalias.addrspace !{i32 1, i32 2}
  ret i8 %r
}
