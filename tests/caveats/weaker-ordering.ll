; The store no longer releases.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define void @src() {
  store atomic i32 1, ptr @a release, align 4
  ret void
}

define void @tgt() {
  store atomic i32 1, ptr @a monotonic, align 4
  ret void
}
