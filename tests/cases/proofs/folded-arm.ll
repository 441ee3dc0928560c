; One arm of the select is folded, and the other needs no divider to be compared.
; check: compare => refines
define double @src(i1 %c, double %x) {
  %divisor = select i1 %c, double 4.0, double %x
  %r = fdiv double 3.0, %divisor
  ret double %r
}

define double @tgt(i1 %c, double %x) {
  %q = fdiv double 3.0, %x
  %r = select i1 %c, double 0.75, double %q
  ret double %r
}
