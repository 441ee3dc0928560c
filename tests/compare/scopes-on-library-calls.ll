; The scopes of a call hold for what a library function reads, writes and frees.
; check: compare --src-fn measures_apart --tgt-fn measures_first --max-inputs 300 => no-alarm
; check: compare --src-fn measures --tgt-fn measures_first => counterexample
; check: compare --src-fn measures_elsewhere --tgt-fn measures_apart --max-inputs 300 => counterexample
; check: compare --src-fn frees --tgt-fn frees_apart --max-inputs 300 => no-proof
target triple = "x86_64-unknown-linux-gnu"

declare i64 @strlen(ptr)
declare void @free(ptr)

define i64 @measures(ptr %p, ptr %text) {
  store i8 0, ptr %p
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}

define i64 @measures_apart(ptr %p, ptr %text) {
  store i8 0, ptr %p, !alias.scope !2
  %length = call i64 @strlen(ptr %text), !noalias !2
  ret i64 %length
}

define i64 @measures_elsewhere(ptr %p, ptr %text) {
  store i8 0, ptr %p
  %length = call i64 @strlen(ptr %text), !noalias !2
  ret i64 %length
}

define i64 @measures_first(ptr %p, ptr %text) {
  %length = call i64 @strlen(ptr %text)
  store i8 0, ptr %p
  ret i64 %length
}

define internal void @stores_and_frees(ptr noalias %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  ret void
}

define void @frees(ptr %p) {
  call void @stores_and_frees(ptr %p)
  ret void
}

define void @frees_apart(ptr %p) {
  store i8 1, ptr %p, !alias.scope !2
  call void @free(ptr %p), !noalias !2
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
