; A thread that acquires the flag sees the first value.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define void @src() {
  store i32 1, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  %r = load atomic i32, ptr @b acquire, align 4
  store i32 3, ptr @a, align 4
  ret void
}

define void @tgt() {
  store i32 2, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  %r = load atomic i32, ptr @b acquire, align 4
  store i32 3, ptr @a, align 4
  ret void
}
