; A shift right by 0 gives the second operand, and the shift left that replaces it gives the first.
; wrong: opt-14 opt-16 instcombine value
define <2 x i1> @f(<2 x i4> %x) {
  %shifted = call <2 x i4> @llvm.fshr.v2i4(<2 x i4> %x, <2 x i4> zeroinitializer, <2 x i4> <i4 0, i4 1>)
  %result = icmp ne <2 x i4> zeroinitializer, %shifted
  ret <2 x i1> %result
}

declare <2 x i4> @llvm.fshr.v2i4(<2 x i4>, <2 x i4>, <2 x i4>)
