; why: the rounding mode and the denormal mode come from the input, and the exceptions and the mode that is left go out.

; A mode that a call names is the one in force.
; check: compare --src-fn nearest --tgt-fn dynamic => refines
; check: compare --src-fn dynamic --tgt-fn nearest => counterexample
; check: compare --src-fn dynamic --tgt-fn commuted => refines
; check: compare --src-fn upward --tgt-fn nearest => counterexample
define double @nearest(double noundef %x, double noundef %y) strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ret double %r
}
define double @upward(double noundef %x, double noundef %y) strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double %x, double %y, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret double %r
}
define double @dynamic(double noundef %x, double noundef %y) strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double %x, double %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret double %r
}
define double @commuted(double noundef %x, double noundef %y) strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double %y, double %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret double %r
}

; Unknown code may change it.
; check: compare --src-fn adds_after_call --tgt-fn adds_before_call => counterexample
; check: compare --src-fn reads_mode --tgt-fn assumes_mode => counterexample
define double @adds_after_call(double noundef %x, double noundef %y) strictfp {
  call void @unknown() strictfp
  %r = call double @llvm.experimental.constrained.fadd(double %x, double %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret double %r
}
define double @adds_before_call(double noundef %x, double noundef %y) strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double %x, double %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @unknown() strictfp
  ret double %r
}
define i32 @reads_mode() strictfp {
  %r = call i32 @llvm.get.rounding() strictfp
  ret i32 %r
}
define i32 @assumes_mode() strictfp {
  ret i32 1
}
declare void @unknown()

; The caller sees the mode that is left.
; check: compare --src-fn sets --tgt-fn leaves => counterexample
; check: compare --src-fn restores --tgt-fn leaves => refines
define void @sets() strictfp {
  call void @llvm.set.rounding(i32 2) strictfp
  ret void
}
define void @leaves() strictfp {
  ret void
}
define void @restores() strictfp {
  %old = call i32 @llvm.get.rounding() strictfp
  call void @llvm.set.rounding(i32 2) strictfp
  call void @llvm.set.rounding(i32 %old) strictfp
  ret void
}

; A strict exception stays, one that may trap can go, and none is added. Their number does not count.
; check: compare --src-fn strict --tgt-fn nothing => counterexample
; check: compare --src-fn strict --tgt-fn ignored => counterexample
; check: compare --src-fn may_trap --tgt-fn nothing => refines
; check: compare --src-fn nothing --tgt-fn may_trap => counterexample
; check: compare --src-fn twice --tgt-fn strict => refines
; check: compare --src-fn exact --tgt-fn nothing => refines
; check: compare --src-fn signals --tgt-fn quiet => counterexample
; check: compare --src-fn raises_early --tgt-fn raises_late => counterexample
define void @strict(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @ignored(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ret void
}
define void @may_trap(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.maytrap") strictfp
  ret void
}
define void @twice(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @nothing(double noundef %x, double noundef %y) strictfp {
  ret void
}
define void @exact(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fadd(double 1.0, double 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @signals(double noundef %x, double noundef %y) strictfp {
  call i1 @llvm.experimental.constrained.fcmps(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @quiet(double noundef %x, double noundef %y) strictfp {
  call i1 @llvm.experimental.constrained.fcmp(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @raises_early(double noundef %x, double noundef %y) strictfp {
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  call void @unknown() strictfp
  ret void
}
define void @raises_late(double noundef %x, double noundef %y) strictfp {
  call void @unknown() strictfp
  call double @llvm.experimental.constrained.fdiv(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret void
}

; A dynamic denormal mode is the one that a caller counts on, if any does.
; check: compare --src-fn is_zero --tgt-fn is_class_zero => counterexample
; check: compare --src-fn calls --tgt-fn inlined => refines
define i1 @is_zero(float noundef %x) "denormal-fp-math"="dynamic,dynamic" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
define i1 @is_class_zero(float noundef %x) "denormal-fp-math"="dynamic,dynamic" {
  %r = call i1 @llvm.is.fpclass(float %x, i32 96)
  ret i1 %r
}
define i1 @calls(float noundef %x) {
  %r = call i1 @is_zero(float %x)
  ret i1 %r
}
define i1 @inlined(float noundef %x) {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
