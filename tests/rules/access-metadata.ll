; why: scopes, !invariant.load and llvm.invariant.start relate one access to others.

@bytes = global [2 x i8] c"\01\02"

; check: outcomes --function scopes --arg 1 => i8 2
; check: outcomes --function scopes --arg 0 => ub(alias-scope)
define i8 @scopes(i64 %offset) {
  %other = getelementptr i8, ptr @bytes, i64 %offset
  store i8 9, ptr @bytes, !alias.scope !3
  %r = load i8, ptr %other, !noalias !3
  ret i8 %r
}

; Only all the scopes of a domain set an access apart.
; check: outcomes --function some_scopes => i8 9
define i8 @some_scopes() {
  store i8 9, ptr @bytes, !alias.scope !4
  %r = load i8, ptr @bytes, !noalias !3
  ret i8 %r
}

; check: outcomes --function declared_again --arg true => i8 9
; check: outcomes --function declared_again --arg false => ub(alias-scope)
define i8 @declared_again(i1 %again) {
  store i8 9, ptr @bytes, !alias.scope !3
  br i1 %again, label %declare, label %read
declare:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %read
read:
  %r = load i8, ptr @bytes, !noalias !3
  ret i8 %r
}

; check: outcomes --function scoped_copy --arg 1 => i8 2
; check: outcomes --function scoped_copy --arg 0 => ub(alias-scope)
define i8 @scoped_copy(i64 %offset) {
  %slot = alloca i8
  %other = getelementptr i8, ptr @bytes, i64 %offset
  %r = load i8, ptr %other, !noalias !3
  call void @llvm.memcpy.p0.p0.i64(ptr @bytes, ptr %slot, i64 1, i1 false), !alias.scope !3
  ret i8 %r
}

; check: outcomes --function invariant --arg 0 --arg 1 => i8 1
; check: outcomes --function invariant --arg 1 --arg 9 => i8 1
; check: outcomes --function invariant --arg 0 --arg 9 => ub(invariant-load)
; check: outcomes --function invariant --arg 0 --arg poison => ub(invariant-load)
define i8 @invariant(i64 %offset, i8 %value) {
  %r = load i8, ptr @bytes, !invariant.load !{}
  %at = getelementptr i8, ptr @bytes, i64 %offset
  store i8 %value, ptr %at
  ret i8 %r
}

; check: outcomes --function invariant_filled --arg 1 => i8 1
; check: outcomes --function invariant_filled --arg 2 => ub(invariant-load)
define i8 @invariant_filled(i8 %value) {
  %r = load i8, ptr @bytes, !invariant.load !{}
  call void @llvm.memset.p0.i64(ptr @bytes, i8 %value, i64 2, i1 false)
  ret i8 %r
}

; check: outcomes --function started --arg 1 => i8 0
; check: outcomes --function started --arg 0 => ub(write-to-constant)
define i8 @started(i64 %offset) {
  %name = call ptr @llvm.invariant.start.p0(i64 1, ptr @bytes)
  %at = getelementptr i8, ptr @bytes, i64 %offset
  store i8 9, ptr %at
  call void @llvm.invariant.end.p0(ptr %name, i64 1, ptr @bytes)
  store i8 9, ptr @bytes
  ret i8 0
}

; check: outcomes --function started_whole --arg true => i8 0
; check: outcomes --function started_whole --arg false => ub(write-to-constant)
define i8 @started_whole(i1 %ends) {
  %name = call ptr @llvm.invariant.start.p0(i64 -1, ptr @bytes)
  br i1 %ends, label %end, label %write
end:
  call void @llvm.invariant.end.p0(ptr %name, i64 -1, ptr @bytes)
  br label %write
write:
  store i8 9, ptr getelementptr (i8, ptr @bytes, i64 1)
  ret i8 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!1, !2}
