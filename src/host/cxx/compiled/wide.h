// What the files for one type of character need to know of `wchar_t`.
#define WIDE
#define CHARACTER wchar_t
#define CODE "w"
#define TEXT(text) L##text
#define STREAM(name) w##name
#define FORMAT_TIME wcsftime
#define INSTALL_FACETS install_wide_facets
#define PRIORITY 102
