; The witnesses in commands.tsv are of these very functions.

@first = external global i32
@second = external global i32

declare i8 @unknown(ptr)

define i8 @src_integer(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define i8 @tgt_integer(i8 %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define i8 @src_undef(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt_undef(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

define float @src_float(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

define float @tgt_float(float %x) {
  ret float %x
}

define <2 x i128> @src_vector(<2 x i128> %x, { i8, ptr } %unused) {
  %r = sdiv <2 x i128> %x, splat (i128 2)
  ret <2 x i128> %r
}

define <2 x i128> @tgt_vector(<2 x i128> %x, { i8, ptr } %unused) {
  %r = ashr <2 x i128> %x, splat (i128 1)
  ret <2 x i128> %r
}

define i8 @src_aliasing(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt_aliasing(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i32 @src_global() {
  %a = load i32, ptr @first
  %b = load i32, ptr @second
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @tgt_global() {
  %a = load i32, ptr @first
  ret i32 %a
}

define i8 @src_call(ptr %p) {
  store i8 1, ptr %p
  %a = call i8 @unknown(ptr %p)
  %b = load i8, ptr %p
  %r = and i8 %a, %b
  ret i8 %r
}

define i8 @tgt_call(ptr %p) {
  store i8 1, ptr %p
  %a = call i8 @unknown(ptr %p)
  %r = and i8 %a, 1
  ret i8 %r
}

define i8 @src_chain(ptr %p) {
  %q = load ptr, ptr %p
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt_chain(ptr %p) {
  %q = load ptr, ptr %p
  %r = load i8, ptr %q, align 4
  ret i8 %r
}

define i64 @src_scalable() {
  ret i64 1
}

define i64 @tgt_scalable() {
  %r = call i64 @llvm.vscale.i64()
  ret i64 %r
}

define i8 @src_variadic(i8 %x, ...) {
  ret i8 %x
}

define i8 @tgt_variadic(i8 %x, ...) {
  ret i8 0
}
