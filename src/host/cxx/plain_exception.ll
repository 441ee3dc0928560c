; A standard exception whose message is fixed.

@CLASS.what = private constant WHAT

define weak ptr @_ZNKCLASS4whatEv(ptr %this) {
  ret ptr @CLASS.what
}

define weak void @_ZNCLASSD2Ev(ptr %this) {
  ret void
}
