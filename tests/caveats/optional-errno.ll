; LLVM makes this change, though nothing in LangRef lets `nnan` take away the write to `errno`.
; check: compare --max-inputs 300 => tested
declare double @sqrt(double)
define double @src(double noundef %x) {
  %r = call nnan double @sqrt(double %x)
  ret double %r
}
define double @tgt(double noundef %x) {
  %r = call nnan double @llvm.sqrt(double %x)
  ret double %r
}
