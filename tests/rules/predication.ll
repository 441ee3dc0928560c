; why: a lane that the mask or the length turns off is poison and cannot be UB; a length past the end is UB.

; check: outcomes --function udiv --arg 3 --arg 2 => i8 1
; check: outcomes --function udiv --arg 3 --arg 1 => i8 poison
; check: outcomes --function udiv --arg 3 --arg 3 => i8 poison
; check: outcomes --function udiv --arg 4 --arg 0 => ub(division-by-zero)
define i8 @udiv(i32 %length, i32 %lane) {
  %all = call <4 x i8> @llvm.vp.udiv.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 1, i8 0, i8 3, i8 0>, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, i32 %length)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function add --arg 4 --arg 3 => i8 12
; check: outcomes --function add --arg 5 --arg 3 => ub(vector-length)
; check: outcomes --function add --arg poison --arg 0 => ub(vector-length)
define i8 @add(i32 %length, i32 %lane) {
  %all = call <4 x i8> @llvm.vp.add.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, <4 x i1> splat (i1 true), i32 %length)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function icmp --arg 1 => i1 false
; check: outcomes --function icmp --arg 2 => i1 true
; check: outcomes --function icmp --arg 3 => i1 poison
define i1 @icmp(i32 %lane) {
  %all = call <4 x i1> @llvm.vp.icmp.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> splat (i8 2), metadata !"sgt", <4 x i1> splat (i1 true), i32 3)
  %r = extractelement <4 x i1> %all, i32 %lane
  ret i1 %r
}

; check: outcomes --function abs --arg 0 => i8 poison
; check: outcomes --function abs --arg 1 => i8 1
define i8 @abs(i32 %lane) {
  %all = call <4 x i8> @llvm.vp.abs.v4i8(<4 x i8> <i8 -128, i8 -1, i8 0, i8 0>, i1 true, <4 x i1> splat (i1 true), i32 4)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function select --arg 0 => i8 1
; check: outcomes --function select --arg 1 => i8 6
; check: outcomes --function select --arg 3 => i8 poison
define i8 @select(i32 %lane) {
  %all = call <4 x i8> @llvm.vp.select.v4i8(<4 x i1> <i1 true, i1 false, i1 true, i1 true>, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 3)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function merge --arg 0 => i8 1
; check: outcomes --function merge --arg 1 => i8 6
; check: outcomes --function merge --arg 3 => i8 8
define i8 @merge(i32 %lane) {
  %all = call <4 x i8> @llvm.vp.merge.v4i8(<4 x i1> <i1 true, i1 false, i1 true, i1 true>, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 3)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function reverse --arg 0 => i8 3
; check: outcomes --function reverse --arg 2 => i8 1
; check: outcomes --function reverse --arg 3 => i8 poison
define i8 @reverse(i32 %lane) {
  %all = call <4 x i8> @llvm.experimental.vp.reverse.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i1> splat (i1 true), i32 3)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function splice --arg 3 --arg 0 => i8 2
; check: outcomes --function splice --arg 3 --arg 2 => i8 5
; check: outcomes --function splice --arg 3 --arg 3 => i8 poison
; check: outcomes --function splice --arg 2 --arg 0 => i8 1
; check: outcomes --function splice --arg 1 --arg 0 => ub(vector-length)
define i8 @splice(i32 %length, i32 %lane) {
  %all = call <4 x i8> @llvm.experimental.vp.splice.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 -2, <4 x i1> splat (i1 true), i32 %length, i32 3)
  %r = extractelement <4 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function reduce --arg 0 => i8 100
; check: outcomes --function reduce --arg 3 => i8 104
; check: outcomes --function reduce --arg 4 => i8 poison
define i8 @reduce(i32 %length) {
  %r = call i8 @llvm.vp.reduce.add.v4i8(i8 100, <4 x i8> <i8 1, i8 poison, i8 3, i8 poison>, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, i32 %length)
  ret i8 %r
}

; check: outcomes --function cttz_elts --arg 3 => i8 3
; check: outcomes --function cttz_elts --arg 2 => i8 2
; check: outcomes --function cttz_elts --arg 4 => i8 3
define i8 @cttz_elts(i32 %length) {
  %r = call i8 @llvm.vp.cttz.elts.i8.v4i8(<4 x i8> <i8 0, i8 1, i8 0, i8 1>, i1 false, <4 x i1> <i1 true, i1 false, i1 true, i1 true>, i32 %length)
  ret i8 %r
}

; A lane that is off counts as -0.0, and adding that may change a NaN.
; check: outcomes --function reduce_nothing --arg -0.0 => i16 -32768
; check: outcomes --function reduce_nothing --arg 0xH7E00 => i16 32256 | i16 -512
define i16 @reduce_nothing(half %start) {
  %sum = call half @llvm.vp.reduce.fadd.v2f16(half %start, <2 x half> poison, <2 x i1> zeroinitializer, i32 2)
  %r = bitcast half %sum to i16
  ret i16 %r
}

@first = constant i8 1
@second = constant i8 2

; check: outcomes --function merge_pointers --arg 2 => i8 1
; check: outcomes --function merge_pointers --arg 1 => i8 2
define i8 @merge_pointers(i32 %length) {
  %all = call <2 x ptr> @llvm.vp.merge.v2p0(<2 x i1> splat (i1 true), <2 x ptr> <ptr null, ptr @first>, <2 x ptr> <ptr null, ptr @second>, i32 %length)
  %pointer = extractelement <2 x ptr> %all, i32 1
  %r = load i8, ptr %pointer
  ret i8 %r
}
