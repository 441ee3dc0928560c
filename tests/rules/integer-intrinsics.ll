; why: the integer intrinsics that can be poison or UB, each beside a legal neighbour.

; check: outcomes --function abs --arg -128 => i8 poison
; check: outcomes --function abs --arg -127 => i8 127
define i8 @abs(i8 %a) {
  %r = call i8 @llvm.abs.i8(i8 %a, i1 true)
  ret i8 %r
}

; check: outcomes --function abs_wraps --arg -128 => i8 -128
define i8 @abs_wraps(i8 %a) {
  %r = call i8 @llvm.abs.i8(i8 %a, i1 false)
  ret i8 %r
}

; check: outcomes --function ctlz --arg 0 => i8 poison
; check: outcomes --function ctlz --arg 1 => i8 7
define i8 @ctlz(i8 %a) {
  %r = call i8 @llvm.ctlz.i8(i8 %a, i1 true)
  ret i8 %r
}

; check: outcomes --function cttz --arg 0 => i8 poison
; check: outcomes --function cttz --arg -128 => i8 7
define i8 @cttz(i8 %a) {
  %r = call i8 @llvm.cttz.i8(i8 %a, i1 true)
  ret i8 %r
}

; check: outcomes --function cttz_counts_all --arg 0 => i8 8
define i8 @cttz_counts_all(i8 %a) {
  %r = call i8 @llvm.cttz.i8(i8 %a, i1 false)
  ret i8 %r
}

; check: outcomes --function sshl_sat --arg 1 --arg 8 => i8 poison
; check: outcomes --function sshl_sat --arg 1 --arg 7 => i8 127
; check: outcomes --function sshl_sat --arg -2 --arg 7 => i8 -128
define i8 @sshl_sat(i8 %a, i8 %b) {
  %r = call i8 @llvm.sshl.sat.i8(i8 %a, i8 %b)
  ret i8 %r
}

; check: outcomes --function ushl_sat --arg 0 --arg 8 => i8 poison
; check: outcomes --function ushl_sat --arg 2 --arg 7 => i8 -1
define i8 @ushl_sat(i8 %a, i8 %b) {
  %r = call i8 @llvm.ushl.sat.i8(i8 %a, i8 %b)
  ret i8 %r
}

; check: outcomes --function umin --arg 0 --arg poison => i8 poison
; check: outcomes --function umin --arg 0 --arg undef => i8 0
define i8 @umin(i8 %a, i8 %b) {
  %r = call i8 @llvm.umin.i8(i8 %a, i8 %b)
  ret i8 %r
}

; check: outcomes --function fshl --arg 5 --arg poison => i8 poison
; check: outcomes --function fshl --arg 5 --arg undef => i8 5
define i8 @fshl(i8 %a, i8 %b) {
  %r = call i8 @llvm.fshl.i8(i8 %a, i8 %b, i8 8)
  ret i8 %r
}

; check: outcomes --function smul_fix --arg 64 --arg 4 => ub(fixed-point-overflow)
; check: outcomes --function smul_fix --arg -64 --arg 4 => i8 -128
; check: outcomes --function smul_fix --arg 3 --arg -1 => i8 -2 | i8 -1
define i8 @smul_fix(i8 %a, i8 %b) {
  %r = call i8 @llvm.smul.fix.i8(i8 %a, i8 %b, i32 1)
  ret i8 %r
}

; check: outcomes --function umul_fix_sat --arg -128 --arg 4 => i8 -1
; check: outcomes --function umul_fix_sat --arg poison --arg 4 => i8 poison
define i8 @umul_fix_sat(i8 %a, i8 %b) {
  %r = call i8 @llvm.umul.fix.sat.i8(i8 %a, i8 %b, i32 1)
  ret i8 %r
}

; check: outcomes --function udiv_fix --arg 1 --arg 0 => ub(division-by-zero)
; check: outcomes --function udiv_fix --arg 16 --arg 1 => ub(fixed-point-overflow)
; check: outcomes --function udiv_fix --arg 15 --arg 1 => i8 -16
; check: outcomes --function udiv_fix --arg 1 --arg 3 => i8 5 | i8 6
define i8 @udiv_fix(i8 %a, i8 %b) {
  %r = call i8 @llvm.udiv.fix.i8(i8 %a, i8 %b, i32 4)
  ret i8 %r
}

; check: outcomes --function sdiv_fix_sat --arg 1 --arg 0 => ub(division-by-zero)
; check: outcomes --function sdiv_fix_sat --arg 1 --arg poison => ub(poison-divisor)
; check: outcomes --function sdiv_fix_sat --arg -128 --arg -1 => i8 127
define i8 @sdiv_fix_sat(i8 %a, i8 %b) {
  %r = call i8 @llvm.sdiv.fix.sat.i8(i8 %a, i8 %b, i32 0)
  ret i8 %r
}

; check: outcomes --function overflow_bit --arg 127 --arg 1 => i1 true
; check: outcomes --function overflow_bit --arg 126 --arg 1 => i1 false
; check: outcomes --function overflow_bit --arg poison --arg 0 => i1 poison
define i1 @overflow_bit(i8 %a, i8 %b) {
  %both = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %a, i8 %b)
  %r = extractvalue { i8, i1 } %both, 1
  ret i1 %r
}
