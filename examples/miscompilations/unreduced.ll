; The function in which a campaign came upon the bug in funnel-shift.ll, before it was reduced.
define <2 x i1> @f2941(<2 x i4> %a1, <2 x i4> %a2, <2 x i4> %a3, i1 %a5) {
entry:
  %v4 = call <2 x i4> @llvm.fshr.v2i4(<2 x i4> %a3, <2 x i4> %a1, <2 x i4> <i4 0, i4 1>)
  %v6 = select i1 %a5, <2 x i4> %v4, <2 x i4> %a2
  %v7 = icmp ne <2 x i4> %a1, %v6
  %v8 = call i1 @llvm.vector.reduce.xor.v2i1(<2 x i1> %v7)
  %v9 = insertelement <2 x i1> <i1 -1, i1 -1>, i1 %v8, i32 0
  ret <2 x i1> %v9
}

declare <2 x i4> @llvm.fshr.v2i4(<2 x i4>, <2 x i4>, <2 x i4>)

declare i1 @llvm.vector.reduce.xor.v2i1(<2 x i1>)
