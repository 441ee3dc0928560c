; Two tests whose answers are sure become a switch on a value with undefined bits.
; RUN: opt -S -passes=simplifycfg %s
declare void @other()

define void @f(i8 %x) {
entry:
  %is.zero = icmp eq i8 %x, 0
  br i1 %is.zero, label %exit, label %second
second:
  %is.one = icmp eq i8 %x, 1
  br i1 %is.one, label %exit, label %rest
rest:
  call void @other()
  br label %exit
exit:
  ret void
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/switch-on-undef.ll --opt opt-22
; @f: counterexample: AFTER has UB where BEFORE has none
; ...
