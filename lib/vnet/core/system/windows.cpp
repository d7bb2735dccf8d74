// clang-format off: the other headers of Windows need this one first.
#include <windows.h>
// clang-format on
#include <fcntl.h>
#include <io.h>
#include <psapi.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "vnet/core/system/file.hpp"
#include "vnet/core/system/process.hpp"

// The Universal C Runtime has this, but MinGW does not declare it.
extern "C" int _configure_wide_argv(int mode);

namespace vnet::os {
namespace {

std::atomic<int> received_signal = 0;

BOOL WINAPI remember_interrupt(DWORD event) {
  constexpr int hang_up = 1;
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  received_signal = is_key ? SIGINT : hang_up;
  // When its window closes, the process ends as soon as this returns, or after five seconds.
  if (!is_key) Sleep(INFINITE);
  return TRUE;
}

// Of the program or the library that holds this code.
Path own_folder() {
  HMODULE self = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<LPCWSTR>(&received_signal), &self);
  std::wstring name(UNICODE_STRING_MAX_CHARS, 0);
  name.resize(GetModuleFileNameW(self, name.data(), UNICODE_STRING_MAX_CHARS));
  return Path(name).parent_path();
}

}  // namespace

std::size_t cpus() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return std::max(std::popcount(own), 1);
}

// A container's limit is that of its job, and counts the memory that is committed.
Memory memory_limits() {
  MEMORYSTATUSEX machine{};
  machine.dwLength = sizeof machine;
  GlobalMemoryStatusEx(&machine);
  Memory limits{.resident = static_cast<double>(machine.ullTotalPhys), .mapped = HUGE_VAL};
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr);
  for (const auto& [flag, bytes] : {std::pair(JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit),
                                    {JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit}}) {
    if ((job.BasicLimitInformation.LimitFlags & flag) != 0)
      limits.mapped = std::min(limits.mapped, static_cast<double>(bytes));
  }
  return limits;
}

Memory memory_in_use() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return {.resident = static_cast<double>(counters.WorkingSetSize),
          .mapped = static_cast<double>(counters.PagefileUsage)};
}

void keep_freed_memory(std::size_t /*bytes*/) {}
void release_freed_memory() {}

void use_huge_pages(void* /*data*/, std::size_t /*bytes*/) {}

// Neither the working folder nor PATH is searched, for the module or for what it links.
void* module_function(const std::string& name, const char* function) {
  const Path file = own_folder() / (name + ".dll");
  const HMODULE module = LoadLibraryExW(
      file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
  const FARPROC entry = module != nullptr ? GetProcAddress(module, function) : nullptr;
  if (entry != nullptr) return reinterpret_cast<void*>(entry);
  const DWORD cause = GetLastError();
  throw std::runtime_error(file.string() + ": error " + std::to_string(cause) + " of Windows");
}

// Those that `main` gets have lost every letter that the user's code page lacks.
std::vector<std::string> arguments(std::span<char*> /*given*/) {
  constexpr int without_expanding_patterns = 1;
  _configure_wide_argv(without_expanding_patterns);
  std::vector<std::string> words;
  for (const wchar_t* const word : std::span(__wargv, __argc)) {
    const int length = static_cast<int>(wcslen(word));
    std::string& text = words.emplace_back(3 * length, 0);
    text.resize(
        WideCharToMultiByte(CP_UTF8, 0, word, length, text.data(), 3 * length, nullptr, nullptr));
  }
  return words;
}

void prepare_streams() {
  for (const int descriptor : {standard_output, standard_error}) {
    _setmode(descriptor, _O_BINARY);
    const auto stream = reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
    if (DWORD mode = 0; GetConsoleMode(stream, &mode))
      SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

void catch_interrupts(bool catches) {
  SetConsoleCtrlHandler(remember_interrupt, FALSE);  // or it would be there twice
  if (catches) SetConsoleCtrlHandler(remember_interrupt, TRUE);
}

int interruption() { return received_signal; }

// The shell gets the same Ctrl-C, and stops its script by itself.
void end_as_interrupted() {}

}  // namespace vnet::os
