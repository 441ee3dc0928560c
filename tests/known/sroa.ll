; RUN: opt -S -passes=sroa %s

define void @copy(ptr %to, ptr %from) {
  %slot = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 4, i1 false)
  ret void
}
