; The cast is moved above the shuffle as if the lanes divided evenly, and the verifier stops `opt`.
; RUN: opt -S -passes=vector-combine %s
define <3 x i4> @f(<4 x i3> %x) {
  %mixed = shufflevector <4 x i3> %x, <4 x i3> poison, <4 x i32> <i32 2, i32 3, i32 3, i32 3>
  %r = bitcast <4 x i3> %mixed to <3 x i4>
  ret <3 x i4> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/uneven-shuffle.ll --opt opt-22
; crash: `opt-22` crashed (signal: 6 (SIGABRT))
; ...
