; The or moves onto wider lanes with its flag, so one lane's overlap poisons its neighbour.
; RUN: opt -S -passes=vector-combine %s
define <2 x i8> @f(<1 x i16> noundef %x) {
  %lanes = bitcast <1 x i16> %x to <2 x i8>
  %r = or disjoint <2 x i8> %lanes, splat (i8 1)
  ret <2 x i8> %r
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/disjoint-lanes.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
