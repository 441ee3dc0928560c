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
; ...
; $ mayhap compare examples/06-refinement.ll --src-fn undef --tgt-fn frozen
; ...
; $ mayhap compare examples/06-refinement.ll --src-fn frozen --tgt-fn seven
; ...
; $ mayhap compare examples/06-refinement.ll --src-fn frozen --tgt-fn undef
; ...

; They are in that order already, with UB above them all, and no step can be taken back.
; The caller of @frozen may branch on the result, and count on `%r - %r` being zero. The
; caller of @undef may do neither.
;
; Rules: refinement.
