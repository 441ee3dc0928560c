; why: each change matters to a later pass or to a target, and no execution shows it.

declare void @variadic(...)
@set_by_loader = internal externally_initialized global i8 1

; check: compare --src-fn tagged --tgt-fn tags_swapped => inconclusive
; check: compare --src-fn tagged --tgt-fn loads_swapped => refines
define i32 @tagged(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !3
  %b = load i32, ptr %q, !tbaa !4
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tags_swapped(ptr %p, ptr %q) {
  %b = load i32, ptr %q, !tbaa !3
  %a = load i32, ptr %p, !tbaa !4
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @loads_swapped(ptr %p, ptr %q) {
  %b = load i32, ptr %q, !tbaa !4
  %a = load i32, ptr %p, !tbaa !3
  %r = add i32 %a, %b
  ret i32 %r
}

; check: compare --src-fn first_trap --tgt-fn second_trap => inconclusive
define void @first_trap() {
  call void @llvm.ubsantrap(i8 1)
  unreachable
}
define void @second_trap() {
  call void @llvm.ubsantrap(i8 2)
  unreachable
}

; check: compare --src-fn passes_integer --tgt-fn passes_double => inconclusive
define void @passes_integer() {
  call void (...) @variadic(i64 0)
  ret void
}
define void @passes_double() {
  call void (...) @variadic(double 0.0)
  ret void
}

; check: compare --src-fn loads --tgt-fn folded => counterexample
define i8 @loads() {
  %r = load i8, ptr @set_by_loader
  ret i8 %r
}
define i8 @folded() {
  ret i8 1
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
