; An exception of unknown code has no contents to compare.
; check: compare --max-inputs 300 => inconclusive
declare void @h()
declare i32 @__gxx_personality_v0(...)

define void @src() personality ptr @__gxx_personality_v0 {
  invoke void @h() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %f = insertvalue { ptr, i32 } %e, i32 0, 1
  resume { ptr, i32 } %f
done:
  ret void
}

define void @tgt() personality ptr @__gxx_personality_v0 {
  call void @h()
  ret void
}
