; why: byte order, pointer widths and index widths come from the data layout.

target datalayout = "E-p:32:32-p1:64:64:64:16-Fi32-f16:32"

@word = global i32 16909060
@record = global { i8, ptr, <2 x i16> } { i8 1, ptr @word, <2 x i16> <i16 258, i16 772> }

; check: outcomes --function byte --arg 0 => i8 1
; check: outcomes --function byte --arg 3 => i8 4
define i8 @byte(i32 %offset) {
  %field = getelementptr i8, ptr @record, i32 4
  %word = load ptr, ptr %field
  %at = getelementptr i8, ptr %word, i32 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function vector => i32 16909060
define i32 @vector() {
  %r = load i32, ptr getelementptr (i8, ptr @record, i32 8)
  ret i32 %r
}

; check: outcomes --function bits --arg "<i1 true, i1 false, i1 false, i1 false>" => i4 -8
; check: outcomes --function bits --arg "<i1 true, i1 false, i1 false, i1 poison>" => i4 poison
define i4 @bits(<4 x i1> %lanes) {
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}

; check: outcomes --function odd_width => i8 35
define i8 @odd_width() {
  %slot = alloca i16
  store i12 291, ptr %slot
  %low = getelementptr i8, ptr %slot, i32 1
  %r = load i8, ptr %low
  ret i8 %r
}

; check: outcomes --function narrow --arg 4294967297 => i64 1
define i64 @narrow(i64 %number) {
  %pointer = inttoptr i64 %number to ptr
  %r = ptrtoint ptr %pointer to i64
  ret i64 %r
}

; check: outcomes --function index_wraps --arg 131071 => i64 65536
define i64 @index_wraps(i64 %number) {
  %pointer = inttoptr i64 %number to ptr addrspace(1)
  %next = getelementptr i8, ptr addrspace(1) %pointer, i64 1
  %r = ptrtoint ptr addrspace(1) %next to i64
  ret i64 %r
}

; check: outcomes --function only_addresses_compare --arg 65536 => i1 true
; check: outcomes --function only_addresses_compare --arg 32768 => i1 false
define i1 @only_addresses_compare(i64 %number) {
  %pointer = inttoptr i64 %number to ptr addrspace(1)
  %r = icmp eq ptr addrspace(1) %pointer, null
  ret i1 %r
}

; check: outcomes --function function_alignment => i2 0
define i2 @function_alignment() {
  %r = ptrtoint ptr @byte to i2
  ret i2 %r
}

; check: outcomes --function byte_type => i8 1
define i8 @byte_type() {
  %slot = alloca i16
  store b16 258, ptr %slot
  %r = load i8, ptr %slot
  ret i8 %r
}

; The lanes of a vector are packed, whatever the alignment of their type is.
; check: outcomes --function lane_offset => i32 2
define i32 @lane_offset() {
  %lane = getelementptr <2 x half>, ptr null, i32 0, i32 1
  %r = ptrtoint ptr %lane to i32
  ret i32 %r
}
