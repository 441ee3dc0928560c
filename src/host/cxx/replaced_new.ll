; The forms of `new` and `delete` that a program replaces by replacing the plain ones.

declare ptr @_Znwm(i64)

define weak ptr @_Znam(i64 %size) {
  %object = call ptr @_Znwm(i64 %size)
  ret ptr %object
}

define weak void @_ZdlPvm(ptr %object, i64 %size) {
  call void @_ZdlPv(ptr %object)
  ret void
}

define weak void @_ZdaPv(ptr %object) {
  call void @_ZdlPv(ptr %object)
  ret void
}

define weak void @_ZdaPvm(ptr %object, i64 %size) {
  call void @_ZdaPv(ptr %object)
  ret void
}
