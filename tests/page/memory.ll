; The two sides leave different bytes far into the caller's object.
@table = global [200 x i8] zeroinitializer

define void @src(ptr dereferenceable(128) %p) {
  %far = getelementptr i8, ptr %p, i64 100
  store i8 1, ptr %far
  ret void
}

define void @tgt(ptr dereferenceable(128) %p) {
  %far = getelementptr i8, ptr %p, i64 100
  store i8 2, ptr %far
  ret void
}

define void @main() {
  store i8 7, ptr getelementptr (i8, ptr @table, i64 130)
  ret void
}
