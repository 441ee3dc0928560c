; Each element of these blocks is an `unordered` access.
; check: compare --src-fn fills --tgt-fn stores => refines
; check: compare --src-fn fills_bytes --tgt-fn fills => refines
; check: compare --src-fn fills --tgt-fn fills_bytes --max-inputs 300 => inconclusive
; check: compare --src-fn stores --tgt-fn fills_bytes --max-inputs 300 => inconclusive
; check: compare --src-fn stores --tgt-fn shows_other_value --max-inputs 300 => inconclusive
; check: compare --src-fn fills --tgt-fn shows_other_value --max-inputs 300 => inconclusive
; check: compare --src-fn copies --tgt-fn loads => refines
; check: compare --src-fn loads --tgt-fn copies_bytes --max-inputs 300 => inconclusive
; check: compare --src-fn copies_once --tgt-fn copies_twice --max-inputs 300 => inconclusive
; check: compare --src-fn fills_and_overwrites --tgt-fn fills_the_rest => refines
; check: compare --src-fn fills_and_overwrites --tgt-fn fills_the_rest_twice --max-inputs 300 => inconclusive
@word = global i32 0

define void @stores() {
  store atomic i32 0, ptr @word unordered, align 4
  ret void
}

define void @fills() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 @word, i8 0, i64 4, i32 4)
  ret void
}

define void @fills_bytes() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 @word, i8 0, i64 4, i32 1)
  ret void
}

define void @shows_other_value() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 @word, i8 2, i64 4, i32 4)
  store atomic i32 0, ptr @word unordered, align 4
  ret void
}

define i32 @loads() {
  %value = load atomic i32, ptr @word unordered, align 4
  ret i32 %value
}

define i32 @copies() {
  %slot = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %slot, ptr align 4 @word, i64 4, i32 4)
  %value = load i32, ptr %slot
  ret i32 %value
}

define i32 @copies_bytes() {
  %slot = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %slot, ptr align 4 @word, i64 4, i32 1)
  %value = load i32, ptr %slot
  ret i32 %value
}

define i32 @copies_once() {
  %slot = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %slot, ptr align 4 @word, i64 4, i32 4)
  %first = load i32, ptr %slot
  %gap = sub i32 %first, %first
  ret i32 %gap
}

define i32 @copies_twice() {
  %slot = alloca i32
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %slot, ptr align 4 @word, i64 4, i32 4)
  %first = load i32, ptr %slot
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %slot, ptr align 4 @word, i64 4, i32 4)
  %second = load i32, ptr %slot
  %gap = sub i32 %first, %second
  ret i32 %gap
}

@pair = global [2 x i32] zeroinitializer, align 4

define void @fills_and_overwrites() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 @pair, i8 0, i64 8, i32 4)
  store atomic i32 1, ptr @pair unordered, align 4
  ret void
}

define void @fills_the_rest() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 getelementptr (i8, ptr @pair, i64 4), i8 0, i64 4, i32 4)
  store atomic i32 1, ptr @pair unordered, align 4
  ret void
}

define void @fills_the_rest_twice() {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 getelementptr (i8, ptr @pair, i64 4), i8 1, i64 4, i32 4)
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 getelementptr (i8, ptr @pair, i64 4), i8 0, i64 4, i32 4)
  store atomic i32 1, ptr @pair unordered, align 4
  ret void
}
