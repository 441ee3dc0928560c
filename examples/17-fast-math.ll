; Lesson 17. What do fast-math flags do to a value?
;
; They look alike, and are three different things. Each function here breaks the
; assumption of its flag.

define i1 @nnan() {
  %nan = fdiv nnan half 0.0, 0.0
  %is_nan = fcmp uno half %nan, %nan
  ret i1 %is_nan
}

define half @nsz() {
  %r = fadd nsz half -0.0, -0.0
  ret half %r
}

define half @reassoc() {
  %sum = fadd reassoc half 2048.0, 1.0
  %r = fsub reassoc half %sum, 2048.0
  ret half %r
}

; Predict: can @nnan be used to detect the NaN?

; $ mayhap outcomes examples/17-fast-math.ll --function nnan
; @nnan can do exactly this:
;   return i1 poison
; $ mayhap outcomes examples/17-fast-math.ll --function nsz
; @nsz can do exactly this:
;   return half 0xH8000 (-0.0)  --replay w1
;   return half 0xH0000 (0.0)   --replay w1-1.0.1
; $ mayhap outcomes examples/17-fast-math.ll --function reassoc
; @reassoc was found to do this:
;   return half 0xH0000 (0.0)
; incomplete: a fast-math flag or `!fpmath` allows results other than those computed

; No: `nnan` is a promise, so there is no NaN to detect, only poison, and a branch on
; the test would be UB. `nsz` is a mere choice between two zeros. `reassoc` is a licence
; to rewrite the expression, here perhaps to 1.0. No set describes all that it allows,
; so mayhap gives the strict result and says that there may be others.
;
; Rules: finite-math, zero-sign, rewrite-flags.
