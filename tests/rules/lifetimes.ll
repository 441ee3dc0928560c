; why: an object can be accessed only while it is alive, and goes back once to where it came from.

declare ptr @malloc(i64)
declare void @free(ptr)
@global = global i8 1

; check: outcomes --function heap --arg false => i8 1
; check: outcomes --function heap --arg true => ub(use-after-free)
define i8 @heap(i1 %early) {
  %block = call ptr @malloc(i64 1)
  store i8 1, ptr %block
  %freed = select i1 %early, ptr %block, ptr null
  call void @free(ptr %freed)
  %r = load i8, ptr %block
  ret i8 %r
}

; check: outcomes --function twice --arg false => i8 0
; check: outcomes --function twice --arg true => ub(double-free)
define i8 @twice(i1 %again) {
  %block = call ptr @malloc(i64 1)
  call void @free(ptr %block)
  %second = select i1 %again, ptr %block, ptr null
  call void @free(ptr %second)
  ret i8 0
}

; check: outcomes --function free_inside --arg 0 => i8 0
; check: outcomes --function free_inside --arg 1 => ub(invalid-free)
define i8 @free_inside(i64 %offset) {
  %block = call ptr @malloc(i64 2)
  %at = getelementptr i8, ptr %block, i64 %offset
  call void @free(ptr %at)
  ret i8 0
}

; check: outcomes --function free_stack => ub(invalid-free)
define i8 @free_stack() {
  %slot = alloca i8
  call void @free(ptr %slot)
  ret i8 0
}

; check: outcomes --function free_empty_by_address => i8 0
define i8 @free_empty_by_address() {
  %block = call ptr @malloc(i64 0)
  %address = ptrtoint ptr %block to i64
  %same = inttoptr i64 %address to ptr
  call void @free(ptr %same)
  ret i8 0
}

; check: outcomes --function inbounds_when_freed --arg 2 => i1 false
; check: outcomes --function inbounds_when_freed --arg 3 => i1 poison
define i1 @inbounds_when_freed(i64 %offset) {
  %block = call ptr @malloc(i64 2)
  call void @free(ptr %block)
  %at = getelementptr inbounds i8, ptr %block, i64 %offset
  %r = icmp eq ptr %at, %block
  ret i1 %r
}

define ptr @own_slot(i1 %own) {
  %slot = alloca i8
  store i8 1, ptr %slot
  %r = select i1 %own, ptr %slot, ptr @global
  ret ptr %r
}

; check: outcomes --function after_return --arg false => i8 1
; check: outcomes --function after_return --arg true => ub(use-after-return)
define i8 @after_return(i1 %own) {
  %at = call ptr @own_slot(i1 %own)
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function before_start --arg true => i8 0
; check: outcomes --function before_start --arg false => ub(outside-lifetime)
define i8 @before_start(i1 %starts) {
  %slot = alloca i8
  br i1 %starts, label %start, label %use
start:
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %use
use:
  store i8 1, ptr %slot
  ret i8 0
}

; check: outcomes --function after_end --arg false --arg false => i1 true
; check: outcomes --function after_end --arg true --arg false => i1 poison
; check: outcomes --function after_end --arg true --arg true => i1 false | i1 true
define i1 @after_end(i1 %ends, i1 %restarts) {
  %slot = alloca i1
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i1 true, ptr %slot
  br i1 %ends, label %end, label %use
end:
  call void @llvm.lifetime.end.p0(ptr %slot)
  br i1 %restarts, label %restart, label %use
restart:
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %use
use:
  %r = load i1, ptr %slot
  ret i1 %r
}

; check: outcomes --function restored --arg false => i8 0
; check: outcomes --function restored --arg true => ub(use-after-return)
define i8 @restored(i1 %late) {
  %before = alloca i8
  br label %scope
scope:
  %mark = call ptr @llvm.stacksave.p0()
  %after = alloca i8
  call void @llvm.stackrestore.p0(ptr %mark)
  %at = select i1 %late, ptr %after, ptr %before
  store i8 0, ptr %at
  ret i8 0
}

; check: outcomes --function restore_to --arg true => i8 0
; check: outcomes --function restore_to --arg false => ub(bad-stack-restore)
define i8 @restore_to(i1 %saved) {
  %mark = call ptr @llvm.stacksave.p0()
  %to = select i1 %saved, ptr %mark, ptr @global
  call void @llvm.stackrestore.p0(ptr %to)
  ret i8 0
}
