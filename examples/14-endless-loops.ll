; Lesson 14. May a loop that does nothing be deleted?
;
; The loop counts in twos until it meets %n, which it never does if %n is odd.

define void @src(i2 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %next = add i2 %i, 2
  %found = icmp eq i2 %i, %n
  br i1 %found, label %done, label %loop
done:
  ret void
}

define void @promised(i2 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %next = add i2 %i, 2
  %found = icmp eq i2 %i, %n
  br i1 %found, label %done, label %loop
done:
  ret void
}

define void @tgt(i2 noundef %n) {
  ret void
}

; Predict: which of the two may become @tgt?

; $ mayhap compare examples/14-endless-loops.ll
; @src -> @tgt: counterexample: AFTER ends in another way than BEFORE
;
; Input:
;   %n = i2 1
;
; BEFORE can do exactly this:
;   diverge
;
; AFTER can do this, which BEFORE does not allow:
;   return void
;
; Where it begins in AFTER:
;   examples/14-endless-loops.ll:30 in @tgt: ret void
;     ends the execution
;
; To repeat it:
;   mayhap compare ...
; $ mayhap outcomes examples/14-endless-loops.ll --function promised --arg 1
; @promised can do exactly this:
;   ub: no-progress
;       at examples/14-endless-loops.ll:22 in @promised: %next = add i2 %i, 2
; For more on this rule: mayhap explain no-progress
; $ mayhap compare examples/14-endless-loops.ll --src-fn promised --tgt-fn tgt
; @promised -> @tgt: refines: proved for every input

; Never coming back is a behaviour, and the code after the call may depend on not being
; reached. `mustprogress`, which C++ functions carry, makes a silent endless loop UB.
; Then the only executions that count are those that end, and the loop can go.
;
; Rules: diverge, no-progress.
