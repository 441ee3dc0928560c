; why: the metadata that inlining leaves on a declaration does not make it declare more.

; check: outcomes --function f => ub(alias-scope)
define void @f() {
  %p = alloca i8
  store i8 1, ptr %p, !alias.scope !3
  call void @llvm.experimental.noalias.scope.decl(metadata !4), !noalias !3
  store i8 2, ptr %p, !noalias !3
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
