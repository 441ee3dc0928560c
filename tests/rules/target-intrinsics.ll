; why: the intrinsics of a target have the meaning that its manual gives, and poison stays in the lanes that it reaches.

; A count past the width gives zero, or copies of the sign.
; check: compare --src-fn shifts_far --tgt-fn all_signs => refines
; check: compare --src-fn shifts_far --tgt-fn plain_shift => counterexample
define <4 x i32> @shifts_far(<4 x i32> %x) {
  %r = call <4 x i32> @llvm.x86.sse2.psra.d(<4 x i32> %x, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>)
  ret <4 x i32> %r
}
define <4 x i32> @all_signs(<4 x i32> %x) {
  %r = ashr <4 x i32> %x, splat (i32 31)
  ret <4 x i32> %r
}
define <4 x i32> @plain_shift(<4 x i32> %x) {
  ret <4 x i32> %x
}

; A table with constant indices is a shuffle.
; check: compare --src-fn looks_up --tgt-fn shuffles => refines
; check: compare --src-fn shuffles --tgt-fn looks_up => refines
define <8 x i8> @looks_up(<16 x i8> %x) {
  %r = call <8 x i8> @llvm.aarch64.neon.tbl1(<16 x i8> %x, <8 x i8> <i8 7, i8 6, i8 5, i8 4, i8 15, i8 16, i8 -1, i8 0>)
  ret <8 x i8> %r
}
define <8 x i8> @shuffles(<16 x i8> %x) {
  %r = shufflevector <16 x i8> %x, <16 x i8> zeroinitializer, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 15, i32 16, i32 16, i32 0>
  ret <8 x i8> %r
}

; A negative count shifts to the right.
; check: outcomes --function rounding_shift --arg 100 --arg 1 => i8 127
; check: outcomes --function rounding_shift --arg 7 --arg -1 => i8 4
; check: outcomes --function rounding_shift --arg -128 --arg -100 => i8 0
define i8 @rounding_shift(i8 %x, i8 %count) {
  %v = insertelement <8 x i8> poison, i8 %x, i32 0
  %c = insertelement <8 x i8> poison, i8 %count, i32 0
  %s = call <8 x i8> @llvm.aarch64.neon.sqrshl.v8i8(<8 x i8> %v, <8 x i8> %c)
  %r = extractelement <8 x i8> %s, i32 0
  ret i8 %r
}
