; For a count of zero or one the loop makes one round, but the new tests on it become branches on undef.
; RUN: opt -S -passes=loop-vectorize %s
define i8 @f(i8 %x) {
entry:
  %count = and i8 %x, 15
  br label %loop
loop:
  %left = phi i8 [ %count, %entry ], [ %fewer, %loop ]
  %flag = phi i8 [ 0, %entry ], [ %flipped, %loop ]
  %flipped = xor i8 %flag, 1
  %fewer = add i8 %left, -1
  %again = icmp sgt i8 %fewer, 0
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %flipped
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/vector-count-of-undef.ll --opt opt-22
; @f: counterexample: AFTER has UB where BEFORE has none
; ...
