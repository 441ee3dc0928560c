; What the intrinsic loads is not followed.
; check: compare --max-inputs 300 => tested
define <2 x i8> @src(ptr %p) {
  %r = call <2 x i8> @llvm.masked.load(ptr %p, <2 x i1> splat (i1 true), <2 x i8> poison), !invariant.load !{}
  ret <2 x i8> %r
}

define <2 x i8> @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = call <2 x i8> @llvm.masked.load(ptr %p, <2 x i1> splat (i1 true), <2 x i8> poison), !invariant.load !{}
  ret <2 x i8> %r
}
