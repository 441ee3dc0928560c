; Two such globals do not fit in 16 bits.
; check: compare --max-inputs 300 --no-prove => inconclusive
target datalayout = "p:16:16"
@a = external global [40000 x i8]
@b = external global [40000 x i8]

define i1 @src() {
  %r = icmp ult ptr @a, @b
  ret i1 %r
}

define i1 @tgt() {
  ret i1 true
}
