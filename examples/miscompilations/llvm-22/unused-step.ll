; The sum becomes rounds times step, which is poison even if the step was never added.
; RUN: opt -S -passes=indvars %s
define i8 @f(i8 noundef %rounds, i8 %step) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %step
  %i.next = add i8 %i, 1
  %again = icmp ult i8 %i, %rounds
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %sum
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/unused-step.ll --opt opt-22
; @f: counterexample: AFTER is more poisonous than BEFORE
; ...
