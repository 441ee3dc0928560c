; why: the way that execution takes has to be well defined, and a call has to fit its callee.

@byte = global i8 0

; check: outcomes --function branch --arg true => i8 1
; check: outcomes --function branch --arg false => ub(unreachable)
; check: outcomes --function branch --arg poison => ub(branch-on-undefined)
; check: outcomes --function branch --arg undef => ub(branch-on-undefined)
define i8 @branch(i1 %condition) {
  br i1 %condition, label %yes, label %no
yes:
  ret i8 1
no:
  unreachable
}

; check: outcomes --function switch --arg 3 => i8 1
; check: outcomes --function switch --arg 4 => i8 0
; check: outcomes --function switch --arg poison => ub(branch-on-undefined)
define i8 @switch(i8 %value) {
  switch i8 %value, label %other [ i8 3, label %three ]
three:
  ret i8 1
other:
  ret i8 0
}

; check: outcomes --function computed --arg true => i8 1
; check: outcomes --function computed --arg false => ub(bad-indirect-branch)
define i8 @computed(i1 %listed) {
  %to = select i1 %listed, ptr blockaddress(@computed, %named), ptr blockaddress(@computed, %other)
  indirectbr ptr %to, [ label %named ]
named:
  ret i8 1
other:
  ret i8 0
}

; check: outcomes --function spin --arg false => i8 0
; check: outcomes --function spin --arg true => ub(no-progress)
define i8 @spin(i1 %forever) mustprogress {
  br label %loop
loop:
  br i1 %forever, label %loop, label %done
done:
  ret i8 0
}

; check: outcomes --function spin_marked --arg false => i8 0
; check: outcomes --function spin_marked --arg true => ub(no-progress)
define i8 @spin_marked(i1 %forever) {
  br label %loop
loop:
  br i1 %forever, label %loop, label %done, !llvm.loop !0
done:
  ret i8 0
}

; check: outcomes --function poll => diverge
define void @poll() mustprogress {
  br label %loop
loop:
  %value = load volatile i8, ptr @byte
  br label %loop
}

define i8 @same(i8 %value) {
  ret i8 %value
}

define i8 @nullary() {
  ret i8 0
}

define fastcc i8 @fast(i8 %value) {
  ret i8 %value
}

@callees = constant [6 x ptr] [ptr @same, ptr @nullary, ptr @fast, ptr @byte, ptr null, ptr poison]

; check: outcomes --function call --arg 0 => i8 7
; check: outcomes --function call --arg 1 => ub(signature-mismatch)
; check: outcomes --function call --arg 2 => ub(convention-mismatch)
; check: outcomes --function call --arg 3 => ub(not-a-function)
; check: outcomes --function call --arg 4 => ub(not-a-function)
; check: outcomes --function call --arg 5 => ub(undefined-address)
define i8 @call(i64 %which) {
  %entry = getelementptr ptr, ptr @callees, i64 %which
  %callee = load ptr, ptr %entry
  %r = call i8 %callee(i8 7)
  ret i8 %r
}

define i8 @zero(i8 %value) {
  ret i8 0
}

; check: outcomes --function listed --arg true => i8 7
; check: outcomes --function listed --arg false => ub(callees)
define i8 @listed(i1 %listed) {
  %callee = select i1 %listed, ptr @same, ptr @zero
  %r = call i8 %callee(i8 7), !callees !{ptr @nullary, ptr @same}
  ret i8 %r
}

; check: outcomes --function call_by_address => i8 7
define i8 @call_by_address() {
  %address = ptrtoint ptr @same to i64
  %callee = inttoptr i64 %address to ptr
  %r = call i8 %callee(i8 7)
  ret i8 %r
}

define i8 @read(ptr %at) {
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function tail --arg false => i8 0
; check: outcomes --function tail --arg true => ub(tail-call-uses-stack)
define i8 @tail(i1 %own) {
  %slot = alloca i8
  store i8 0, ptr %slot
  %at = select i1 %own, ptr %slot, ptr @byte
  %r = tail call i8 @read(ptr %at)
  ret i8 %r
}

; check: outcomes --function musttail --arg 3 => i8 0
define i8 @musttail(i8 %left) {
  %done = icmp eq i8 %left, 0
  br i1 %done, label %end, label %again
again:
  %fewer = sub i8 %left, 1
  %r = musttail call i8 @musttail(i8 %fewer)
  ret i8 %r
end:
  ret i8 0
}

define i32 @last(i32 %count, ...) {
entry:
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %value = va_arg ptr %list, i32
  %fewer = sub i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %end, label %loop
end:
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %value
}

; check: outcomes --function variadic --arg 2 => i32 20
; check: outcomes --function variadic --arg 3 => ub(out-of-bounds)
define i32 @variadic(i32 %count) {
  %r = call i32 (i32, ...) @last(i32 %count, i32 10, i32 20)
  ret i32 %r
}

; check: outcomes --function barrier --arg 7 => i8 7
define i8 @barrier(i8 %value) {
  call void asm sideeffect "", "~{memory}"()
  %r = call i8 asm "", "=r,0"(i8 %value)
  ret i8 %r
}

declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
@mark = global [512 x i8] zeroinitializer, align 16

define void @set_and_return() {
  %value = call i32 @setjmp(ptr @mark)
  ret void
}

; check: outcomes --function jump --arg false => i32 5
; check: outcomes --function jump --arg true => ub(invalid-long-jump)
define i32 @jump(i1 %stale) {
  %value = call i32 @setjmp(ptr @mark)
  %first = icmp eq i32 %value, 0
  br i1 %first, label %prepare, label %done
prepare:
  br i1 %stale, label %overwrite, label %leap
overwrite:
  call void @set_and_return()
  br label %leap
leap:
  call void @longjmp(ptr @mark, i32 5)
  unreachable
done:
  ret i32 %value
}

declare i32 @toupper(i32)

; check: outcomes --function library --arg 97 => i32 65
; check: outcomes --function library --arg 1000 => ub(library-misuse)
define i32 @library(i32 %character) {
  %r = call i32 @toupper(i32 %character)
  ret i32 %r
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
