; An exception of unknown code has no type, and lands at every pad.
; check: compare --max-inputs 300 => tested
@first = external constant ptr
@second = external constant ptr
declare void @h()
declare i32 @__gxx_personality_v0(...)

define i8 @src() personality ptr @__gxx_personality_v0 {
  invoke void @h() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @first catch ptr @second
  ret i8 1
done:
  ret i8 0
}

define i8 @tgt() personality ptr @__gxx_personality_v0 {
  %unused = add i8 0, 0
  invoke void @h() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @second
  ret i8 1
done:
  ret i8 0
}
