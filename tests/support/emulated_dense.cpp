// The emulated device's BLAS and LAPACK.
#include <algorithm>
#include <initializer_list>

#include "emulated_device.hpp"
#include "krylith/base/dense_call.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::testing {
namespace {

using Number = std::complex<double>;

/// op(A), in the widest type, so that one copy of each routine serves all four.
struct Wide {
  Count rows, cols;
  std::vector<Number> values = std::vector<Number>(rows * cols);

  Number& operator()(Count i, Count j) { return values[j * rows + i]; }
};

/// Reads and writes the device's matrices of one scalar type.
struct Access {
  Number (*get)(const void* values, Count k);
  void (*set)(void* values, Count k, Number value);

  [[nodiscard]] Wide load(const blas::Matrix& a, char op = 'N') const {
    Wide wide{op == 'N' ? a.rows : a.cols, op == 'N' ? a.cols : a.rows};
    for (Count j = 0; j < a.cols; ++j) {
      for (Count i = 0; i < a.rows; ++i) {
        const Number value = get(a.values, j * a.stride + i);
        (op == 'N' ? wide(i, j) : wide(j, i)) = op == 'C' ? conj(value) : value;
      }
    }
    return wide;
  }
  void store(Wide& wide, const blas::Matrix& a) const {
    for (Count j = 0; j < a.cols; ++j) {
      for (Count i = 0; i < a.rows; ++i) set(a.values, j * a.stride + i, wide(i, j));
    }
  }
};

template <class T>
constexpr Access access_to{
    [](const void* values, Count k) { return Number(static_cast<const T*>(values)[k]); },
    [](void* values, Count k, Number value) {
      if constexpr (is_complex<T>) {
        static_cast<T*>(values)[k] = T(value);
      } else {
        static_cast<T*>(values)[k] = static_cast<T>(value.real());
      }
    }};

void require_valid(std::initializer_list<blas::Matrix> matrices) {
  for (const blas::Matrix& a : matrices) {
    if (a.rows < 1 || a.cols < 1 || a.stride < a.rows) throw BackendError("a dense call has a bad size");
  }
}

Work work_of(const blas::Gemm& p, Access at) {
  require_valid({p.a, p.b, p.c});
  return [p, at, alpha = at.get(p.alpha, 0), beta = at.get(p.beta, 0)] {
    Wide a = at.load(p.a, p.op_a), b = at.load(p.b, p.op_b), c = at.load(p.c);
    for (Number& value : c.values) value = beta == 0.0 ? 0 : beta * value;
    for (Count j = 0; j < c.cols; ++j) {
      for (Count k = 0; k < a.cols; ++k) {
        for (Count i = 0; i < c.rows; ++i) c(i, j) += alpha * a(i, k) * b(k, j);
      }
    }
    at.store(c, p.c);
  };
}

Work work_of(const blas::Trsm& p, Access at) {
  require_valid({p.a, p.b});
  return [p, at] {
    Wide a = at.load(p.a, p.op), b = at.load(p.b);
    const bool forward = (p.triangle == 'L') == (p.op == 'N');
    for (Count j = 0; j < b.cols; ++j) {
      for (Count step = 0, n = b.rows; step < n; ++step) {
        const Count k = forward ? step : n - 1 - step;
        if (p.diagonal == 'N') b(k, j) /= a(k, k);
        for (Count i = forward ? k + 1 : 0; i < (forward ? n : k); ++i) b(i, j) -= a(i, k) * b(k, j);
      }
    }
    at.store(b, p.b);
  };
}

Work work_of(const blas::Potrf& p, Access at) {
  require_valid({p.a});
  return [p, at] {
    Wide a = at.load(p.a);
    Index k = 0;
    for (; k < a.rows && a(k, k).real() > 0; ++k) {
      const double root = std::sqrt(a(k, k).real());
      a(k, k) = root;
      for (Count i = k + 1; i < a.rows; ++i) a(i, k) /= root;
      for (Count j = k + 1; j < a.rows; ++j) {
        for (Count i = j; i < a.rows; ++i) a(i, j) -= a(i, k) * conj(a(j, k));
      }
    }
    *p.info = k < a.rows ? k + 1 : 0;
    at.store(a, p.a);
  };
}

Work work_of(const blas::Getrf& p, Access at) {
  require_valid({p.a});
  return [p, at] {
    Wide a = at.load(p.a);
    for (Count k = 0, n = a.rows; k < n; ++k) {
      const auto is_smaller = [](Number x, Number y) { return abs(x) < abs(y); };
      const Count pivot = std::max_element(&a(k, k), &a(0, k) + n, is_smaller) - &a(0, k);
      p.swaps[k] = pivot + 1;
      for (Count j = 0; j < n; ++j) std::swap(a(k, j), a(pivot, j));
      for (Count i = k + 1; i < n && a(k, k) != 0.0; ++i) a(i, k) /= a(k, k);
      for (Count j = k + 1; j < n; ++j) {
        for (Count i = k + 1; i < n; ++i) a(i, j) -= a(i, k) * a(k, j);
      }
    }
    at.store(a, p.a);
  };
}

/// Multiplies the columns of b from `first` on by I - tau v v^H, for the reflector v in column k of q.
void reflect(Wide& q, Count k, Number tau, Wide& b, Count first) {
  for (Count j = first; j < b.cols; ++j) {
    Number dot = b(k, j);
    for (Count i = k + 1; i < b.rows; ++i) dot += conj(q(i, k)) * b(i, j);
    b(k, j) -= tau * dot;
    for (Count i = k + 1; i < b.rows; ++i) b(i, j) -= tau * dot * q(i, k);
  }
}

Work work_of(const blas::Geqrf& p, Access at) {
  require_valid({p.a});
  return [p, at] {
    Wide a = at.load(p.a);
    for (Count k = 0; k < a.cols; ++k) {
      double length = 0;
      for (Count i = k; i < a.rows; ++i) length = std::hypot(length, abs(a(i, k)));
      const double beta = -std::copysign(length, a(k, k).real());
      const Number tau = length == 0 ? 0 : (beta - a(k, k)) / beta;
      for (Count i = k + 1; i < a.rows && length != 0; ++i) a(i, k) /= a(k, k) - beta;
      a(k, k) = beta;
      reflect(a, k, conj(tau), a, k + 1);
      at.set(p.tau, k, tau);
    }
    at.store(a, p.a);
  };
}

Work work_of(const blas::Unmqr& p, Access at) {
  require_valid({p.q.a, p.b});
  return [p, at] {
    Wide q = at.load(p.q.a), b = at.load(p.b);
    for (Count k = 0; k < q.cols; ++k) reflect(q, k, conj(at.get(p.q.tau, k)), b, 0);
    at.store(b, p.b);
  };
}

Work work_of(const blas::Ungqr& p, Access at) {
  require_valid({p.q.a});
  return [p, at] {
    Wide q = at.load(p.q.a), b{q.rows, q.cols};
    for (Count k = q.cols - 1; k >= 0; --k) {
      b(k, k) = 1;
      reflect(q, k, at.get(p.q.tau, k), b, k);
    }
    at.store(b, p.q.a);
  };
}

}  // namespace

Work plain_dense_call(const DenseCall& call) {
  return call.visit([]<class T>(const auto& routine, T) { return work_of(routine, access_to<T>); });
}

}  // namespace krylith::testing
