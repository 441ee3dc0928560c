; A callee may spin for ever. Inlined, it spins within a loop that has to end, and `loop-deletion` then removes both.
; RUN: opt -S -passes=inline %s
define internal void @wait(i1 %is_stuck) {
entry:
  br label %spin
spin:
  br i1 %is_stuck, label %spin, label %exit
exit:
  ret void
}

define void @f(i1 noundef %is_stuck, i1 noundef %again) {
entry:
  br label %loop
loop:
  call void @wait(i1 %is_stuck)
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; $ mayhap compare --lit examples/miscompilations/llvm-22/inlined-endless-loop.ll --opt opt-22 --quiet
; @f: counterexample: AFTER has UB where BEFORE has none
; ...
