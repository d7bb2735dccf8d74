// Stands in for glibc's header in `./dev libc++`. On macOS, uint64_t and size_t are different
// types.
#pragma once

#include <bits/types.h>

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
