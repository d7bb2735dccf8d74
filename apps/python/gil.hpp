#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <exception>
#include <optional>

// Once Python is shutting down, it ends a daemon thread that asks for the GIL by unwinding its
// stack, which aborts the process in any C++ destructor. Such a thread waits for the exit instead,
// as it does by itself from Python 3.14 on.
namespace vnet::python {

/// For a call of Python's C API that may take the GIL.
template <class Call>
auto or_wait_for_exit(const Call& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

template <class Work>
auto without_gil(const Work& work) {
  std::optional<decltype(work())> result;
  std::exception_ptr failure;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    result.emplace(work());
  } catch (...) {
    failure = std::current_exception();
  }
  or_wait_for_exit([&] { PyEval_RestoreThread(state); });
  if (!result) std::rethrow_exception(failure);
  return std::move(*result);
}

template <class Work>
void with_gil(const Work& work) {
  struct Held {
    PyGILState_STATE state = or_wait_for_exit(PyGILState_Ensure);

    Held() = default;
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { PyGILState_Release(state); }
  } const held;
  work();
}

/// Python code lets go of the GIL now and then, and takes it again.
inline void call_python(const pybind11::object& function, const pybind11::tuple& arguments) {
  const auto result = pybind11::reinterpret_steal<pybind11::object>(
      or_wait_for_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
  if (!result) throw pybind11::error_already_set();
}

}  // namespace vnet::python
