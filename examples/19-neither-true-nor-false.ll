; Lesson 19. First debate, continued: could undef hold still?
;
; An uninitialized flag is tested both ways. Surely exactly one of the tests holds.
; @tgt is what promoting the slot to a register leaves.

define i1 @src() {
  %slot = alloca i1
  %flag = load i1, ptr %slot
  %clear = icmp eq i1 %flag, false
  %set = icmp eq i1 %flag, true
  %exactly_one = xor i1 %clear, %set
  ret i1 %exactly_one
}

define i1 @tgt() {
  %clear = icmp eq i1 undef, false
  %set = icmp eq i1 undef, true
  %exactly_one = xor i1 %clear, %set
  ret i1 %exactly_one
}

; Predict: can @src return false? If undef were settled once for each register, so that
; it could not, would the promotion still be right?

; $ mayhap outcomes examples/19-neither-true-nor-false.ll --function src
; @src can do exactly this:
;   return any i1 (undef)
; $ mayhap compare examples/19-neither-true-nor-false.ll --set undef=per-value
; @src -> @tgt: counterexample: value mismatch
;
; BEFORE can do exactly this:
;   return i1 true
;
; AFTER can do this, which BEFORE does not allow:
;   return i1 false
;
; AFTER's other choices give:
;   return i1 true
;
; Where it begins in AFTER:
;   examples/19-neither-true-nor-false.ll:18 in @tgt: %exactly_one = xor i1 %clear, %set
;     gives i1 false
;     %clear = i1 false
;     %set = i1 false
;
; To repeat it:
;   mayhap compare ...

; The flag can be neither true nor false. And it has to be so, or a register that holds
; undef could not be replaced by the constant `undef`.
;
; But picking at each use breaks another everyday rewrite. A narrow machine adds 1 to a
; wide number half by half, and so uses it twice:

define i8 @whole() {
  %x = select i1 undef, i8 15, i8 16
  %r = add i8 %x, 1
  ret i8 %r
}

define i8 @by_halves() {
  %x = select i1 undef, i8 15, i8 16
  %low = and i8 %x, 15
  %high = and i8 %x, -16
  %low_sum = add i8 %low, 1
  %r = add i8 %high, %low_sum
  ret i8 %r
}

; $ mayhap outcomes examples/19-neither-true-nor-false.ll --function whole
; @whole can do exactly this:
;   return i8 16, 17 (undef)
; $ mayhap outcomes examples/19-neither-true-nor-false.ll --function by_halves
; @by_halves can do exactly this:
;   return i8 1, 16, 17, 32 (undef)
; $ mayhap outcomes examples/19-neither-true-nor-false.ll --function by_halves --set undef=per-value
; @by_halves can do exactly this:
;   return i8 16  --replay w1-1.0.f
;   return i8 17  --replay w1-1.0.10

; The low half of one pick meets the high half of the other. Either rule for undef makes
; some obvious rewrite wrong, and poison makes neither wrong. Of the two, it is undef
; that LangRef now advises against.
;
; Rules: undef, undef=per-value.
