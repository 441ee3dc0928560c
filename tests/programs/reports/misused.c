#include <ctype.h>
#include <stdlib.h>

int main(int count, char **arguments) { return toupper(atoi(arguments[1])); }
