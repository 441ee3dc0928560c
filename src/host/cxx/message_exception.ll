; A standard exception that owns its message, which follows the pointer to its virtual functions.

define weak ptr @_ZNKCLASS4whatEv(ptr %this) {
  %field = getelementptr ptr, ptr %this, i32 1
  %message = load ptr, ptr %field
  ret ptr %message
}

define weak void @_ZNCLASSD2Ev(ptr %this) {
  %message = call ptr @_ZNKCLASS4whatEv(ptr %this)
  call void @__mayhap_free(ptr %message)
  ret void
}
