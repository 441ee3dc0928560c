; Lesson 2. Is x - x zero?
;
; A register is assigned once, so it seems that it must have one value. But what it
; holds is a set, and it is each use that picks from the set.

define i8 @difference(i8 %x) {
  %r = sub i8 %x, %x
  ret i8 %r
}

define i8 @sum() {
  %x = select i1 undef, i8 10, i8 20
  %r = add i8 %x, %x
  ret i8 %r
}

; Predict: what can @difference return when it is given undef? Can @sum return 30?

; $ mayhap outcomes examples/02-each-use.ll --function difference --arg undef
; @difference can do exactly this:
;   return any i8 (undef)
; $ mayhap outcomes examples/02-each-use.ll --function sum
; @sum can do exactly this:
;   return i8 20, 30, 40 (undef)

; Anything; and yes. %x is the set {10, 20}, and the two operands of the `add` pick by
; themselves. That the `undef` is written only once, and a line earlier, changes nothing.
;
; Why so? An undef value needs no register. Each use reads whatever happens to be at
; hand, and nobody has to keep it the same in between.
;
; Rules: undef, undef=per-value.
