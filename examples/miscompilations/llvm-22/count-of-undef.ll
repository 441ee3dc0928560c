; The number of rounds becomes a formula that uses the start twice.
; RUN: opt -S -passes=indvars %s
define i1 @f(i8 %start) {
entry:
  br label %loop
loop:
  %left = phi i8 [ %start, %entry ], [ %fewer, %loop ]
  %odd = phi i1 [ false, %entry ], [ %flipped, %loop ]
  %flipped = xor i1 %odd, true
  %fewer = add i8 %left, -1
  %again = icmp ugt i8 %left, 1
  br i1 %again, label %loop, label %exit
exit:
  ret i1 %odd
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/count-of-undef.ll --opt opt-22
; @f: counterexample: value mismatch
; ...
