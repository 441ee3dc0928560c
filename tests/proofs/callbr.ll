; why: the simulation does not follow the other labels of a `callbr`, so it may not pass over them.
; check: compare => counterexample
define i8 @src() {
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %next [label %other]
next:
  ret i8 0
other:
  ret i8 1
}

define i8 @tgt() {
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %next [label %other]
next:
  ret i8 0
other:
  ret i8 2
}
