; The conversion moves below the splat, where each lane picks its own NaN.
; RUN: opt -S -passes=vector-combine %s
define <2 x half> @f(<2 x float> noundef %x) {
  %narrow = fptrunc <2 x float> %x to <2 x half>
  %r = shufflevector <2 x half> %narrow, <2 x half> poison, <2 x i32> zeroinitializer
  ret <2 x half> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/splat-of-nan.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
