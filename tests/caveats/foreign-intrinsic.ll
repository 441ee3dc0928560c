; The intrinsic has a meaning that unknown code does not.
; check: compare --max-inputs 300 => tested
declare i32 @llvm.amdgcn.workitem.id.x()

define i32 @src() {
  %r = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %r
}

define i32 @tgt() {
  %unused = add i8 0, 0
  %r = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %r
}
