; why: an attribute of a pointer argument binds the pointers that are based on it, and no others.

@bytes = global [2 x i8] c"\01\02"
@kept = global ptr null
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @__gxx_personality_v0(...)

define i8 @read(ptr %argument, i1 %through) {
  %from = select i1 %through, ptr %argument, ptr @bytes
  %r = load i8, ptr %from
  ret i8 %r
}

define void @write(ptr %argument, i1 %through) {
  %to = select i1 %through, ptr %argument, ptr @bytes
  store i8 9, ptr %to
  ret void
}

; check: outcomes --function readonly --arg false => i8 0
; check: outcomes --function readonly --arg true => ub(argument-access)
define i8 @readonly(i1 %through) {
  call void @write(ptr readonly @bytes, i1 %through)
  ret i8 0
}

; check: outcomes --function readnone --arg false => i8 1
; check: outcomes --function readnone --arg true => ub(argument-access)
define i8 @readnone(i1 %through) {
  %r = call i8 @read(ptr readnone @bytes, i1 %through)
  ret i8 %r
}

; check: outcomes --function writeonly --arg false => i8 1
; check: outcomes --function writeonly --arg true => i8 poison
define i8 @writeonly(i1 %through) {
  %r = call i8 @read(ptr writeonly @bytes, i1 %through)
  ret i8 %r
}

define void @frees_second(ptr nofree %first, ptr %second, i1 %wrong) {
  %freed = select i1 %wrong, ptr %first, ptr %second
  call void @free(ptr %freed)
  ret void
}

; check: outcomes --function nofree --arg false => i8 0
; check: outcomes --function nofree --arg true => ub(nofree)
define i8 @nofree(i1 %wrong) {
  %first = call ptr @malloc(i64 1)
  %second = call ptr @malloc(i64 1)
  call void @frees_second(ptr %first, ptr %second, i1 %wrong)
  ret i8 0
}

define i8 @write_then_read(ptr noalias %written, ptr %read) {
  store i8 9, ptr %written
  %r = load i8, ptr %read
  ret i8 %r
}

; check: outcomes --function noalias --arg 1 => i8 2
; check: outcomes --function noalias --arg 0 => ub(noalias)
define i8 @noalias(i64 %offset) {
  %other = getelementptr i8, ptr @bytes, i64 %offset
  %r = call i8 @write_then_read(ptr @bytes, ptr %other)
  ret i8 %r
}

define i8 @read_then_maybe_write(ptr noalias %first, ptr noalias %second, i1 %writes) {
  %a = load i8, ptr %first
  %b = load i8, ptr %second
  br i1 %writes, label %write, label %done
write:
  store i8 9, ptr %second
  br label %done
done:
  ret i8 %b
}

; check: outcomes --function noalias_readers --arg false => i8 1
; check: outcomes --function noalias_readers --arg true => ub(noalias)
define i8 @noalias_readers(i1 %writes) {
  %r = call i8 @read_then_maybe_write(ptr @bytes, ptr @bytes, i1 %writes)
  ret i8 %r
}

; `writable` stores on entry, so nothing else may read those bytes of a `noalias` argument.
; check: outcomes --function noalias_writable --arg true => i8 1
; check: outcomes --function noalias_writable --arg false => ub(noalias)
define i8 @noalias_writable(i1 %through) {
  %r = call i8 @read(ptr noalias writable dereferenceable(1) @bytes, i1 %through)
  ret i8 %r
}

define void @keep(ptr %argument, i1 %through) {
  %pointer = select i1 %through, ptr %argument, ptr @bytes
  store ptr %pointer, ptr @kept
  ret void
}

; check: outcomes --function captures_none --arg false => i8 1
; check: outcomes --function captures_none --arg true => ub(captures)
define i8 @captures_none(i1 %through) {
  call void @keep(ptr captures(none) @bytes, i1 %through)
  %pointer = load ptr, ptr @kept
  %r = load i8, ptr %pointer
  ret i8 %r
}

; check: outcomes --function captures_for_reading --arg false => i8 1
; check: outcomes --function captures_for_reading --arg true => ub(captures)
define i8 @captures_for_reading(i1 %writes) {
  call void @keep(ptr captures(address, read_provenance) @bytes, i1 true)
  %pointer = load ptr, ptr @kept
  %r = load i8, ptr %pointer
  call void @write(ptr %pointer, i1 %writes)
  ret i8 %r
}

