; why: a call within a pad has to name it.
target triple = "x86_64-pc-windows-msvc"

@int = external global i8
@as_int = constant { i32, ptr, i32, i32, i32, i32, ptr } { i32 1, ptr @int, i32 0, i32 -1, i32 0, i32 4, ptr null }
@int_types = constant { i32, [1 x ptr] } { i32 1, [1 x ptr] [ptr @as_int] }
@int_info = constant { i32, ptr, ptr, ptr } { i32 0, ptr null, ptr null, ptr @int_types }

declare i32 @__CxxFrameHandler3(...)
declare void @_CxxThrowException(ptr, ptr)

define void @helper() {
  ret void
}

; check: outcomes --function calls_in_handler --arg true => i32 1
; check: outcomes --function calls_in_handler --arg false => ub(funclet-mismatch)
define i32 @calls_in_handler(i1 %names_pad) personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32
  invoke void @_CxxThrowException(ptr %object, ptr @int_info) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %all] unwind to caller
all:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  br i1 %names_pad, label %named, label %unnamed
named:
  call void @helper() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
unnamed:
  call void @helper()
  catchret from %pad to label %done
done:
  ret i32 1
}
