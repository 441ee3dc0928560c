; Only another thread makes the two loads differ.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define i32 @src() {
  %old = load i32, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  %new = load i32, ptr @a, align 4
  ret i32 %new
}

define i32 @tgt() {
  %old = load i32, ptr @a, align 4
  %flag = load atomic i32, ptr @b acquire, align 4
  %new = load i32, ptr @a, align 4
  ret i32 %old
}
