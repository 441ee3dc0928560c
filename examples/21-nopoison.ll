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
  ret i8 0
}

define i8 @tgt(i8 noundef %x, i8 nopoison %y) {
  %same = icmp eq i8 %x, %y
  br i1 %same, label %equal, label %other
equal:
  ret i8 %y
other:
  ret i8 0
}

; Predict: is `nopoison` enough?

; $ mayhap compare examples/21-nopoison.ll
; ...
; $ mayhap compare examples/21-nopoison.ll --set branch-on-undefined=choice
; ...

; No. An undef %y can equal %x at the comparison, and be something else at the `ret`.
; It takes `noundef`, which rules out both. Here undef is left out of the inputs:

; $ mayhap compare examples/21-nopoison.ll --set branch-on-undefined=choice --no-undef-input
; ...

; Rules: nopoison, noundef, branch-on-undefined=choice.
