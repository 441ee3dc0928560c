; A race gives the atomic load a value, and the plain one undef.
; check: compare => inconclusive
; check: compare --src-fn tgt --tgt-fn src => refines
define i8 @src(ptr %p) {
  %plain = load i8, ptr %p
  %atomic = load atomic i8, ptr %p unordered, align 1
  ret i8 %atomic
}

define i8 @tgt(ptr %p) {
  %plain = load i8, ptr %p
  %atomic = load atomic i8, ptr %p unordered, align 1
  ret i8 %plain
}
