; Applying a manipulator to a stream. SELF stands for the mangled class, and SHIFT for its operator.

define weak ptr @_ZNSELFSHIFTEPFRSELFS_E(ptr %this, ptr %manipulator) {
  %result = call ptr %manipulator(ptr %this)
  ret ptr %result
}

define weak ptr @_ZNSELFSHIFTEPFRSt8ios_baseS0_E(ptr %this, ptr %manipulator) {
  %vtable = load ptr, ptr %this
  %field = getelementptr i64, ptr %vtable, i32 -3
  %offset = load i64, ptr %field
  %base = getelementptr i8, ptr %this, i64 %offset
  call ptr %manipulator(ptr %base)
  ret ptr %this
}
