; The constant is folded to one of another type, and the verifier stops `opt`.
; RUN: opt -S -passes=instcombine %s
define <3 x i32> @f() {
  %r = bitcast <2 x i48> splat (i48 1) to <3 x i32>
  ret <3 x i32> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/uneven-lanes.ll --opt opt-22
; crash: `opt-22` crashed (signal: 6 (SIGABRT))
; ...
