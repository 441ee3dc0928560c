; Lesson 3. What is poison?
;
; `nsw` promises that a signed addition does not overflow. Here it does. The result is
; poison, which is not a set of numbers but a mark that says "no number at all".

define i8 @masked_undef() {
  %r = and i8 undef, 0
  ret i8 %r
}

define i8 @masked_poison() {
  %overflowed = add nsw i8 127, 1
  %r = and i8 %overflowed, 0
  ret i8 %r
}

define i8 @unused_poison() {
  %overflowed = add nsw i8 127, 1
  ret i8 0
}

; Predict: which of the three return 0?

; $ mayhap outcomes examples/03-poison.ll --function masked_undef
; @masked_undef can do exactly this:
;   return i8 0
; $ mayhap outcomes examples/03-poison.ll --function masked_poison
; @masked_poison can do exactly this:
;   return i8 poison
; $ mayhap outcomes examples/03-poison.ll --function unused_poison
; @unused_poison can do exactly this:
;   return i8 0

; The first and the last. Poison spreads to all that is computed from it, whatever the
; other operand is. Yet making poison does no harm by itself.
;
; Those two facts are its purpose. The optimizer may reason as if overflow never
; happened, since any conclusion that rests on it is poison too. And it may execute the
; addition early, out of a loop or an `if`, since an unused result hurts nobody.
;
; Rules: poison, no-wrap.
