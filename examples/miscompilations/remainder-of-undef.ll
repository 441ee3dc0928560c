; The remainder is below 248. Its replacement uses %x three times, so undef can give more.
; wrong: opt-14 instcombine value
define i8 @f(i8 %x) {
  %remainder = urem i8 %x, -8
  ret i8 %remainder
}
