// Stands in for glibc's header in `./dev libc++`. On macOS, int64_t and ptrdiff_t are different
// types.
#pragma once

#include <bits/types.h>

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
