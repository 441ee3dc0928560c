; Lesson 23. Fifth debate: can half-finished IR be checked?
;
; A pass has just added the edge from %entry to %join, and has not yet told the phi. It
; would like to check what it has done so far. So the question is which rules of
; well-formedness can be checked without the others.

define i8 @f(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %six = mul i8 2, 3
  br label %join
join:
  %r = phi i8 [ %six, %then ]
  ret i8 %r
}

; Predict: is the fault one of the control-flow graph, of types, or of SSA form?

; $ mayhap verify examples/23-verifiers.ll --only cfg
; examples/23-verifiers.ll: ok (cfg)
; $ mayhap verify examples/23-verifiers.ll --only types
; examples/23-verifiers.ll: ok (types)
; $ mayhap verify examples/23-verifiers.ll --only ssa
; error[ssa]: this `phi` has no entry for `%entry`, which branches here
;   --> examples/23-verifiers.ll:14:3
;    |
; 14 |   %r = phi i8 [ %six, %then ]
;    |   ^^^^^^^^^^^^^^^^^^^^^^^^^^^

; Of SSA form. The graph is a matter of blocks and terminators alone, and types are a
; matter of one instruction at a time. Only SSA form ties values to edges, so a pass can
; break it for a while and still have the other two checked.
;
; Some invariants are not about validity at all, but about what a pass promises to leave:

; $ mayhap verify examples/23-verifiers.ll --only folded
; error[folded]: this `mul` has only constant operands
;   --> examples/23-verifiers.ll:11:3
;    |
; 11 |   %six = mul i8 2, 3
;    |   ^^^^^^^^^^^^^^^^^^
