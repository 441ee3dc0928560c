; From a C string, a `std::string`, a copy and a move. CN stands for each of C1 and C2.

define weak void @_ZNCLASSCNEPKc(ptr %this, ptr %message) {
  call void @__mayhap_start_exception(ptr %this, ptr @_ZTVCLASS, ptr %message)
  ret void
}

define weak void @_ZNCLASSCNERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(ptr %this, ptr %string) {
  %message = load ptr, ptr %string
  call void @_ZNCLASSCNEPKc(ptr %this, ptr %message)
  ret void
}

define weak void @_ZNCLASSCNERKS_(ptr %this, ptr %other) {
  %message = call ptr @_ZNKCLASS4whatEv(ptr %other)
  call void @_ZNCLASSCNEPKc(ptr %this, ptr %message)
  ret void
}

define weak void @_ZNCLASSCNEOS_(ptr %this, ptr %other) {
  call void @_ZNCLASSCNERKS_(ptr %this, ptr %other)
  ret void
}
