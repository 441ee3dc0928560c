; Lesson 9. Can UB reach back in time?
;
; @src has a note taken, and then divides. @tgt divides first, so on a real machine it may
; crash with no note taken. The second pair is the same, but its callee is known to
; come back.

declare void @note()
declare void @quick_note() willreturn nounwind

define i8 @src(i8 noundef %x) {
  call void @note()
  %r = udiv i8 100, %x
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
  %r = udiv i8 100, %x
  call void @note()
  ret i8 %r
}

define i8 @src_quick(i8 noundef %x) {
  call void @quick_note()
  %r = udiv i8 100, %x
  ret i8 %r
}

define i8 @tgt_quick(i8 noundef %x) {
  %r = udiv i8 100, %x
  call void @quick_note()
  ret i8 %r
}

; Predict: in which pair may the division move up?

; $ mayhap compare examples/09-time-travel.ll
; @src -> @tgt: counterexample: AFTER has UB where BEFORE has none
;
; Input:
;   %x = i8 0
;   event 1, a call to @note: never comes back
;
; BEFORE can do exactly this:
;   event 1: call @note()
;   diverge
;
; AFTER can do this, which BEFORE does not allow:
;   ub: division-by-zero
;
; Where it begins in AFTER:
;   examples/09-time-travel.ll:17 in @tgt: %r = udiv i8 100, %x
;     has UB. The divisor of a division or remainder is zero.
;     %x = i8 0
;   For more on this rule: mayhap explain division-by-zero
;
; To repeat it:
;   mayhap compare ...
;
; @src_quick -> @tgt_quick: refines: proved for every input
;
; 2 comparisons: 1 refines, 1 counterexample
; checked 2 of 2 changed blocks (100%)

; In the second. There, dividing by zero is certain from the start, and UB takes the
; meaning from the whole execution, not just from the rest of it. The note that
; "happened before" was never promised.
;
; In the first pair it is not certain: @note may throw, exit or loop for ever, and then
; @src never divides. UB reaches back only as far as it was inevitable.
;
; Rules: ub, events, willreturn.
