; why: a difference that an unchecked promise could explain is no counterexample, and one that it could not still is.

; check: compare --src-fn int_then_float --tgt-fn forwarded => refines
; check: compare --src-fn int_then_char --tgt-fn forwarded => counterexample
; check: compare --src-fn int_then_field --tgt-fn forwarded => counterexample
; check: compare --src-fn int_then_copy --tgt-fn forwarded => no-alarm
; check: compare --src-fn invariant_group --tgt-fn forwarded => no-alarm
define i32 @forwarded(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 0, ptr %q
  ret i32 1
}

define i32 @int_then_float(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 0.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}

define i32 @int_then_char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 0, ptr %q, !tbaa !7
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}

define i32 @int_then_field(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 0, ptr %q, !tbaa !8
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}

define i32 @int_then_copy(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  call void @llvm.memset.p0.i64(ptr align 4 %q, i8 0, i64 4, i1 false), !tbaa.struct !{i64 0, i64 4, !6}
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}

define i32 @invariant_group(ptr %p, ptr %q) {
  store i32 1, ptr %p, !invariant.group !{}
  store i32 0, ptr %q
  %r = load i32, ptr %p, !invariant.group !{}
  ret i32 %r
}

; check: compare --src-fn roughly_a_third --tgt-fn by_reciprocal => no-alarm
; check: compare --src-fn exactly_a_third --tgt-fn by_reciprocal => counterexample
define half @roughly_a_third(half %x) {
  %r = fdiv half %x, 3.0, !fpmath !{float 2.5}
  ret half %r
}

define half @exactly_a_third(half %x) {
  %r = fdiv half %x, 3.0
  ret half %r
}

define half @by_reciprocal(half %x) {
  %r = fmul half %x, 0xH3555
  ret half %r
}

declare void @unknown()

; check: compare --src-fn invariant_after_call --tgt-fn load_before_call => no-alarm
; check: compare --src-fn load_after_call --tgt-fn load_before_call => counterexample
define i8 @invariant_after_call(ptr dereferenceable(1) %p) {
  call void @unknown()
  %r = load i8, ptr %p, !invariant.load !{}
  ret i8 %r
}

define i8 @load_after_call(ptr dereferenceable(1) %p) {
  call void @unknown()
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @load_before_call(ptr dereferenceable(1) %p) {
  %r = load i8, ptr %p
  call void @unknown()
  ret i8 %r
}

; check: compare --src-fn cast_null --tgt-fn never => no-alarm
define i1 @cast_null() {
  %r = icmp eq ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5)), null
  ret i1 %r
}

define i1 @never() {
  ret i1 false
}

declare i32 @llvm.hexagon.S2.brev(i32)

; check: compare --src-fn reverse_sum --tgt-fn reverse_shift --timeout 1 => tested
; check: compare --src-fn reverse_sum --tgt-fn doubled => no-alarm
define i32 @reverse_sum(i32 noundef %x) {
  %twice = add i32 %x, %x
  %r = call i32 @llvm.hexagon.S2.brev(i32 %twice)
  ret i32 %r
}

define i32 @reverse_shift(i32 noundef %x) {
  %twice = shl i32 %x, 1
  %r = call i32 @llvm.hexagon.S2.brev(i32 %twice)
  ret i32 %r
}

define i32 @doubled(i32 noundef %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; With no `vscale_range`, nothing says that it is small.
; check: compare --src-fn vscale_is_small --tgt-fn always => counterexample
define i1 @vscale_is_small() {
  %vscale = call i32 @llvm.vscale.i32()
  %r = icmp ult i32 %vscale, 1024
  ret i1 %r
}

define i1 @always() {
  ret i1 true
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !3, i64 0, !2, i64 4}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = !{!1, !1, i64 0}
!8 = !{!4, !2, i64 4}
