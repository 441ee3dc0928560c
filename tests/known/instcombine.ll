; RUN: opt -S -passes=instcombine %s

define void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}

define void @move(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
  ret void
}

define <3 x i32> @uneven() {
  %r = bitcast <4 x i24> splat (i24 1) to <3 x i32>
  ret <3 x i32> %r
}

define float @ninf_onto_fmul(float noundef %x, float noundef %y) {
  %a = fmul float %x, %y
  %r = fneg ninf float %a
  ret float %r
}

define float @ninf_onto_fdiv(float noundef %x, float noundef %y) {
  %a = fdiv float %x, %y
  %r = fneg ninf float %a
  ret float %r
}

define float @nsz_onto_fdiv(float noundef %x, float noundef %y) {
  %a = fdiv float %x, %y
  %r = fneg nsz float %a
  ret float %r
}

define void @store_undef(ptr %p) {
  store i8 undef, ptr %p
  ret void
}

define i8 @low_bit(i8 %a) {
  %odd = or i8 %a, 1
  %next = add i8 %a, 1
  %r = or i8 %odd, %next
  ret i8 %r
}

define float @square(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fmul float %a, %a
  ret float %r
}

define double @widened(float noundef %x) {
  %a = fpext float %x to double
  %r = call double @llvm.fabs.f64(double %a)
  ret double %r
}

define <2 x i8> @lane(<2 x i1> %c, <2 x i8> %a, <2 x i8> %b) {
  %one = extractelement <2 x i1> %c, i32 0
  %r = select i1 %one, <2 x i8> %a, <2 x i8> %b
  ret <2 x i8> %r
}
