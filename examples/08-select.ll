; Lesson 8. Is `a ? b : false` the same as `a & b`?
;
; The truth tables are the same, and `and` is the simpler instruction.

define i1 @src(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

define i1 @tgt(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

define i1 @careful(i1 %a, i1 %b) {
  %frozen = freeze i1 %b
  %r = and i1 %a, %frozen
  ret i1 %r
}

; Predict: on which input do @src and @tgt differ?

; $ mayhap compare examples/08-select.ll
; @src -> @tgt: counterexample: AFTER is more poisonous than BEFORE
;
; Input:
;   %a = i1 false
;   %b = i1 poison
;
; BEFORE can do exactly this:
;   return i1 false
;
; AFTER can do this, which BEFORE does not allow:
;   return i1 poison
;
; Where it begins in AFTER:
;   examples/08-select.ll:11 in @tgt: %r = and i1 %a, %b
;     gives i1 poison, where BEFORE's %r is i1 false
;     %a = i1 false
;     %b = i1 poison
;
; To repeat it:
;   mayhap compare ...
; $ mayhap compare examples/08-select.ll --src-fn src --tgt-fn careful
; @src -> @careful: refines: proved for every input

; `select` ignores the arm that it does not take, as C's `&&` does, and `and` ignores
; nothing. In `i < n && i + 1 > 0` the first test may be all that keeps the second from
; mattering when it overflows. With `and`, the poison gets out.
;
; Rules: select, poison, freeze.
