; Fast-math flags act on the result of any call.
; check: compare --function src_added --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_repeated --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_relied_on --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_reversed --max-inputs 1 --timeout 2 => no-proof
; check: compare --function src_kept => refines

declare float @unknown()
declare noundef float @defined()
declare float @pure(float) memory(none) nounwind willreturn
declare void @use(float)

define float @src_added() {
  %r = call float @unknown()
  ret float %r
}

define float @tgt_added() {
  %r = call nnan float @unknown()
  ret float %r
}

define void @src_repeated(float noundef %x) {
  %r = call nsz float @pure(float %x)
  call void @use(float %r)
  call void @use(float %r)
  ret void
}

define void @tgt_repeated(float noundef %x) {
  %r = call nsz float @pure(float %x)
  call void @use(float %r)
  %s = call nsz float @pure(float %x)
  call void @use(float %s)
  ret void
}

define float @src_relied_on() {
  %r = call nnan float @defined()
  ret float %r
}

define noundef float @tgt_relied_on() {
  %r = call nnan float @defined()
  ret float %r
}

define <2 x float> @src_reversed(<2 x float> noundef %x) {
  %r = call <2 x float> @llvm.vector.reverse.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

define <2 x float> @tgt_reversed(<2 x float> noundef %x) {
  %r = call nnan <2 x float> @llvm.vector.reverse.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

define float @src_kept(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = call nnan float @unknown()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret float %r
}

define float @tgt_kept(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = call nnan float @unknown()
  %next = sub i32 %i, -1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret float %r
}
