; A lane of undef is replaced by a lane that may be poison.
; RUN: opt -S -passes=early-cse %s
define <2 x i8> @f(<2 x i8> %x) {
  %splat = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
  %r = shufflevector <2 x i8> %splat, <2 x i8> undef, <2 x i32> <i32 3, i32 0>
  ret <2 x i8> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/undef-lane.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