define ptr @keep_and_return(ptr captures(ret: address, provenance) %argument) {
  store ptr %argument, ptr @kept
  ret ptr %argument
}

; check: outcomes --function captures_by_return --arg true => i8 1
; check: outcomes --function captures_by_return --arg false => ub(captures)
define i8 @captures_by_return(i1 %returned) {
  %result = call ptr @keep_and_return(ptr @bytes)
  %stored = load ptr, ptr @kept
  %pointer = select i1 %returned, ptr %result, ptr %stored
  %r = load i8, ptr %pointer
  ret i8 %r
}

; check: outcomes --function read_before_initializing --arg false => i8 1
; check: outcomes --function read_before_initializing --arg true => i8 poison
define i8 @read_before_initializing(i1 %through) {
  %r = call i8 @read(ptr initializes((0, 1)) @bytes, i1 %through)
  ret i8 %r
}

; check: outcomes --function never_initialized --arg true => i1 true
; check: outcomes --function never_initialized --arg false => i1 false | i1 true
define i1 @never_initialized(i1 %through) {
  call void @write(ptr initializes((0, 1)) @bytes, i1 %through)
  %byte = load i8, ptr @bytes
  %r = icmp eq i8 %byte, 9
  ret i1 %r
}

define void @store_volatile(ptr initializes((0, 1)) %argument, i1 %initializes) {
  call void @write(ptr %argument, i1 %initializes)
  store volatile i8 0, ptr %argument
  ret void
}

; check: outcomes --function initialized_by_volatile --arg true => i8 0
; check: outcomes --function initialized_by_volatile --arg false => ub(initializes)
define i8 @initialized_by_volatile(i1 %initializes) {
  call void @store_volatile(ptr @bytes, i1 %initializes)
  ret i8 0
}

define void @exchange(ptr initializes((0, 1)) %argument, i1 %initializes) {
  call void @write(ptr %argument, i1 %initializes)
  %old = atomicrmw xchg ptr %argument, i8 0 monotonic
  ret void
}

; check: outcomes --function initialized_by_atomic --arg true => i8 0
; check: outcomes --function initialized_by_atomic --arg false => ub(initializes)
define i8 @initialized_by_atomic(i1 %initializes) {
  call void @exchange(ptr @bytes, i1 %initializes)
  ret i8 0
}

; check: outcomes --function dead_on_return --arg false => i8 9
; check: outcomes --function dead_on_return --arg true => i8 poison
define i8 @dead_on_return(i1 %through) {
  call void @write(ptr dead_on_return @bytes, i1 %through)
  %r = load i8, ptr @bytes
  ret i8 %r
}

define void @write_both(ptr %argument, i1 %throws) personality ptr @__gxx_personality_v0 {
  store i16 2313, ptr %argument, align 1
  br i1 %throws, label %raise, label %done
raise:
  resume { ptr, i32 } zeroinitializer
done:
  ret void
}

; check: outcomes --function dead_in_part --arg 0 => i8 poison
; check: outcomes --function dead_in_part --arg 1 => i8 9
define i8 @dead_in_part(i64 %offset) {
  call void @write_both(ptr dead_on_return(1) @bytes, i1 false)
  %at = getelementptr i8, ptr @bytes, i64 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function dead_on_unwind --arg false => i8 9
; check: outcomes --function dead_on_unwind --arg true => i8 poison
define i8 @dead_on_unwind(i1 %throws) personality ptr @__gxx_personality_v0 {
  invoke void @write_both(ptr dead_on_unwind @bytes, i1 %throws) to label %read unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %read
read:
  %r = load i8, ptr @bytes
  ret i8 %r
}

define void @ignore(ptr %argument) {
  ret void
}

; check: outcomes --function dead_and_writable --arg 0 => i8 poison
; check: outcomes --function dead_and_writable --arg 1 => i8 2
define i8 @dead_and_writable(i64 %offset) {
  call void @ignore(ptr dead_on_return writable dereferenceable(1) @bytes)
  %at = getelementptr i8, ptr @bytes, i64 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function on_an_intrinsic --arg 0 => i8 0
; check: outcomes --function on_an_intrinsic --arg 1 => ub(argument-access)
define i8 @on_an_intrinsic(i64 %length) {
  call void @llvm.memset.p0.i64(ptr readonly @bytes, i8 0, i64 %length, i1 false)
  ret i8 0
}
