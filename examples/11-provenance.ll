; Lesson 11. If two pointers are equal, can one stand in for the other?
;
; @through_past stores through the pointer just past %a, but only after it has checked
; that this is the very address of %b. @through_b stores through %b.

define i8 @through_past() {
  %a = alloca i8
  %b = alloca i8
  store i8 0, ptr %b
  %past = getelementptr i8, ptr %a, i64 1
  %same = icmp eq ptr %past, %b
  br i1 %same, label %write, label %read
write:
  store i8 1, ptr %past
  br label %read
read:
  %r = load i8, ptr %b
  ret i8 %r
}

define i8 @through_b() {
  %a = alloca i8
  %b = alloca i8
  store i8 0, ptr %b
  %past = getelementptr i8, ptr %a, i64 1
  %same = icmp eq ptr %past, %b
  br i1 %same, label %write, label %read
write:
  store i8 1, ptr %b
  br label %read
read:
  %r = load i8, ptr %b
  ret i8 %r
}

; Predict: can each of them return 1?

; $ mayhap outcomes examples/11-provenance.ll --function through_b
; @through_b can do exactly this:
;   return i8 0  --replay w1-a1.0-a1.1-1.0.1-1.0.3
;   return i8 1  --replay w1-a1.0-a1.1-1.0.2-1.0.3
; $ mayhap outcomes examples/11-provenance.ll --function through_past
; @through_past can do exactly this:
;   return i8 0        --replay w1-a0.0-a0.1-1.0.1-1.0.3
;   ub: out-of-bounds  --replay w1-a0.0-a0.1-1.0.2-1.0.3
;       at examples/11-provenance.ll:14 in @through_past: store i8 1, ptr %past
; For more on this rule: mayhap explain out-of-bounds

; Only @through_b. Where objects lie is a choice, so the two can be neighbours. But a
; pointer is more than its address: it remembers the object that it came from, its
; provenance, and may access no other.
;
; That is what lets the optimizer keep %b in a register while stores go to %a. The price
; is that after `p == q` it may not replace one pointer by the other.
;
; Rules: address, out-of-bounds, exposure.
