#pragma once

#include <cstdint>

// The few processor controls that C++ has no word for.
namespace vnet::cpu {

/// Treats denormal floats as zero while it lives. They are up to a hundred times slower, and
/// decaying moments reach them all the time.
class FlushDenormals {
 public:
  FlushDenormals() { write(saved_ | flush_bits); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { write(saved_); }

 private:
#ifdef __x86_64__
  static constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR's FTZ and DAZ
  static std::uint64_t read() { return __builtin_ia32_stmxcsr(); }
  static void write(std::uint64_t bits) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(bits)); }
#else
  static constexpr std::uint64_t flush_bits = 1 << 24;  // FPCR's FZ
  static std::uint64_t read() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#endif

  std::uint64_t saved_ = read();
};

inline void pause_briefly() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

}  // namespace vnet::cpu
