; `afn` sets no bound on an approximation, so a poor one cannot be called wrong.
; check: compare => inconclusive
define double @src(double noundef %x) {
  %r = call afn double @llvm.sin(double %x)
  ret double %r
}
define double @tgt(double noundef %x) {
  ret double %x
}
