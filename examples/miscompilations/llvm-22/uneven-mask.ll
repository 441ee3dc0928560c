; The `and` moves above the cast with a mask of the wrong type, and the next pass makes that valid and wrong.
; RUN: opt -S -passes=vector-combine,instcombine %s
define <3 x i8> @f(<4 x i6> %x) {
  %bytes = bitcast <4 x i6> %x to <3 x i8>
  %r = and <3 x i8> %bytes, <i8 0, i8 127, i8 0>
  ret <3 x i8> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/uneven-mask.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
