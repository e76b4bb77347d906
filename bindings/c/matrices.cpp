#include "krylith/base/io.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

namespace {

/// make(values) gives the arrays of a matrix with these values.
template <class Make>
void create_view(const krylith_array& values, krylith_matrix* matrix, const Make& make) {
  create<MatrixObject>(matrix, [&](MatrixObject& object) {
    with_scalar("values", values.type, [&]<class T>(T) {
      const Array<T> viewed = view<T>("values", values);
      const MatrixArrays<T> arrays = make(viewed);
      object.typed = TypedMatrix<T>{LocalMatrix<T>(arrays), arrays, viewed};
    });
  });
}

template <class T>
const Array<T>& values_of(const MatrixArrays<T>& arrays) {
  const auto* coo = std::get_if<Coo<T>>(&arrays);
  return coo ? coo->values : std::get<Csr<T>>(arrays).values;
}

template <class T>
bool mirrors_caller(const TypedMatrix<T>& m) {
  return m.callers && values_of(m.a.arrays()).data() == m.mirror.data();
}

template <class T, class R>
LocalVector<T> nodes_by_column(const Array<R>& given, int dimensions, bool interleaved) {
  const std::vector<R> values = given.to_vector();
  const std::size_t nodes = values.size() / dimensions;
  std::vector<T> sorted(values.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    sorted[interleaved ? k % dimensions * nodes + k / dimensions : k] = static_cast<Real<T>>(values[k]);
  return LocalVector<T>(std::move(sorted), dimensions);
}

}  // namespace

krylith_status krylith_matrix_from_csr(int64_t rows, int64_t cols, krylith_array row_offsets,
                                       krylith_array columns, krylith_array values, int base,
                                       krylith_matrix* matrix) {
  return guarded([&] {
    create_view(values, matrix, [&]<class T>(const Array<T>& viewed) {
      return Csr<T>{dimension("a matrix", rows), dimension("a matrix", cols),
                    offsets("row_offsets", row_offsets, base, viewed.size(), viewed.backend()),
                    indices("columns", columns, base, cols, viewed.backend()), viewed};
    });
  });
}

krylith_status krylith_matrix_from_coo(int64_t rows, int64_t cols, krylith_array row_indices,
                                       krylith_array columns, krylith_array values, int base,
                                       krylith_matrix* matrix) {
  return guarded([&] {
    create_view(values, matrix, [&]<class T>(const Array<T>& viewed) {
      return Coo<T>{dimension("a matrix", rows), dimension("a matrix", cols),
                    indices("row_indices", row_indices, base, rows, viewed.backend()),
                    indices("columns", columns, base, cols, viewed.backend()), viewed};
    });
  });
}

krylith_status krylith_matrix_read(const char* path, int32_t type, krylith_matrix* matrix) {
  return guarded([&] {
    create<MatrixObject>(matrix, [&](MatrixObject& object) {
      with_scalar("the matrix", type,
                  [&]<class T>(T) { object.typed = TypedMatrix<T>{read_matrix<T>(non_null(path, "path"))}; });
    });
  });
}

krylith_status krylith_matrix_write(krylith_matrix matrix, const char* path) {
  return guarded(
      [&] { with_matrix(matrix, [&](const auto& m) { write_matrix(non_null(path, "path"), m.a); }); });
}

krylith_status krylith_matrix_shape(krylith_matrix matrix, int64_t* rows, int64_t* cols, int64_t* nonzeros) {
  return guarded([&] {
    with_matrix(matrix, [&](const auto& m) {
      if (nonzeros != nullptr) *nonzeros = m.a.nonzeros();
      if (rows != nullptr) *rows = m.a.rows();
      if (cols != nullptr) *cols = m.a.cols();
    });
  });
}

krylith_status krylith_matrix_move_to_accelerator(krylith_matrix matrix) {
  return guarded([&] {
    with_matrix(matrix, [](auto& m) {
      const bool mirrored = mirrors_caller(m);
      m.a.move_to_accelerator();
      if (mirrored) m.mirror = values_of(m.a.arrays());
    });
  });
}

krylith_status krylith_matrix_values_changed(krylith_matrix matrix) {
  return guarded([&] {
    with_matrix(matrix, []<class T>(TypedMatrix<T>& m) {
      // Dirichlet conditions may have given the matrix other arrays.
      if (m.callers && !mirrors_caller(m)) return m.a.copy_from(LocalMatrix<T>(*m.callers));
      if (m.callers) values_of(*m.callers).copy_to(m.mirror.data(), *m.mirror.backend());
      m.a.values_changed();
    });
  });
}

krylith_status krylith_matrix_set_coordinates(krylith_matrix matrix, krylith_array coordinates,
                                              int dimensions, int interleaved) {
  return guarded([&] {
    with_matrix(matrix, [&]<class T>(TypedMatrix<T>& m) {
      if (dimensions != 2 && dimensions != 3) fail("coordinates have 2 or 3 dimensions, not {}", dimensions);
      const auto take = [&]<class R>(R) {
        const Array<R> given = view<R>("coordinates", coordinates, m.a.backend());
        if (given.size() != m.a.rows() || given.size() % dimensions != 0) {
          fail("there are {} coordinates, but there must be one for each of the {} unknowns, {} to a node",
               given.size(), m.a.rows(), dimensions);
        }
        m.coordinates = nodes_by_column<T>(given, dimensions, interleaved != 0);
      };
      coordinates.type == KRYLITH_FLOAT ? take(float{}) : take(double{});
      m.near_null_space = LocalVector<T>();
    });
  });
}

krylith_status krylith_matrix_set_near_null_space(krylith_matrix matrix, krylith_array vectors) {
  return guarded([&] {
    with_matrix(matrix, [&]<class T>(TypedMatrix<T>& m) {
      m.near_null_space =
          Operand<T>("the near-null space", vectors, m.a.rows(), m.a.backend()).vector.clone();
      m.coordinates = LocalVector<T>();
    });
  });
}

krylith_status krylith_matrix_apply(krylith_matrix matrix, krylith_array x, krylith_array y) {
  return guarded([&] {
    with_matrix(matrix, [&]<class T>(const TypedMatrix<T>& m) {
      Operand<T> in("x", x, m.a.cols(), m.a.backend()), out("y", y, m.a.rows(), m.a.backend());
      m.a.apply(in.vector, out.vector);
      out.write_back();
    });
  });
}
