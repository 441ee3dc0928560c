; Lesson 7. Is x * 2 the same as x + x?
;
; For every number, yes.

define i8 @src(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; Predict: may the optimizer replace @src by @tgt?

; $ mayhap outcomes examples/07-double.ll --function src --arg undef
; error: unrecognized subcommand 'outcomes'
;
; Usage: mayhap <COMMAND>
;
; For more information, try '--help'.
; $ mayhap outcomes examples/07-double.ll --function tgt --arg undef
; error: unrecognized subcommand 'outcomes'
;
; Usage: mayhap <COMMAND>
;
; For more information, try '--help'.
