; why: each flag gives poison just past the edge of its promise, and the plain result just inside it.

; check: outcomes --function add_nuw --arg -1 --arg 1 => i8 poison
; check: outcomes --function add_nuw --arg -2 --arg 1 => i8 -1
define i8 @add_nuw(i8 %a, i8 %b) {
  %r = add nuw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function add_nsw --arg 127 --arg 1 => i8 poison
; check: outcomes --function add_nsw --arg 126 --arg 1 => i8 127
; check: outcomes --function add_nsw --arg -128 --arg -1 => i8 poison
define i8 @add_nsw(i8 %a, i8 %b) {
  %r = add nsw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function sub_nuw --arg 0 --arg 1 => i8 poison
; check: outcomes --function sub_nuw --arg 1 --arg 1 => i8 0
define i8 @sub_nuw(i8 %a, i8 %b) {
  %r = sub nuw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function sub_nsw --arg 0 --arg -128 => i8 poison
; check: outcomes --function sub_nsw --arg -1 --arg -128 => i8 127
define i8 @sub_nsw(i8 %a, i8 %b) {
  %r = sub nsw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function mul_nuw --arg 16 --arg 16 => i8 poison
; check: outcomes --function mul_nuw --arg 15 --arg 17 => i8 -1
define i8 @mul_nuw(i8 %a, i8 %b) {
  %r = mul nuw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function mul_nsw --arg 16 --arg 8 => i8 poison
; check: outcomes --function mul_nsw --arg -16 --arg 8 => i8 -128
define i8 @mul_nsw(i8 %a, i8 %b) {
  %r = mul nsw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function shl --arg 1 --arg 8 => i8 poison
; check: outcomes --function shl --arg 1 --arg 7 => i8 -128
define i8 @shl(i8 %a, i8 %b) {
  %r = shl i8 %a, %b
  ret i8 %r
}

; check: outcomes --function shl_nuw --arg 2 --arg 7 => i8 poison
; check: outcomes --function shl_nuw --arg 1 --arg 7 => i8 -128
define i8 @shl_nuw(i8 %a, i8 %b) {
  %r = shl nuw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function shl_nsw --arg 1 --arg 7 => i8 poison
; check: outcomes --function shl_nsw --arg -1 --arg 7 => i8 -128
define i8 @shl_nsw(i8 %a, i8 %b) {
  %r = shl nsw i8 %a, %b
  ret i8 %r
}

; check: outcomes --function lshr --arg -1 --arg 8 => i8 poison
; check: outcomes --function lshr --arg -1 --arg 7 => i8 1
define i8 @lshr(i8 %a, i8 %b) {
  %r = lshr i8 %a, %b
  ret i8 %r
}

; check: outcomes --function lshr_exact --arg 3 --arg 1 => i8 poison
; check: outcomes --function lshr_exact --arg 2 --arg 1 => i8 1
define i8 @lshr_exact(i8 %a, i8 %b) {
  %r = lshr exact i8 %a, %b
  ret i8 %r
}

; check: outcomes --function ashr --arg -1 --arg 8 => i8 poison
; check: outcomes --function ashr --arg -1 --arg 7 => i8 -1
define i8 @ashr(i8 %a, i8 %b) {
  %r = ashr i8 %a, %b
  ret i8 %r
}

; check: outcomes --function ashr_exact --arg -3 --arg 1 => i8 poison
; check: outcomes --function ashr_exact --arg -4 --arg 1 => i8 -2
define i8 @ashr_exact(i8 %a, i8 %b) {
  %r = ashr exact i8 %a, %b
  ret i8 %r
}

; check: outcomes --function or_disjoint --arg 3 --arg 2 => i8 poison
; check: outcomes --function or_disjoint --arg 1 --arg 2 => i8 3
define i8 @or_disjoint(i8 %a, i8 %b) {
  %r = or disjoint i8 %a, %b
  ret i8 %r
}

; check: outcomes --function and --arg poison --arg 0 => i8 poison
; check: outcomes --function and --arg undef --arg 0 => i8 0
define i8 @and(i8 %a, i8 %b) {
  %r = and i8 %a, %b
  ret i8 %r
}

; check: outcomes --function icmp_samesign --arg 0 --arg -1 => i1 poison
; check: outcomes --function icmp_samesign --arg -2 --arg -1 => i1 true
define i1 @icmp_samesign(i8 %a, i8 %b) {
  %r = icmp samesign ult i8 %a, %b
  ret i1 %r
}

; check: outcomes --function trunc_nuw --arg 16 => i4 poison
; check: outcomes --function trunc_nuw --arg 15 => i4 -1
define i4 @trunc_nuw(i8 %a) {
  %r = trunc nuw i8 %a to i4
  ret i4 %r
}

; check: outcomes --function trunc_nsw --arg 8 => i4 poison
; check: outcomes --function trunc_nsw --arg -8 => i4 -8
define i4 @trunc_nsw(i8 %a) {
  %r = trunc nsw i8 %a to i4
  ret i4 %r
}

; check: outcomes --function zext_nneg --arg -1 => i16 poison
; check: outcomes --function zext_nneg --arg 127 => i16 127
define i16 @zext_nneg(i8 %a) {
  %r = zext nneg i8 %a to i16
  ret i16 %r
}

; check: outcomes --function wide_nsw --arg 170141183460469231731687303715884105727 => i128 poison
; check: outcomes --function wide_nsw --arg 18446744073709551615 => i128 18446744073709551616
define i128 @wide_nsw(i128 %a) {
  %r = add nsw i128 %a, 1
  ret i128 %r
}
