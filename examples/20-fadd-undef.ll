; Lesson 20. Second debate: what is `fadd undef, 1.0`?
;
; Three answers have been argued for. It is undef, as `add undef, 1` is; a discussion in
; 2018 settled on that. It is a NaN, since undef may be one. Or it is unreachable, since
; undef may be a signaling NaN, and those may trap.

define half @sum() {
  %r = fadd half undef, 1.0
  ret half %r
}

define half @undef() {
  ret half undef
}

define half @nan() {
  ret half 0xH7E00
}

define half @unreachable() {
  unreachable
}

; Predict: which of the three may replace @sum?

; $ mayhap compare examples/20-fadd-undef.ll --src-fn sum --tgt-fn nan
; ...
; $ mayhap compare examples/20-fadd-undef.ll --src-fn sum --tgt-fn undef
; ...
; $ mayhap outcomes examples/20-fadd-undef.ll --function sum --allows 0xH0001
; no: @sum cannot return half 0xH0001

; Only the NaN. Adding 1 to an integer can reach every integer, but adding 1.0 leaves
; gaps. Near -1.0 the halves are 2^-11 apart, so no sum lies between 0 and 2^-11.
;
; The third answer needs arithmetic on a signaling NaN to be UB. That can be had, but
; then an `fadd` is as dangerous as a division, and cannot move above a call:

declare void @work()

define half @late(half noundef %x) {
  call void @work()
  %r = fadd half %x, 1.0
  ret half %r
}

define half @early(half noundef %x) {
  %r = fadd half %x, 1.0
  call void @work()
  ret half %r
}

; $ mayhap compare examples/20-fadd-undef.ll --src-fn sum --tgt-fn unreachable --semantics snan-ub
; ...
; $ mayhap compare examples/20-fadd-undef.ll --src-fn late --tgt-fn early --semantics all
; ...

; Rules: nan, snan=ub.
