// What the operations on vectors share: their checks, and the ways to launch them.
#pragma once

#include "krylith/base/operands.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/kernels/vectors/stream.hpp"

namespace krylith {

template <class Operation>
void for_each_element(Backend& backend, Count n, const Operation& operation) {
  backend.run(n, kernels::Each<Operation>{operation});
}

/// Whether a CPU should write this output past its caches, if it does not read it.
template <class T>
bool outgrows_caches(const Array<T>& output) {
  return output.bytes() > 32 << 20 && reinterpret_cast<std::uintptr_t>(output.data()) % 64 == 0;
}

/// Element-wise work over an output, which `is_read` if the operation also loads from it.
template <class T, class Operation>
void write_elements(const LocalVector<T>& output, bool is_read, const Operation& operation) {
  const bool bypasses_caches = !is_read && outgrows_caches(output.array());
  output.backend()->run(output.size(), kernels::Each<Operation>{operation, bypasses_caches});
}

/// Waits for the backend.
template <class Operation>
auto fold_elements(const BackendPtr& backend, Count n, const Operation& operation) {
  return reduce(backend, n, kernels::Fold<Operation>{operation});
}

/// The real and imaginary parts of a complex vector, as one array of twice the length.
template <class T>
Real<T>* real_parts(const LocalVector<T>& x) {
  return reinterpret_cast<Real<T>*>(x.array().data());
}
template <class T>
Count count_real_parts(const LocalVector<T>& x) {
  return x.size() * (is_complex<T> ? 2 : 1);
}

inline void require_element(Count i, Count size, std::string_view kind = "element") {
  if (i < 0 || i >= size) fail("there is no {} {} among {}, counted from 0", kind, i, size);
}

template <class T, class U>
inline void require_alike(const LocalVector<T>& a, const LocalVector<U>& b) {
  if (a.size() != b.size() || a.columns() != b.columns()) {
    fail("the vectors differ in size: {} x {} and {} x {}", a.rows(), a.columns(), b.rows(), b.columns());
  }
  require_same_place("one vector", *a.backend(), "the other", *b.backend());
}

template <class T>
void require_one_column(std::string_view name, const LocalVector<T>& x) {
  if (x.columns() != 1) fail("{} is a block of {} vectors; pass one column() at a time", name, x.columns());
}

/// Checks a single vector against what `user` needs.
template <class T>
inline void require_vector(std::string_view name, const LocalVector<T>& x, Count rows, std::string_view user,
                           const Backend& backend) {
  require_one_column(name, x);
  if (x.size() != rows) fail("{} has {} rows, but {} needs {}", name, x.size(), user, rows);
  require_same_place(name, *x.backend(), user, backend);
}

/// The same for an output. An empty one is made, of values that are not initialised unless `zeroed`.
template <class T>
void prepare_vector(std::string_view name, LocalVector<T>& y, Count rows, std::string_view user,
                    const BackendPtr& backend, bool zeroed = false) {
  if (y.size() == 0) y = LocalVector<T>(zeroed ? zeros<T>(rows, backend) : Array<T>(rows, backend));
  require_vector(name, y, rows, user, *backend);
}

template <class T, class U>
inline bool share_memory(const Array<T>& a, const Array<U>& b) {
  const std::less<const void*> before;
  const T* first = a.data();
  const U* second = b.data();
  return before(first, second + b.size()) && before(second, first + a.size()) && !a.empty() && !b.empty() &&
         same_place(*a.backend(), *b.backend());
}

template <class T, class U>
inline void require_apart(std::string_view a_name, const Array<T>& a, std::string_view b_name,
                          const Array<U>& b) {
  if (share_memory(a, b)) fail("{} and {} overlap in memory; clone() one of them", a_name, b_name);
}

/// Element-wise work may be done in place, but not on a shifted part of the same memory.
template <class T, class U>
inline void require_same_or_apart(const LocalVector<T>& input, const LocalVector<U>& output) {
  if (std::is_same_v<T, U> && static_cast<const void*>(input.data()) == output.data()) return;
  require_apart("an input", input.array(), "the output", output.array());
}

/// Checks the output of element-wise work on x. An empty one is fine, as make_if_empty() comes next.
template <class T, class U>
inline void check_output(const LocalVector<T>& x, const LocalVector<U>& y) {
  if (y.size() == 0) return;
  require_alike(x, y);
  require_same_or_apart(x, y);
}

template <class T, class U>
void make_if_empty(const LocalVector<T>& x, LocalVector<U>& y) {
  if (y.size() == 0) y = LocalVector<U>(Array<U>(x.size(), x.backend()), x.columns());
}

template <class T, class U>
void prepare_output(const LocalVector<T>& x, LocalVector<U>& y) {
  check_output(x, y);
  make_if_empty(x, y);
}

/// Profiles work that passes this many times over a vector like x.
template <class T>
ProfileScope profile_passes(std::string_view operation, const LocalVector<T>& x, int passes) {
  return {operation, *x.backend(), passes * x.array().bytes()};
}

}  // namespace krylith
