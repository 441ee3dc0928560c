; A pass may see that the variable only ever holds 0 or 1.
; check: compare --max-inputs 300 --function f --optimizer "sed 's/ret i8 %r/ret i8 %v/'" => inconclusive
@n = internal global i8 0

define void @set(i1 noundef %c) {
  %v = zext i1 %c to i8
  store i8 %v, ptr @n
  ret void
}

define i8 @f() {
  %v = load i8, ptr @n
  %r = and i8 %v, 1
  ret i8 %r
}
