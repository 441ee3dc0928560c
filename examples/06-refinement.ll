; Lesson 6. When may one function replace another?
;
; When it can do nothing that the other could not. It may do less: an optimizer is free
; to settle any question that the program leaves open. That is called refinement.

define i8 @poison() {
  ret i8 poison
}

define i8 @undef() {
  ret i8 undef
}

define i8 @frozen() {
  %r = freeze i8 undef
  ret i8 %r
}

define i8 @seven() {
  ret i8 7
}

; Predict: put the four in an order in which each may be replaced by the next.
; Mind that @undef and @frozen can return the same 256 numbers.

; $ mayhap compare examples/06-refinement.ll --src-fn poison --tgt-fn undef
; @poison -> @undef: refines: proved for every input
; $ mayhap compare examples/06-refinement.ll --src-fn undef --tgt-fn frozen
; @undef -> @frozen: refines: proved for every input
; $ mayhap compare examples/06-refinement.ll --src-fn frozen --tgt-fn seven
; @frozen -> @seven: refines: proved for every input
; $ mayhap compare examples/06-refinement.ll --src-fn frozen --tgt-fn undef
; @frozen -> @undef: counterexample: value mismatch
;
; BEFORE can do exactly this:
;   return any i8
;
; AFTER can do this, which BEFORE does not allow:
;   return i8 undef
;   (uses of this one result can see i8 1 and i8 0)
;
; Where it begins in AFTER:
;   examples/06-refinement.ll:11 in @undef: ret i8 undef
;     gives the result
;
; To repeat it:
;   mayhap compare ...

; They are in that order already, with UB above them all, and no step can be taken back.
; The caller of @frozen may branch on the result, and count on `%r - %r` being zero. The
; caller of @undef may do neither.
;
; Rules: refinement.
