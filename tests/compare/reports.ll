; The examples of docs/verdicts.md.

; check: compare --function src_forward => counterexample
define i32 @src_forward(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  %r = add i32 %v, 10
  ret i32 %r
}

define i32 @tgt_forward(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = add i32 1, 10
  ret i32 %r
}

; No square leaves a remainder of 2 when divided by 4.
; check: compare --function src_square => refines
define i8 @src_square(i8 noundef %x, i8 noundef %y) {
entry:
  %square = mul i8 %x, %x
  %is_two = icmp eq i8 %square, 2
  br i1 %is_two, label %never, label %divide
never:
  ret i8 0
divide:
  %r = udiv i8 %x, %y
  ret i8 %r
}

define i8 @tgt_square(i8 noundef %x, i8 noundef %y) {
  %r = udiv i8 %x, %y
  ret i8 %r
}

; check: compare --function src_choice => refines
define i2 @src_choice() {
  %r = freeze i2 poison
  ret i2 %r
}

define i2 @tgt_choice() {
  %f = freeze i2 poison
  %r = and i2 %f, 1
  ret i2 %r
}
