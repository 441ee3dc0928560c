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
; @sum -> @nan: refines: proved for every input
; $ mayhap compare examples/20-fadd-undef.ll --src-fn sum --tgt-fn undef
; @sum -> @undef: counterexample: value mismatch
;
; BEFORE can do only this:
;   return half some value (undef)
;
; AFTER can do this, which BEFORE does not allow:
;   return half undef
;   (a use of this result can see half 0xHBC01)
;
; Where it begins in AFTER:
;   examples/20-fadd-undef.ll:13 in @undef: ret half undef
;     gives the result
;
; To repeat it:
;   mayhap compare ...
; $ mayhap outcomes examples/20-fadd-undef.ll --function sum --allows 0xH0001
; no: @sum cannot return half 0xH0001

; Only the NaN. Adding 1 to an integer can reach every integer, but adding 1.0 leaves
; gaps. Near -1.0 the halves are 2^-11 apart, so no sum lies between 0 and 2^-11. Nor is
; any sum -0.0.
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
; @sum -> @unreachable: refines: BEFORE has UB on every input
; $ mayhap compare examples/20-fadd-undef.ll --src-fn late --tgt-fn early --semantics all
;
; == under snan-ub
; @late -> @early: counterexample: AFTER has UB where BEFORE has none
;
; Input:
;   %x = half 0xHFC01 (signaling -NaN, payload 1)
;   event 1, a call to @work: never comes back
;
; BEFORE can do exactly this:
;   event 1: call @work()
;   diverge
;
; AFTER can do this, which BEFORE does not allow:
;   ub: signaling-nan
;
; Where it begins in AFTER:
;   examples/20-fadd-undef.ll:63 in @early: %r = fadd half %x, 1.0
;     has UB. Floating-point arithmetic on a signaling NaN, under `snan=ub`.
;     %x = half 0xHFC01
;   For more on this rule: mayhap explain signaling-nan
;
; To repeat it:
;   mayhap compare ...
;
;        llvm            no-poison       snan-ub         nvptx
; @late  refines         refines         counterexample  refines

; Rules: nan, snan=ub.
