; Lesson 1. What is undef?
;
; It is tempting to say "some garbage value". It is better to think of a set:
; `i8 undef` is all 256 values at once, and whoever uses it gets any one of them.
; An instruction turns sets into sets.

define i8 @plus_one() {
  %r = add i8 undef, 1
  ret i8 %r
}

define i8 @times_two() {
  %r = mul i8 undef, 2
  ret i8 %r
}

define i8 @times_zero() {
  %r = mul i8 undef, 0
  ret i8 %r
}

; Predict: which of the three can return 7?

; $ mayhap outcomes examples/01-undef.ll --function plus_one
; @plus_one can do exactly this:
;   return any i8 (undef)
; $ mayhap outcomes examples/01-undef.ll --function times_two
; @times_two can do exactly this:
;   return i8 0b????_???0 (undef)
; $ mayhap outcomes examples/01-undef.ll --function times_zero
; @times_zero can do exactly this:
;   return i8 0

; Only the first. `?` marks a bit that can be either, so the second gives the even
; numbers. The third set has one member, and is an ordinary zero.
;
; So undef is not contagious. It shrinks as arithmetic says it must, and an optimizer
; that folded `mul undef, 2` to `undef` would be wrong. It may fold it to 0, or to 42.
;
; Rules: undef, well-defined.
