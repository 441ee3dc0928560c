; This attribute has no check as a bundle.
; check: compare --max-inputs 300 => tested
define void @src(ptr %p) {
  call void @llvm.assume(i1 true) [ "nofree"(ptr %p) ]
  ret void
}

define void @tgt(ptr %p) {
  %unused = add i8 0, 0
  call void @llvm.assume(i1 true) [ "nofree"(ptr %p) ]
  ret void
}
