; Lesson 7. Is x * 2 the same as x + x?
;
; For every number it is. `compare` takes @src as the function before an optimization,
; and @tgt as the one after.

define i8 @src(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; Predict: may @tgt replace @src? May @src replace @tgt?

; $ mayhap compare examples/07-double.ll
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %x = i8 undef
;
; BEFORE can do exactly this:
;   return i8 0b????_???0 (undef)
;
; AFTER can do this, which BEFORE does not allow:
;   return i8 undef
;   (a use of this result can see i8 1)
;
; Where it begins in AFTER:
;   examples/07-double.ll:12 in @tgt: %r = add i8 %x, %x
;     passes on the undef of argument 1
;     %x = i8 undef
;
; To repeat it:
;   mayhap compare ...
; $ mayhap compare examples/07-double.ll --src-fn tgt --tgt-fn src
; @tgt -> @src: refines: proved for every input

; Only the second. @src is even whatever it is given, but @tgt uses %x twice, and two
; picks from undef can add up to an odd number.
;
; This is the price of undef: a rewrite may not add a use of a value, unless it freezes
; the value first or knows that it is `noundef`. Poison has no such trouble:

; $ mayhap compare examples/07-double.ll --no-undef-input
; @src -> @tgt: refines: proved for every input

; Rules: undef, refinement.
