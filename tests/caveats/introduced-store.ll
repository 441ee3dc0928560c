; The store races with a thread that only reads.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define void @src() {
  ret void
}

define void @tgt() {
  %v = load i32, ptr @a, align 4
  store i32 %v, ptr @a, align 4
  ret void
}
