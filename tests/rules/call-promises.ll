; why: what a function promises of its own behaviour is checked while it runs.

@byte = global i8 1
@fixed = constant i8 2
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @__gxx_personality_v0(...)

; check: outcomes --function noreturn --arg false => trap
; check: outcomes --function noreturn --arg true => ub(noreturn)
define void @noreturn(i1 %returns) noreturn {
  br i1 %returns, label %back, label %stop
back:
  ret void
stop:
  call void @llvm.trap()
  unreachable
}

define void @spin(i1 %forever) {
  br label %loop
loop:
  br i1 %forever, label %loop, label %done
done:
  ret void
}

; check: outcomes --function willreturn --arg false => i8 0
; check: outcomes --function willreturn --arg true => ub(willreturn)
define i8 @willreturn(i1 %forever) willreturn {
  call void @spin(i1 %forever)
  ret i8 0
}

define void @throw(i1 %throws) personality ptr @__gxx_personality_v0 {
  br i1 %throws, label %raise, label %done
raise:
  resume { ptr, i32 } { ptr null, i32 7 }
done:
  ret void
}

; check: outcomes --function nounwind --arg false => i8 0
; check: outcomes --function nounwind --arg true => ub(nounwind)
define i8 @nounwind(i1 %throws) nounwind {
  call void @throw(i1 %throws)
  ret i8 0
}

; check: outcomes --function nounwind_call --arg false => i8 0
; check: outcomes --function nounwind_call --arg true => ub(nounwind)
define i8 @nounwind_call(i1 %throws) {
  call void @throw(i1 %throws) nounwind
  ret i8 0
}

; check: outcomes --function passes_on --arg true => unwind
define void @passes_on(i1 %throws) {
  call void @throw(i1 %throws)
  ret void
}

; check: outcomes --function catches --arg false => i32 0
; check: outcomes --function catches --arg true => i32 7
define i32 @catches(i1 %throws) nounwind personality ptr @__gxx_personality_v0 {
  invoke void @passes_on(i1 %throws) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  %selector = extractvalue { ptr, i32 } %exception, 1
  ret i32 %selector
done:
  ret i32 0
}

; check: outcomes --function norecurse --arg false => i8 0
; check: outcomes --function norecurse --arg true => ub(norecurse)
define i8 @norecurse(i1 %again) norecurse {
  br i1 %again, label %recurse, label %done
recurse:
  %r = call i8 @norecurse(i1 false)
  br label %done
done:
  ret i8 0
}

define void @frees(ptr %given, i1 %own) nofree {
  %block = call ptr @malloc(i64 1)
  %freed = select i1 %own, ptr %block, ptr %given
  call void @free(ptr %freed)
  ret void
}

; check: outcomes --function nofree --arg true => i8 0
; check: outcomes --function nofree --arg false => ub(nofree)
define i8 @nofree(i1 %own) {
  %block = call ptr @malloc(i64 1)
  call void @frees(ptr %block, i1 %own)
  ret i8 0
}

; check: outcomes --function memory_none --arg false => i8 2
; check: outcomes --function memory_none --arg true => ub(memory-effects)
define i8 @memory_none(i1 %variable) memory(none) {
  %slot = alloca i8
  %from = select i1 %variable, ptr @byte, ptr @fixed
  %r = load i8, ptr %from
  store i8 %r, ptr %slot
  ret i8 %r
}

; check: outcomes --function memory_read --arg false => i8 1
; check: outcomes --function memory_read --arg true => ub(memory-effects)
define i8 @memory_read(i1 %global) memory(read) {
  %slot = alloca i8
  %r = load i8, ptr @byte
  %to = select i1 %global, ptr @byte, ptr %slot
  store i8 %r, ptr %to
  ret i8 %r
}

; check: outcomes --function memory_write --arg true => i8 3
; check: outcomes --function memory_write --arg false => i8 poison
define i8 @memory_write(i1 %writes) memory(write) {
  br i1 %writes, label %write, label %read
write:
  store i8 3, ptr @byte
  br label %read
read:
  %r = load i8, ptr @byte
  ret i8 %r
}

define i8 @through(ptr %argument, i1 %direct) memory(argmem: read) {
  %from = select i1 %direct, ptr @byte, ptr %argument
  %r = load i8, ptr %from
  ret i8 %r
}

; check: outcomes --function argmem --arg false => i8 1
; check: outcomes --function argmem --arg true => ub(memory-effects)
define i8 @argmem(i1 %direct) {
  %r = call i8 @through(ptr @byte, i1 %direct)
  ret i8 %r
}

define i8 @bump(ptr byval(i8) %copy) {
  %old = atomicrmw add ptr %copy, i8 10 monotonic
  ret i8 %old
}

; check: outcomes --function byval --arg 0 => i8 2
; check: outcomes --function byval --arg 1 => ub(out-of-bounds)
define i8 @byval(i64 %offset) {
  %from = getelementptr i8, ptr @byte, i64 %offset
  %first = call i8 @bump(ptr byval(i8) %from)
  %second = call i8 @bump(ptr byval(i8) %from)
  %r = add i8 %first, %second
  ret i8 %r
}

declare void @unknown(ptr readonly) memory(argmem: readwrite)
declare void @writes(ptr) memory(argmem: readwrite)

; Unknown code that breaks its attributes is UB, so they may be relied on.
; check: compare --src-fn reloads --tgt-fn remembers => refines
; check: compare --src-fn reloads_written --tgt-fn remembers_written => counterexample
define i8 @reloads() {
  store i8 4, ptr @byte
  call void @unknown(ptr @byte)
  %r = load i8, ptr @byte
  ret i8 %r
}

define i8 @remembers() {
  store i8 4, ptr @byte
  call void @unknown(ptr @byte)
  ret i8 4
}

define i8 @reloads_written() {
  store i8 4, ptr @byte
  call void @writes(ptr @byte)
  %r = load i8, ptr @byte
  ret i8 %r
}

define i8 @remembers_written() {
  store i8 4, ptr @byte
  call void @writes(ptr @byte)
  ret i8 4
}

; Each call comes back, though the loop around it never ends.
; check: outcomes --function returns_each_time => diverge
; check: outcomes --function returns_each_time_by_definition => diverge
; check: outcomes --function promises_of_the_loop => ub(willreturn)
define void @does_nothing() {
  ret void
}
define void @promises_to_return() willreturn {
  ret void
}
define void @returns_each_time() {
  br label %again
again:
  call void @does_nothing() willreturn
  br label %again
}
define void @returns_each_time_by_definition() {
  br label %again
again:
  call void @promises_to_return()
  br label %again
}
define void @promises_of_the_loop() {
  call void @returns_each_time() willreturn
  ret void
}
