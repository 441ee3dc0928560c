@a = global ptr @missing ; error syntax: `@missing` is not defined
@b = external global %missing ; error syntax: the type `%missing` is not defined
@c = global i8 0, comdat($missing) ; error syntax: the comdat `$missing` is not defined
!0 = !{!1} ; error syntax: `!1` is not defined
