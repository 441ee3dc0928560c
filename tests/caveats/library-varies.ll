; An allocation this large fails, unless the optimizer drops it.
; check: compare --max-inputs 300 => inconclusive
declare ptr @malloc(i64)

define i1 @src() {
  %p = call ptr @malloc(i64 -1)
  %r = icmp eq ptr %p, null
  ret i1 %r
}

define i1 @tgt() {
  ret i1 false
}
