; After the release, another thread may be storing to @a.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define i32 @src() {
  %v = load i32, ptr @a, align 4
  store atomic i32 1, ptr @b release, align 4
  ret i32 %v
}

define i32 @tgt() {
  store atomic i32 1, ptr @b release, align 4
  %v = load i32, ptr @a, align 4
  ret i32 %v
}
