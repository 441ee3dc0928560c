; Which accesses of the callee the scope covers is not followed.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)

define void @inner(ptr %p) {
  store i8 0, ptr %p
  ret void
}

define void @src(ptr %p) {
  %unused = call ptr @calloc(i64 1, i64 1)
  call void @inner(ptr %p), !noalias !2
  ret void
}

define void @tgt(ptr %p) {
  call void @inner(ptr %p), !noalias !2
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
