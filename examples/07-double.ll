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
; ...
; $ mayhap compare examples/07-double.ll --src-fn tgt --tgt-fn src
; ...

; Only the second. @src is even whatever it is given, but @tgt uses %x twice, and two
; picks from undef can add up to an odd number.
;
; This is the price of undef: a rewrite may not add a use of a value, unless it freezes
; the value first or knows that it is `noundef`. Poison has no such trouble:

; $ mayhap compare examples/07-double.ll --no-undef-input
; ...

; Rules: undef, refinement.
