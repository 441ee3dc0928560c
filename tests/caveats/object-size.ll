; The optimizer may know the size of an argument, or not.
; check: compare --max-inputs 300 => inconclusive
define i64 @src(ptr dereferenceable(8) %p) {
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
  ret i64 %r
}

define i64 @tgt(ptr dereferenceable(8) %p) {
  ret i64 8
}
