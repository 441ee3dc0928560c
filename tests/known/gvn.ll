; RUN: opt -S -passes=gvn %s

define i8 @forward(ptr %p, <2 x i8> %v) {
  store <2 x i8> %v, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

define <3 x i32> @uneven() {
  %r = bitcast <4 x i24> splat (i24 1) to <3 x i32>
  ret <3 x i32> %r
}
