// The benchmark's solves, as a C program would make them.
#include <krylith.h>
#include <stddef.h>

/// Makes a matrix and a solver, and solves for each of `count` consecutive copies of x.
int solve_in_c(int n, const int* offsets, const int* columns, const double* values, const double* b,
               double* x, int count) {
  krylith_matrix a = NULL;
  krylith_solver solver = NULL;
  krylith_result result;
  int status =
      krylith_matrix_from_csr(n, n, krylith_int32s(offsets, n + 1), krylith_int32s(columns, offsets[n]),
                              krylith_doubles(values, offsets[n]), 0, &a);
  if (status == KRYLITH_OK) status = krylith_solver_create(a, NULL, &solver);
  for (int k = 0; k < count && status == KRYLITH_OK; ++k)
    status =
        krylith_solver_solve(solver, krylith_doubles(b, n), krylith_doubles(x + (size_t)k * n, n), &result);
  krylith_destroy(solver);
  krylith_destroy(a);
  return status;
}
