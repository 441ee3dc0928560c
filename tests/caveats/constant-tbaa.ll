; The tag says that no code writes the byte.
; check: compare --max-inputs 300 => tested
define i8 @src(ptr %p) {
  %r = load i8, ptr %p, !tbaa !2
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %unused = add i8 0, 0
  %r = load i8, ptr %p, !tbaa !2
  ret i8 %r
}

!0 = !{!"root"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!1, !1, i64 0, i64 1}
