; why: unknown code is held to the attributes of a local object's pointer, however it gets at that or lets it out.

@shared = global ptr null
declare void @any()
declare i8 @peek(ptr) memory(argmem: read)
declare void @consume(ptr writable dereferenceable(1) dead_on_return)
declare void @scribble(ptr writable dereferenceable(1))
declare void @throw(ptr) memory(none)
declare i32 @personality(...)

define void @share_to_read(ptr readonly %p) {
  store ptr %p, ptr @shared
  call void @any()
  store ptr null, ptr @shared
  ret void
}

define void @share_to_write(ptr writeonly %p) {
  store ptr %p, ptr @shared
  call void @any()
  store ptr null, ptr @shared
  ret void
}

define i8 @peek_early(ptr initializes((0, 1)) %p) {
  %r = call i8 @peek(ptr %p)
  ret i8 %r
}

; check: compare --function src_read_only --max-inputs 300 => tested
define i8 @src_read_only() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @share_to_read(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_read_only() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @share_to_read(ptr %p)
  ret i8 1
}

; check: compare --function src_write_only --max-inputs 300 => tested
define i8 @src_write_only() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @share_to_write(ptr %p)
  ret i8 0
}

define i8 @tgt_write_only() {
  %p = alloca i8
  call void @share_to_write(ptr %p)
  ret i8 0
}

; check: compare --function src_early --max-inputs 300 => inconclusive
define i8 @src_early() {
  %p = alloca i8
  store i8 1, ptr %p
  %r = call i8 @peek_early(ptr %p)
  ret i8 %r
}

define i8 @tgt_early() {
  %p = alloca i8
  %r = call i8 @peek_early(ptr %p)
  ret i8 %r
}

; check: compare --function src_tail --max-inputs 300 => inconclusive
define i8 @src_tail() {
  %p = alloca i8
  store i8 1, ptr %p
  %r = tail call i8 @peek(ptr %p)
  ret i8 %r
}

define i8 @tgt_tail() {
  %p = alloca i8
  %r = tail call i8 @peek(ptr %p)
  ret i8 %r
}

; check: compare --function src_consumed => refines
define i8 @src_consumed() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @consume(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_consumed() {
  %p = alloca i8
  store i8 1, ptr %p
  call void @consume(ptr %p)
  ret i8 5
}

; check: compare --function src_writable --max-inputs 300 => inconclusive
define i8 @src_writable(ptr readonly %p) {
  call void @scribble(ptr %p)
  ret i8 0
}

define i8 @tgt_writable(ptr readonly %p) {
  ret i8 1
}

; The callee may throw its argument.
; check: compare --function src_thrown --max-inputs 300 => tested
define i8 @src_thrown() personality ptr @personality {
  %p = alloca i8
  store i8 1, ptr %p
  invoke void @throw(ptr %p) to label %returned unwind label %caught
returned:
  ret i8 0
caught:
  %pair = landingpad { ptr, i32 } cleanup
  %thrown = extractvalue { ptr, i32 } %pair, 0
  store i8 2, ptr %thrown
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_thrown() personality ptr @personality {
  %p = alloca i8
  store i8 1, ptr %p
  invoke void @throw(ptr %p) to label %returned unwind label %caught
returned:
  ret i8 0
caught:
  %pair = landingpad { ptr, i32 } cleanup
  %thrown = extractvalue { ptr, i32 } %pair, 0
  store i8 2, ptr %thrown
  ret i8 1
}
