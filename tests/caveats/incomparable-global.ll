; AFTER keeps the counter inverted, so no one input fits both sides.
; check: compare --max-inputs 300 --function f --optimizer "sed 's/global i8 0/global i8 -1/; s/%v, 1/%v, -1/; s/%v, 0/%v, -1/'" => inconclusive
@n = internal global i8 0

define i8 @f() {
  %v = load i8, ptr @n
  %w = add i8 %v, 1
  store i8 %w, ptr @n
  %r = xor i8 %v, 0
  ret i8 %r
}
