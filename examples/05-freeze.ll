; Lesson 5. How do you make undef or poison safe?
;
; `freeze` picks one value, once. What comes out is an ordinary number that nobody can
; foretell.

define i8 @difference() {
  %x = freeze i8 poison
  %r = sub i8 %x, %x
  ret i8 %r
}

define i8 @divide() {
  %bit = and i8 undef, 1
  %divisor = freeze i8 %bit
  %r = udiv i8 6, %divisor
  ret i8 %r
}

; Predict: what can each return? Is either ever UB?

; $ mayhap outcomes examples/05-freeze.ll --function difference
; @difference can do exactly this:
;   return i8 0
; $ mayhap explain examples/05-freeze.ll --function divide
;   12  enter @divide
;   13  %bit = and i8 undef, 1     i8 0b0000_000? (undef)
;   14  %divisor = freeze i8 %bit  i8 0
;         choice: freeze
;           or i8 1  --replay w1-2.0.1
;   15  %r = udiv i8 6, %divisor   ub: division-by-zero
;
; Outcome: ub: division-by-zero
; For more on this rule: mayhap explain division-by-zero
;
; @divide can do exactly this:
;   return i8 6           --replay w1-2.0.1
;   ub: division-by-zero  --replay w1

; All uses of a frozen value agree, so the difference is 0 at last. But `freeze` makes
; a value well defined, not harmless: it may pick the zero. The execution forks there,
; and each way has a witness that `--replay` follows.
;
; Rules: freeze, outcome, division-by-zero.
