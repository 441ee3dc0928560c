; Whether undef can make the divisor zero depends on a frozen value in a way that has no closed form.
; check: outcomes --function f => incomplete
define i32 @f() {
  %x = freeze i32 poison
  %product = mul i32 %x, undef
  %divisor = add i32 %product, 1
  %r = udiv i32 1, %divisor
  ret i32 0
}
