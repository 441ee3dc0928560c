; A state repeats if all that can still be read of it does.

; check: outcomes --function coin => i8 0 | diverge
define i8 @coin() {
entry:
  br label %loop
loop:
  %x = freeze i32 undef
  %again = icmp ult i32 %x, 7
  br i1 %again, label %body, label %done
body:
  br label %loop
done:
  ret i8 0
}

; check: outcomes --function carries_undef => diverge
define void @carries_undef() {
entry:
  br label %loop
loop:
  %x = phi i32 [ undef, %entry ], [ %y, %loop ]
  %y = shl i32 %x, 0
  br label %loop
}

; check: outcomes --function wraps => ub(no-progress)
define void @wraps() mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  br label %loop
}

; check: outcomes --function marked_loop => ub(no-progress)
define void @marked_loop() {
entry:
  br label %loop
loop:
  br label %loop, !llvm.loop !0
}

; A volatile access is progress.
; check: outcomes --function polls --max-steps 2000 => diverge
define void @polls() mustprogress {
entry:
  %flag = alloca i8
  br label %loop
loop:
  store volatile i8 0, ptr %flag
  br label %loop
}

; check: outcomes --function promised_to_return => ub(willreturn)
define void @promised_to_return() willreturn {
  call void @carries_undef()
  ret void
}

; Only the counter changes from one round to the next.
; check: outcomes --function counts_while_choosing => i16 3000
define i16 @counts_while_choosing() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %noise = freeze i8 undef
  %next = add i16 %i, 1
  %more = icmp ult i16 %i, 3000
  br i1 %more, label %loop, label %done
done:
  ret i16 %i
}

; check: outcomes --function recurs --arg 3 => diverge
; check: outcomes --function recurs --arg 0 => i8 0
define i8 @recurs(i8 %x) {
entry:
  %stop = icmp eq i8 %x, 0
  br i1 %stop, label %done, label %again
again:
  %r = call i8 @recurs(i8 %x)
  ret i8 %r
done:
  ret i8 0
}

; check: outcomes --function recurs_in_vain => ub(no-progress)
define void @recurs_in_vain() mustprogress {
  call void @recurs_in_vain()
  ret void
}

; A call of a function that need not make progress may never return.
; check: outcomes --function marked => diverge
define void @marked() mustprogress {
  call void @unmarked()
  ret void
}

define void @unmarked() {
  call void @marked()
  ret void
}

; The calls look alike, but memory counts them.
; check: outcomes --function counts_calls => i16 500
@calls = global i16 0
define i16 @counts_calls() {
entry:
  %old = load i16, ptr @calls
  %new = add i16 %old, 1
  store i16 %new, ptr @calls
  %stop = icmp eq i16 %new, 500
  br i1 %stop, label %done, label %again
again:
  %r = call i16 @counts_calls()
  ret i16 %r
done:
  ret i16 %new
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
