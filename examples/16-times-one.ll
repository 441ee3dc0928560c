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
; ...
; $ mayhap compare examples/16-times-one.ll --set snan=quiet
; ...
; $ mayhap compare examples/16-times-one.ll --src-fn tgt --tgt-fn src
; ...

; It may be removed, because LLVM departs from IEEE 754 to allow just that: a NaN may
; pass through arithmetic unchanged. Under `snan=quiet` it may not.
;
; It may not be put in, since it could change the sign and payload of a NaN.
;
; Rules: nan, snan=quiet.
