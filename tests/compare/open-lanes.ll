; why: what LangRef leaves open in a vector intrinsic is a choice, within what it fixes.

; The total of a partial reduction is fixed, and its lanes are not.
; check: compare --src-fn partial --tgt-fn whole => refines
; check: compare --src-fn whole --tgt-fn partial => refines
; check: compare --src-fn partial --tgt-fn first_operand => counterexample
; check: compare --src-fn first_in_order --tgt-fn first_lane => counterexample
define i8 @partial(<2 x i8> noundef %a, <4 x i8> noundef %b) {
  %p = call <2 x i8> @llvm.vector.partial.reduce.add(<2 x i8> %a, <4 x i8> %b)
  %r = call i8 @llvm.vector.reduce.add(<2 x i8> %p)
  ret i8 %r
}
define i8 @whole(<2 x i8> noundef %a, <4 x i8> noundef %b) {
  %s = call i8 @llvm.vector.reduce.add(<2 x i8> %a)
  %t = call i8 @llvm.vector.reduce.add(<4 x i8> %b)
  %r = add i8 %s, %t
  ret i8 %r
}
define i8 @first_operand(<2 x i8> noundef %a, <4 x i8> noundef %b) {
  %r = call i8 @llvm.vector.reduce.add(<2 x i8> %a)
  ret i8 %r
}
define i8 @first_lane(<2 x i8> noundef %a, <4 x i8> noundef %b) {
  %p = call <2 x i8> @llvm.vector.partial.reduce.add(<2 x i8> %a, <4 x i8> %b)
  %r = extractelement <2 x i8> %p, i32 0
  ret i8 %r
}
define i8 @first_in_order(<2 x i8> noundef %a, <4 x i8> noundef %b) {
  %x = extractelement <2 x i8> %a, i32 0
  %y = extractelement <4 x i8> %b, i32 0
  %z = extractelement <4 x i8> %b, i32 2
  %s = add i8 %x, %y
  %r = add i8 %s, %z
  ret i8 %r
}

; With no `align`, a predicated load has that of its vector type.
; check: compare --src-fn default_align --tgt-fn loose_align => refines
; check: compare --src-fn loose_align --tgt-fn default_align => counterexample
define <4 x i32> @default_align(ptr %p) {
  %r = call <4 x i32> @llvm.vp.load(ptr %p, <4 x i1> splat (i1 true), i32 4)
  ret <4 x i32> %r
}
define <4 x i32> @loose_align(ptr %p) {
  %r = call <4 x i32> @llvm.vp.load(ptr align 4 %p, <4 x i1> splat (i1 true), i32 4)
  ret <4 x i32> %r
}

; The last two rounds may share out their lanes.
; check: outcomes --function length --arg 5 => i32 3 | i32 4
; check: outcomes --function length --arg 8 => i32 4
; check: outcomes --function length --arg 3 => i32 3
define i32 @length(i32 %count) {
  %r = call i32 @llvm.experimental.get.vector.length(i32 %count, i32 4, i1 false)
  ret i32 %r
}

; A signaling NaN may take any lanes with it.
; check: outcomes --function least => i8 0 | i8 1 | i8 2
define i8 @least() {
  %m = call half @llvm.vector.reduce.fmin(<3 x half> <half 0xH7D00, half 2.0, half 1.0>)
  %r = call i8 @llvm.fptosi.sat(half %m)
  ret i8 %r
}
