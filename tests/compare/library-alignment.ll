; why: C wants a pointer to an `int` or to a pointer aligned, so a fold may store through it with that alignment and no more.

target triple = "x86_64-pc-linux-gnu"

@twelve = constant [3 x i8] c"12\00"
declare i64 @strtol(ptr, ptr, i32)

; check: compare --src-fn parses --tgt-fn folded => holds
; check: compare --src-fn parses --tgt-fn overaligned => counterexample
define i64 @parses(ptr nonnull noundef %end) {
  %r = call i64 @strtol(ptr @twelve, ptr %end, i32 10)
  ret i64 %r
}

define i64 @folded(ptr nonnull noundef %end) {
  store ptr getelementptr (i8, ptr @twelve, i64 2), ptr %end, align 8
  ret i64 12
}

define i64 @overaligned(ptr nonnull noundef %end) {
  store ptr getelementptr (i8, ptr @twelve, i64 2), ptr %end, align 16
  ret i64 12
}
