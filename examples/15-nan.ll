; Lesson 15. Which NaN is 0.0 / 0.0?
;
; A `half` is a NaN if its five exponent bits are all set and its last ten are not all
; zero. The first of those ten is the quiet bit, and the other nine are the payload.
; 0xH7E00 is the plainest NaN, and 0xH7E05 has the payload 5.

define half @fresh() {
  %r = fdiv half 0.0, 0.0
  ret half %r
}

define half @passed_on() {
  %r = fadd half 0xH7E05, 1.0
  ret half %r
}

define i1 @repeatable() {
  %first = fdiv half 0.0, 0.0
  %second = fdiv half 0.0, 0.0
  %a = bitcast half %first to i16
  %b = bitcast half %second to i16
  %r = icmp eq i16 %a, %b
  ret i1 %r
}

; Predict: how many results has each?

; $ mayhap outcomes examples/15-nan.ll --function fresh
; @fresh can do exactly this:
;   return half 0xHFE00 (-NaN)  --replay w1-1.0.1
;   return half 0xH7E00 (NaN)   --replay w1
; $ mayhap outcomes examples/15-nan.ll --function passed_on
; @passed_on can do exactly this:
;   return half 0xHFE00 (-NaN)             --replay w1-1.0.1
;   return half 0xHFE05 (-NaN, payload 5)  --replay w1-1.0.3
;   return half 0xH7E00 (NaN)              --replay w1
;   return half 0xH7E05 (NaN, payload 5)   --replay w1-1.0.2
; $ mayhap outcomes examples/15-nan.ll --function repeatable
; @repeatable can do exactly this:
;   return i1 false  --replay w1-2.0.1
;   return i1 true   --replay w1

; Two, four and two. The sign of a NaN result is a choice, and its payload is zero or
; that of an operand. Processors disagree about both, and a constant folder may disagree
; with the processor, so the same division need not give the same bits twice.
;
; A NaN is no undef, though. The choice is made once, as with `freeze`, and you may
; branch on its bits. Nor is it just any NaN: no other payload comes from nowhere, which
; is what lets a program keep its own data in payloads.
;
; Rules: nan, sign-bit.
