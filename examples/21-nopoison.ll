; Lesson 21. Third debate: if x == y, may y stand in for x?
;
; Value numbering does this all day: where a branch has shown two values to be equal, it
; uses either. It is right in LLVM as it is, because that branch would have been UB had
; %y been poison or undef.
;
; Suppose that such a branch merely went either way. An attribute `nopoison` was proposed
; to mark the values for which the rewrite stays safe.

define i8 @src(i8 noundef %x, i8 nopoison %y) {
  %same = icmp eq i8 %x, %y
  br i1 %same, label %equal, label %other
equal:
  ret i8 %x
other:
  ret i8 -1
}

define i8 @tgt(i8 noundef %x, i8 nopoison %y) {
  %same = icmp eq i8 %x, %y
  br i1 %same, label %equal, label %other
equal:
  ret i8 %y
other:
  ret i8 -1
}

; Predict: is `nopoison` enough?

; $ mayhap compare examples/21-nopoison.ll
; @src -> @tgt: refines: proved for every input
; $ mayhap compare examples/21-nopoison.ll --set branch-on-undefined=choice
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %x = i8 0
;   %y = i8 undef
;
; BEFORE can do exactly this:
;   return i8 0
;   return i8 -1
;
; AFTER can do this, which BEFORE does not allow:
;   return i8 undef
;   (a use of this result can see i8 1)
;
; AFTER's other choices give:
;   return i8 -1
;
; Where it begins in AFTER:
;   examples/21-nopoison.ll:23 in @tgt: ret i8 %y
;     gives the result
;     %y = i8 undef
;
; To repeat it:
;   mayhap compare ...

; No. An undef %y can equal %x at the comparison, and be something else at the `ret`.
; It takes `noundef`, which rules out both. Here undef is left out of the inputs:

; $ mayhap compare examples/21-nopoison.ll --set branch-on-undefined=choice --no-undef-input
; @src -> @tgt: refines: proved for every input

; Rules: nopoison, noundef, branch-on-undefined=choice.
