; An old lifetime marker may name a slot through a cast, and an integer type needs no space after it.
; check: verify => ok
target datalayout = "A5"

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)

define i8 @alive(i8addrspace(1)* %unused) {
  %slot = alloca i8, addrspace(5)
  %flat = addrspacecast i8addrspace(5)* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %flat)
  store i8 1, i8 addrspace(5)* %slot
  %value = load i8, i8 addrspace(5)* %slot
  call void @llvm.lifetime.end.p0i8(i64 1, i8* %flat)
  ret i8 %value
}

define void @dead() {
  %slot = alloca i8, addrspace(5)
  %flat = addrspacecast i8 addrspace(5)* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %flat)
  call void @llvm.lifetime.end.p0i8(i64 1, i8* %flat)
  store i8 1, i8 addrspace(5)* %slot
  ret void
}
