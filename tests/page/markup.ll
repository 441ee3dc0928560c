; </script><img src=x onerror="document.title = 'broken'"> <!-- /* data */
@"<b>text</b>" = constant [24 x i8] c"</script><i>slanted</i>\00"

declare i32 @puts(ptr)

define i8 @"</script><u>f</u>"() {
  %"<s>x</s>" = freeze i1 poison
  call i32 @puts(ptr @"<b>text</b>")
  br label %"\1B[31m<em>"
"\1B[31m<em>":
  ret i8 0
}
