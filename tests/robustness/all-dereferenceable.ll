; The size of the object behind %x does not fit 64 bits once there is room below it.
define i8 @f(ptr dereferenceable(18446744073709551615) align 4294967296 %x) {
  %first = load i8, ptr %x
  ret i8 %first
}
