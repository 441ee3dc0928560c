declare void @may_throw()
declare i32 @personality(...)

@entry_address = global ptr blockaddress(@targets, %entry) ; error cfg: after its entry
@good_address = global ptr blockaddress(@targets, %next)

define void @targets(i1 %c) {
entry:
  br i1 %c, label %next, label %nowhere ; error cfg: `%nowhere` is not defined
next:
  br label %entry ; error cfg: is the entry
}

define i8 @terminators(i8 %x) {
  %y = add i8 %x, 1 ; error cfg: does not end with a terminator
empty: ; error cfg: does not end with a terminator
last:
  ret i8 %x
last: ; error cfg: defined twice
  ret i8 %x
}

define void @pads() personality ptr @personality {
  invoke void @may_throw() to label %next unwind label %pad
next:
  invoke void @may_throw() to label %plain unwind label %plain ; error cfg: must start with a pad
plain:
  br label %pad ; error cfg: can only be unwound to
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %again = landingpad { ptr, i32 } cleanup ; error cfg: must come first
  resume { ptr, i32 } %caught
}

define void @no_personality({ ptr, i32 } %caught) {
  resume { ptr, i32 } %caught ; error cfg: needs a `personality`
}

define i8 @tail(i8 %x) {
  %y = musttail call i8 @tail(i8 %x) ; error cfg: followed by a `ret`
  ret i8 %x
}
