; A racing plain load gives undef.
; check: compare => inconclusive
@a = global i32 0
@b = global i32 0

define i32 @src() {
  %v = load atomic i32, ptr @a unordered, align 4
  ret i32 %v
}

define i32 @tgt() {
  %v = load i32, ptr @a, align 4
  ret i32 %v
}
