; Lesson 16. Is x * 1.0 the same as x?
;
; IEEE 754 says that it is, but for one case: arithmetic turns a signaling NaN into a
; quiet one, and doing nothing does not.

define half @src(half noundef %x) {
  %r = fmul half %x, 1.0
  ret half %r
}

define half @tgt(half noundef %x) {
  ret half %x
}

; Predict: may the multiplication be removed? May one be put in?

; $ mayhap compare examples/16-times-one.ll
; @src -> @tgt: refines: proved for every input
; $ mayhap compare examples/16-times-one.ll --set snan=quiet
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %x = half 0xHFC01 (signaling -NaN, payload 1)
;
; BEFORE can do exactly this:
;   return half 0xH7E00 (NaN)
;   return half 0xH7E01 (NaN, payload 1)
;   return half 0xHFE00 (-NaN)
;   return half 0xHFE01 (-NaN, payload 1)
;
; AFTER can do this, which BEFORE does not allow:
;   return half 0xHFC01 (signaling -NaN, payload 1)
;
; Where it begins in AFTER:
;   examples/16-times-one.ll:12 in @tgt: ret half %x
;     gives the result
;     %x = half 0xHFC01
;
; To repeat it:
;   mayhap compare ...
; $ mayhap compare examples/16-times-one.ll --src-fn tgt --tgt-fn src --arg 0xHFFFF
; @tgt -> @src: counterexample: value mismatch
;
; Input:
;   %x = half 0xHFFFF (-NaN, payload 511)
;
; BEFORE can do exactly this:
;   return half 0xHFFFF (-NaN, payload 511)
;
; AFTER can do this, which BEFORE does not allow:
;   return half 0xH7E00 (NaN)
;
; AFTER's other choices give:
;   return half 0xH7FFF (NaN, payload 511)
;   return half 0xHFE00 (-NaN)
;   return half 0xHFFFF (-NaN, payload 511)
;
; Where it begins in AFTER:
;   examples/16-times-one.ll:7 in @src: %r = fmul half %x, 1.0
;     gives half 0xH7E00
;     %x = half 0xHFFFF
;
; To repeat it:
;   mayhap compare ...

; It may be removed, because LLVM departs from IEEE 754 to allow just that: a NaN may
; pass through arithmetic unchanged. Under `snan=quiet` it may not.
;
; It may not be put in, since it could change the sign and payload of a NaN.
;
; Rules: nan, snan=quiet.
