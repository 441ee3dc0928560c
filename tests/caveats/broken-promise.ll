; A callee that reads the object breaks the scope, and no access shows that.
; check: compare --max-inputs 300 --no-prove => counterexample
declare void @h()

define void @src(ptr %p) {
  store i8 1, ptr %p, !alias.scope !2
  call void @h(), !noalias !2
  store i8 2, ptr %p, !alias.scope !2
  ret void
}

define void @tgt(ptr %p) {
  call void @h(), !noalias !2
  store i8 2, ptr %p, !alias.scope !2
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
