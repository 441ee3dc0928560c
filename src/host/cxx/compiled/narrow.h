// What the files for one type of character need to know of `char`.
#define CHARACTER char
#define CODE "c"
#define TEXT(text) text
#define STREAM(name) name
#define FORMAT_TIME strftime
#define INSTALL_FACETS install_narrow_facets
#define PRIORITY 101
