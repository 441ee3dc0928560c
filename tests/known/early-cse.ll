; RUN: opt -S -passes=early-cse %s

define <3 x i32> @uneven() {
  %r = bitcast <4 x i24> splat (i24 1) to <3 x i32>
  ret <3 x i32> %r
}
