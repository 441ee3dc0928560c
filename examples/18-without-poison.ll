; Lesson 18. First debate: could LLVM do without poison?
;
; Two kinds of bad value seem one too many. Suppose that overflow gave undef. The test is
; a fold that every C compiler wants: `a + b > a` to `b > 0`.

define i1 @src(i8 noundef %a, i8 noundef %b) {
  %sum = add nsw i8 %a, %b
  %r = icmp sgt i8 %sum, %a
  ret i1 %r
}

define i1 @tgt(i8 noundef %a, i8 noundef %b) {
  %r = icmp sgt i8 %b, 0
  ret i1 %r
}

; Predict: does the fold survive? Think of a = 127.

; $ mayhap compare examples/18-without-poison.ll
; @src -> @tgt: refines: proved for every input
; $ mayhap compare examples/18-without-poison.ll --set poison=undef
; @src -> @tgt: counterexample: value mismatch
;
; Input:
;   %a = i8 127
;   %b = i8 1
;
; BEFORE can do exactly this:
;   return i1 false
;
; AFTER can do this, which BEFORE does not allow:
;   return i1 true
;
; Where it begins in AFTER:
;   examples/18-without-poison.ll:13 in @tgt: %r = icmp sgt i8 %b, 0
;     gives i1 true, where BEFORE's %r is i1 false
;     %b = i8 1
;
; To repeat it:
;   mayhap compare ...

; No. Undef is some i8, and no i8 is greater than 127. The fold needs a value that is
; worse than every number.
;
; One could answer that a comparison with undef should be undef. The profile `no-poison`
; adds that. It saves the fold, and it costs a plain fact:

define i1 @above_the_greatest(i8 %x) {
  %r = icmp sgt i8 %x, 127
  ret i1 %r
}

; $ mayhap compare examples/18-without-poison.ll --semantics no-poison
; @src -> @tgt: refines: proved for every input
; $ mayhap outcomes examples/18-without-poison.ll --function above_the_greatest --arg undef --semantics no-poison
; @above_the_greatest can do exactly this:
;   return any i1 (undef)

; Now undef is no longer a set of numbers. It has become poison under another name, at
; least for `icmp`. The next lesson asks whether undef is the simpler of the two at all.
;
; Rules: poison=undef, icmp-undef=undef.
