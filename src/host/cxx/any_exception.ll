; What each standard exception has. CLASS stands for its mangled name.

@_ZTVCLASS = weak constant [5 x ptr] [ptr null, ptr @_ZTICLASS, ptr @_ZNCLASSD1Ev, ptr @_ZNCLASSD0Ev, ptr @_ZNKCLASS4whatEv]

define weak void @_ZNCLASSD1Ev(ptr %this) {
  call void @_ZNCLASSD2Ev(ptr %this)
  ret void
}

define weak void @_ZNCLASSD0Ev(ptr %this) {
  call void @_ZNCLASSD2Ev(ptr %this)
  call void @_ZdlPv(ptr %this)
  ret void
}
