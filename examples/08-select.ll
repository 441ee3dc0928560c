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
; ...
; $ mayhap compare examples/08-select.ll --src-fn src --tgt-fn careful
; ...

; `select` ignores the arm that it does not take, as C's `&&` does, and `and` ignores
; nothing. In `i < n && i + 1 > 0` the first test may be all that keeps the second from
; mattering when it overflows. With `and`, the poison gets out.
;
; Rules: select, poison, freeze.
