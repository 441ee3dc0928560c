; why: poison stays in its own lane, field or arm, and an index past the end gives it.

; check: outcomes --function extract --arg 1 => i8 2
; check: outcomes --function extract --arg 2 => i8 poison
; check: outcomes --function extract --arg poison => i8 poison
define i8 @extract(i64 %index) {
  %r = extractelement <2 x i8> <i8 poison, i8 2>, i64 %index
  ret i8 %r
}

; check: outcomes --function insert --arg 0 => i8 2
; check: outcomes --function insert --arg 1 => i8 9
; check: outcomes --function insert --arg 2 => i8 poison
define i8 @insert(i64 %index) {
  %all = insertelement <2 x i8> <i8 1, i8 2>, i8 9, i64 %index
  %r = extractelement <2 x i8> %all, i32 1
  ret i8 %r
}

; check: outcomes --function shuffle --arg 0 => i8 4
; check: outcomes --function shuffle --arg 1 => i8 poison
define i8 @shuffle(i32 %lane) {
  %all = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 3, i32 poison>
  %r = extractelement <2 x i8> %all, i32 %lane
  ret i8 %r
}

; check: outcomes --function select --arg true => i8 1
; check: outcomes --function select --arg false => i8 poison
; check: outcomes --function select --arg poison => i8 poison
define i8 @select(i1 %condition) {
  %r = select i1 %condition, i8 1, i8 poison
  ret i8 %r
}

; check: outcomes --function field --arg 3 => i8 3
; check: outcomes --function field --arg poison => i8 poison
define i8 @field(i8 %value) {
  %whole = insertvalue { i16, [2 x { i1, i8 }] } poison, i8 %value, 1, 1, 1
  %part = extractvalue { i16, [2 x { i1, i8 }] } %whole, 1, 1
  %r = extractvalue { i1, i8 } %part, 1
  ret i8 %r
}

; check: outcomes --function regroup --arg 0 => i16 513
; check: outcomes --function regroup --arg 1 => i16 poison
define i16 @regroup(i32 %lane) {
  %all = bitcast <4 x i8> <i8 1, i8 2, i8 3, i8 poison> to <2 x i16>
  %r = extractelement <2 x i16> %all, i32 %lane
  ret i16 %r
}

; check: outcomes --function freeze --arg poison => i1 false | i1 true
; check: outcomes --function freeze --arg true => i1 true
define i1 @freeze(i1 %value) {
  %r = freeze i1 %value
  ret i1 %r
}

; check: outcomes --function splat --arg undef => i2 0 | i2 1 | i2 -2 | i2 -1
; check: outcomes --function splat --arg true => i2 -1
define i2 @splat(i1 %bit) {
  %one = insertelement <1 x i1> poison, i1 %bit, i32 0
  %both = shufflevector <1 x i1> %one, <1 x i1> poison, <2 x i32> zeroinitializer
  %r = bitcast <2 x i1> %both to i2
  ret i2 %r
}

; check: outcomes --function broadcast --arg undef => i2 0 | i2 1 | i2 -2 | i2 -1
; check: outcomes --function broadcast --arg 1 => i2 -1
define i2 @broadcast(i64 %offset) {
  %pointers = getelementptr i8, <2 x ptr> zeroinitializer, i64 %offset
  %both = ptrtoint <2 x ptr> %pointers to <2 x i1>
  %r = bitcast <2 x i1> %both to i2
  ret i2 %r
}

; check: outcomes --function select_whole --arg undef => i2 0 | i2 -1
define i2 @select_whole(i1 %condition) {
  %both = select i1 %condition, <2 x i1> splat (i1 true), <2 x i1> zeroinitializer
  %r = bitcast <2 x i1> %both to i2
  ret i2 %r
}
