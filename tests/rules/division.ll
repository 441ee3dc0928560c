; why: a divisor that may be zero or poison is UB, and so is a signed quotient that does not fit.

; check: outcomes --function udiv --arg 7 --arg 0 => ub(division-by-zero)
; check: outcomes --function udiv --arg 7 --arg 1 => i8 7
; check: outcomes --function udiv --arg 7 --arg poison => ub(poison-divisor)
; check: outcomes --function udiv --arg 7 --arg undef => ub(division-by-zero)
; check: outcomes --function udiv --arg poison --arg 1 => i8 poison
; check: outcomes --function udiv --arg -128 --arg -1 => i8 0
define i8 @udiv(i8 %a, i8 %b) {
  %r = udiv i8 %a, %b
  ret i8 %r
}

; check: outcomes --function urem --arg 7 --arg 0 => ub(division-by-zero)
; check: outcomes --function urem --arg 7 --arg 4 => i8 3
; check: outcomes --function urem --arg 7 --arg poison => ub(poison-divisor)
; check: outcomes --function urem --arg poison --arg 1 => i8 poison
define i8 @urem(i8 %a, i8 %b) {
  %r = urem i8 %a, %b
  ret i8 %r
}

; check: outcomes --function sdiv --arg 7 --arg 0 => ub(division-by-zero)
; check: outcomes --function sdiv --arg -7 --arg 2 => i8 -3
; check: outcomes --function sdiv --arg 7 --arg poison => ub(poison-divisor)
; check: outcomes --function sdiv --arg -128 --arg -1 => ub(division-overflow)
; check: outcomes --function sdiv --arg -127 --arg -1 => i8 127
; check: outcomes --function sdiv --arg poison --arg -1 => ub(division-overflow)
; check: outcomes --function sdiv --arg undef --arg -1 => ub(division-overflow)
; check: outcomes --function sdiv --arg poison --arg 2 => i8 poison
define i8 @sdiv(i8 %a, i8 %b) {
  %r = sdiv i8 %a, %b
  ret i8 %r
}

; check: outcomes --function srem --arg 7 --arg 0 => ub(division-by-zero)
; check: outcomes --function srem --arg -7 --arg 2 => i8 -1
; check: outcomes --function srem --arg 7 --arg poison => ub(poison-divisor)
; check: outcomes --function srem --arg -128 --arg -1 => ub(division-overflow)
; check: outcomes --function srem --arg -127 --arg -1 => i8 0
; check: outcomes --function srem --arg poison --arg -1 => ub(division-overflow)
define i8 @srem(i8 %a, i8 %b) {
  %r = srem i8 %a, %b
  ret i8 %r
}

; check: outcomes --function udiv_exact --arg 7 --arg 2 => i8 poison
; check: outcomes --function udiv_exact --arg 8 --arg 2 => i8 4
define i8 @udiv_exact(i8 %a, i8 %b) {
  %r = udiv exact i8 %a, %b
  ret i8 %r
}

; check: outcomes --function sdiv_exact --arg -7 --arg 2 => i8 poison
; check: outcomes --function sdiv_exact --arg -8 --arg 2 => i8 -4
define i8 @sdiv_exact(i8 %a, i8 %b) {
  %r = sdiv exact i8 %a, %b
  ret i8 %r
}

; check: outcomes --function never_zero => i8 0
define i8 @never_zero() {
  %odd = or i8 undef, 1
  %r = udiv i8 0, %odd
  ret i8 %r
}

; check: outcomes --function one_lane --arg 0 => ub(division-by-zero)
; check: outcomes --function one_lane --arg 2 => i8 6
define i8 @one_lane(i8 %b) {
  %divisors = insertelement <2 x i8> <i8 1, i8 1>, i8 %b, i32 1
  %quotients = udiv <2 x i8> <i8 6, i8 6>, %divisors
  %r = extractelement <2 x i8> %quotients, i32 0
  ret i8 %r
}
