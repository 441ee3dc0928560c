; Lesson 22. Fourth debate: how do you write `abort`?
;
; `llvm.trap` is declared `noreturn`. But on some targets, such as NVPTX, a handler can
; resume after it. A careful author therefore traps in a loop. The optimizer believes the
; declaration, and makes @tgt of it.

define void @src() noreturn {
  br label %again
again:
  call void @llvm.trap()
  br label %again
}

define void @tgt() noreturn {
  call void @llvm.trap()
  unreachable
}

define void @robust() noreturn {
  call void asm sideeffect "trap; exit;", ""()
  unreachable
}

; Predict: under which profiles is the optimizer right?

; $ mayhap compare examples/22-abort.ll --semantics all
;
; == under nvptx
; @src -> @tgt: counterexample: AFTER has UB where BEFORE has none
;
; BEFORE can do exactly this:
;   trap
;   diverge
;
; AFTER can do this, which BEFORE does not allow:
;   ub: unreachable
;
; AFTER's other choices give:
;   trap
;
; Where it begins in AFTER:
;   examples/22-abort.ll:16 in @tgt: unreachable
;     has UB. An `unreachable` instruction is executed.
;   For more on this rule: mayhap explain unreachable
;
; To repeat it:
;   mayhap compare ...
;
;       llvm            no-poison       snan-ub         nvptx
; @src  refines         refines         refines         counterexample

; Under all but the one that this code was written for. No IR after a `noreturn` call is
; safe from deletion, so the remedy has to be where the optimizer cannot look: one piece
; of assembly that traps, and ends the thread if the trap comes back.

; $ mayhap outcomes examples/22-abort.ll --function robust --semantics nvptx
; @robust can do exactly this:
;   exit 0  --replay w1-1.0.1
;   trap    --replay w1

; Rules: trap, trap=may-return, noreturn.
