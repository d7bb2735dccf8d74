#!/usr/bin/env bash
# usage: cortex_m4.sh VNET
# Shrinks a classifier and a regression, and runs their int8 exports on a Cortex-M4 under qemu.
set -euo pipefail
vnet=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
size=16384

awk 'BEGIN { print "a,b,day,shop,amount,large"; for (i = 0; i < 2000; i++) {
  a = rand(); b = rand(); month = 1 + int(9 * rand()); amount = exp(a * b + month / 9 + i % 5 / 5 + rand() / 9)
  print a "," b ",2024-0" month "-11,s" i % 5 "," amount "," (amount > 3 ? "yes" : "no") } }' >data.csv
printf 'a,b,day,shop\n0.5,0.25,2024-03-18,s3\n0.875,,2024-06-26,S1\n9,0.125,,unseen\n' >new.csv

# Prints the bits of each row's last output through the debugger's channel, so that no printf is linked.
cat >main.c <<'C'
#include "small.h"

static void ask_host(int request, const void *argument) {
  register int r0 __asm__("r0") = request;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static const float numbers[][3] = {{0.5f, 0.25f, 19800}, {0.875f, NAN, 19900}, {9, 0.125f, NAN}};
static const char *const shops[] = {"s3", "S1", "unseen"};

__attribute__((noinline)) static void predict_rows(void) {
  for (volatile int row = 0; row < 3; ++row) {
    float outputs[SMALL_OUTPUTS];
    unsigned bits;
    char line[10];
    small_predict(numbers[row], shops + row, outputs);
    memcpy(&bits, outputs + SMALL_OUTPUTS - 1, 4);
    for (int i = 0; i < 8; ++i) line[i] = "0123456789abcdef"[bits >> (28 - 4 * i) & 15];
    line[8] = '\n', line[9] = 0;
    ask_host(4, line);
  }
}

void start(void) {
  *(volatile unsigned *)0xe000ed88 |= 15 << 20; /* switches the FPU on */
  predict_rows();
  ask_host(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"))) const void *const vectors[] = {(void *)0x20008000, start};
C

check() {
  "$vnet" train --data data.csv --seed 1 --fast --set data.split=random --set data.test=0.2 --output large --quiet "$@" >/dev/null
  "$vnet" shrink --weights large --data data.csv --size $size --output small --quiet >/dev/null
  "$vnet" export --weights small --output small.h --precision int8 >/dev/null
  arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os -Wall -Wdouble-promotion -Werror \
    -ffunction-sections -fdata-sections -nostartfiles --specs=nano.specs main.c -lm -o firmware \
    -Wl,--gc-sections,--entry=start,--section-start=.vectors=0,-Ttext=8,--undefined=vectors
  if arm-none-eabi-nm firmware | grep -E '__aeabi_(d|f2d|[a-z]*2d)'; then
    echo "error: routines of double are linked" >&2
    exit 1
  fi
  local flash names
  flash=$(arm-none-eabi-size firmware | awk 'NR == 2 { print $1 + $2 }')
  names=$(awk '$2 == "SMALL_FLASH_FOR_CATEGORY_NAMES" { print $3 }' small.h)
  echo "$flash bytes of flash for --size $size, of which $names are the categories' names"
  ((flash - names <= size + 8192))

  timeout 20 qemu-system-arm -machine mps2-an386 -nographic -semihosting -kernel firmware 2>found
  "$vnet" predict --weights small --data new.csv --quiet "${outputs[@]}" 2>/dev/null | awk -F, 'NR > 1 { print $NF }' >expected
  python3 - <<'PYTHON'
import math, struct

for bits, expected in zip(open("found"), open("expected"), strict=True):
    (found,) = struct.unpack(">f", bytes.fromhex(bits))
    assert math.isclose(found, float(expected), rel_tol=1e-4, abs_tol=1e-6), (found, expected)
PYTHON
}

outputs=(--probabilities)
check --target large --ignore amount
outputs=()
check --target amount --ignore large --set data.target_transform=log
echo "Both exports agree with vnet predict."
