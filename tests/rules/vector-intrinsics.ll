; why: where each lane goes, and which lanes poison reaches.

; check: outcomes --function reduce --arg poison => i8 poison
; check: outcomes --function reduce --arg undef => i8 0
define i8 @reduce(i8 %a) {
  %lanes = insertelement <4 x i8> zeroinitializer, i8 %a, i32 3
  %r = call i8 @llvm.vector.reduce.and.v4i8(<4 x i8> %lanes)
  ret i8 %r
}

; check: outcomes --function reverse --arg 0 => i8 poison
; check: outcomes --function reverse --arg 1 => i8 3
define i8 @reverse(i32 %lane) {
  %all = call <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 poison>)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function splice_left --arg 0 => i8 2
; check: outcomes --function splice_left --arg 3 => i8 5
define i8 @splice_left(i32 %lane) {
  %all = call <4 x i8> @llvm.vector.splice.left.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 1)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function splice_right --arg 0 => i8 4
; check: outcomes --function splice_right --arg 3 => i8 7
define i8 @splice_right(i32 %lane) {
  %all = call <4 x i8> @llvm.vector.splice.right.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 1)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function extract_inside --arg 1 => i8 9
define i8 @extract_inside(i32 %lane) {
  %all = call <2 x i8> @llvm.vector.extract.v2i8.nxv2i8(<vscale x 2 x i8> splat (i8 9), i64 0)
  %r = extractelement <2 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function extract_outside --arg 1 => i8 poison
define i8 @extract_outside(i32 %lane) {
  %all = call <2 x i8> @llvm.vector.extract.v2i8.nxv2i8(<vscale x 2 x i8> splat (i8 9), i64 64)
  %r = extractelement <2 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function compress --arg 0 => i8 2
; check: outcomes --function compress --arg 1 => i8 4
; check: outcomes --function compress --arg 2 => i8 7
define i8 @compress(i32 %lane) {
  %all = call <4 x i8> @llvm.experimental.vector.compress.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i1> <i1 false, i1 true, i1 false, i1 true>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function compress_poison --arg 0 => i8 poison
define i8 @compress_poison(i32 %lane) {
  %all = call <4 x i8> @llvm.experimental.vector.compress.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i1> <i1 true, i1 true, i1 true, i1 poison>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function match --arg 0 => i1 false
; check: outcomes --function match --arg 1 => i1 true
; check: outcomes --function match --arg 3 => i1 false
define i1 @match(i32 %lane) {
  %all = call <4 x i1> @llvm.experimental.vector.match.v4i8.v2i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <2 x i8> <i8 4, i8 2>, <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  %r = extractelement <4 x i1> %all, i32 %lane
  ret i1 %r
}

; check: outcomes --function lane_mask --arg -3 --arg -1 --arg 1 => i1 true
; check: outcomes --function lane_mask --arg -3 --arg -1 --arg 2 => i1 false
; check: outcomes --function lane_mask --arg -3 --arg -1 --arg 3 => i1 false
define i1 @lane_mask(i8 %base, i8 %end, i32 %lane) {
  %all = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 %base, i8 %end)
  %r = extractelement <4 x i1> %all, i32 %lane
  ret i1 %r
}

; check: outcomes --function steps --arg 3 => i8 3
define i8 @steps(i32 %lane) {
  %all = call <4 x i8> @llvm.stepvector.v4i8()
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function transpose --arg 1 => i8 3
; check: outcomes --function transpose --arg 3 => i8 2
define i8 @transpose(i32 %lane) {
  %all = call <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6>, i32 2, i32 3)
  %r = extractelement <6 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function multiply --arg 0 => i8 23
; check: outcomes --function multiply --arg 1 => i8 34
; check: outcomes --function multiply --arg 2 => i8 31
define i8 @multiply(i32 %lane) {
  %all = call <4 x i8> @llvm.matrix.multiply.v4i8.v4i8.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 2, i32 2, i32 2)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function cttz_elts --arg false => i8 poison
; check: outcomes --function cttz_elts --arg true => i8 3
define i8 @cttz_elts(i1 %last) {
  %lanes = insertelement <4 x i1> zeroinitializer, i1 %last, i32 3
  %r = call i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1> %lanes, i1 true)
  ret i8 %r
}

; check: outcomes --function vector_length --arg 3 => i32 3
; check: outcomes --function vector_length --arg 8 => i32 4
define i32 @vector_length(i64 %count) {
  %r = call i32 @llvm.experimental.get.vector.length.i64(i64 %count, i32 4, i1 false)
  ret i32 %r
}

; check: outcomes --function widenable => i1 false | i1 true
define i1 @widenable() {
  %r = call i1 @llvm.experimental.widenable.condition()
  ret i1 %r
}
