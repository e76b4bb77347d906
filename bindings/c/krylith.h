// Krylith from C99 or later. See docs/c-and-fortran.md.
//
// A function that fails returns why, leaves a message for krylith_last_error(), and changes none of its
// operands. A handle that is null, destroyed or of another kind is such a failure.
#ifndef KRYLITH_H
#define KRYLITH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

typedef enum krylith_status {
  KRYLITH_OK = 0,
  KRYLITH_NOT_CONVERGED = 1,  ///< x and the result are written all the same
  KRYLITH_INVALID_ARGUMENT = 2,
  KRYLITH_INVALID_HANDLE = 3,
  KRYLITH_FILE_ERROR = 4,
  KRYLITH_PIVOT_ERROR = 5,
  KRYLITH_BACKEND_ERROR = 6,
  KRYLITH_OUT_OF_MEMORY = 7,
  KRYLITH_OTHER_ERROR = 8
} krylith_status;

/// Why this thread's last failed call failed. It lasts until the next one does.
const char* krylith_last_error(void);
const char* krylith_version(void);

/// Says what the accelerator is: "host", "gpu", "gpu:1" or "auto". Zero threads follows OpenMP's settings.
/// `stream` is null, or a cudaStream_t on which all work is then queued.
krylith_status krylith_set_backend(const char* name, int threads, void* stream);
/// The accelerator's later work waits for what this other cudaStream_t holds now. The host does not wait.
krylith_status krylith_wait_for_stream(void* stream);
/// Like every text that is handed out, it lasts until this thread asks for another.
krylith_status krylith_backend_description(const char** text);

/// Frees a handle of any kind; null is ignored. Solvers keep their matrix for as long as they need it.
krylith_status krylith_destroy(void* handle);

// Arrays

/// A complex value is two of its real type.
enum {
  KRYLITH_FLOAT = 1,
  KRYLITH_DOUBLE = 2,
  KRYLITH_COMPLEX_FLOAT = 3,
  KRYLITH_COMPLEX_DOUBLE = 4,
  KRYLITH_INT32 = 5,
  KRYLITH_INT64 = 6
};

/// Describes the caller's memory. Vectors are used in place where they lie on their matrix's backend. Others
/// are copied there, and results back.
typedef struct krylith_array {
  const void* data;
  int64_t rows, columns;  ///< The columns lie one after another
  int32_t type;
  int32_t on_accelerator;  ///< Not zero for a device pointer
} krylith_array;

static inline krylith_array krylith_array_of(const void* data, int64_t size, int32_t type) {
  const krylith_array array = {data, size, 1, type, 0};
  return array;
}
static inline krylith_array krylith_floats(const float* data, int64_t size) {
  return krylith_array_of(data, size, KRYLITH_FLOAT);
}
static inline krylith_array krylith_doubles(const double* data, int64_t size) {
  return krylith_array_of(data, size, KRYLITH_DOUBLE);
}
static inline krylith_array krylith_int32s(const int32_t* data, int64_t size) {
  return krylith_array_of(data, size, KRYLITH_INT32);
}
static inline krylith_array krylith_int64s(const int64_t* data, int64_t size) {
  return krylith_array_of(data, size, KRYLITH_INT64);
}
/// This many columns like the one given, one after another.
static inline krylith_array krylith_columns(krylith_array first, int64_t columns) {
  first.columns = columns;
  return first;
}
static inline krylith_array krylith_on_accelerator(krylith_array array) {
  array.on_accelerator = 1;
  return array;
}

// Matrices

typedef struct krylith_matrix_handle* krylith_matrix;

/// The matrix has the type of its values, and lives where they do. They are used in place, as are 32-bit
/// indices that count from 0, so these must outlive the matrix and its solvers. `base` is 0 or 1. A row's
/// entries may be in any order, and repeats are summed.
krylith_status krylith_matrix_from_csr(int64_t rows, int64_t cols, krylith_array row_offsets,
                                       krylith_array columns, krylith_array values, int base,
                                       krylith_matrix* matrix);
/// The same from a row, a column and a value for each entry.
krylith_status krylith_matrix_from_coo(int64_t rows, int64_t cols, krylith_array row_indices,
                                       krylith_array columns, krylith_array values, int base,
                                       krylith_matrix* matrix);
/// From a Matrix Market or PETSc file, on the host.
krylith_status krylith_matrix_read(const char* path, int32_t type, krylith_matrix* matrix);
krylith_status krylith_matrix_write(krylith_matrix matrix, const char* path);
/// Any of the three may be null.
krylith_status krylith_matrix_shape(krylith_matrix matrix, int64_t* rows, int64_t* cols, int64_t* nonzeros);

/// Works on a copy on the accelerator from now on, if that is not where the matrix is.
krylith_status krylith_matrix_move_to_accelerator(krylith_matrix matrix);
/// Says that the caller has overwritten the values. A copy on the accelerator is brought up to date.
krylith_status krylith_matrix_values_changed(krylith_matrix matrix);

/// For elasticity, where each node's unknowns lie side by side: 2 or 3 real coordinates of each node, as
/// x y z x y z ... if `interleaved`, else all x first. They are copied, and serve solvers that are made
/// later.
krylith_status krylith_matrix_set_coordinates(krylith_matrix matrix, krylith_array coordinates,
                                              int dimensions, int interleaved);
/// In place of coordinates: columns that the matrix nearly maps to zero.
krylith_status krylith_matrix_set_near_null_space(krylith_matrix matrix, krylith_array vectors);

/// y = A x
krylith_status krylith_matrix_apply(krylith_matrix matrix, krylith_array x, krylith_array y);

// Options: docs/configuration.md lists them. Wherever options are used, null stands for the defaults.

typedef struct krylith_options_handle* krylith_options;

/// `json` is a configuration, or null for the defaults.
krylith_status krylith_options_create(const char* json, krylith_options* options);
krylith_status krylith_options_read(const char* path, krylith_options* options);
/// As in krylith_options_set(options, "iteration.relative_tolerance", "1e-10").
krylith_status krylith_options_set(krylith_options options, const char* name, const char* value);
krylith_status krylith_options_to_json(krylith_options options, const char** json);

/// Returns zero to go on, and anything else to cancel the solve.
typedef int (*krylith_monitor)(int iteration, double relative_residual, void* context);
/// The monitor is called every `interval` iterations. Null removes it.
krylith_status krylith_options_set_monitor(krylith_options options, krylith_monitor monitor, void* context,
                                           int interval);

// Solving

/// How a solve ended.
enum {
  KRYLITH_CONVERGED = 0,
  KRYLITH_ITERATION_LIMIT = 1,
  KRYLITH_BREAKDOWN = 2,
  KRYLITH_STAGNATION = 3,
  KRYLITH_ROUNDING_LIMIT = 4,
  KRYLITH_NOT_FINITE = 5,
  KRYLITH_CANCELLED = 6,
  KRYLITH_NO_SOLUTION = 7,
  KRYLITH_LEAST_SQUARES = 8
};
/// What became of the set-up of a solver's last solve.
enum { KRYLITH_SET_UP_FRESH = 0, KRYLITH_SET_UP_KEPT = 1, KRYLITH_SET_UP_REFRESHED = 2 };

/// For several right-hand sides, that of the worst.
typedef struct krylith_result {
  int32_t outcome, iterations, set_up;
  double relative_residual;  ///< |b - A x| / |b|, computed afresh
  double setup_seconds, solve_seconds;
  char summary[256];  ///< The method, the outcome, the iterations and the residual, in one line
} krylith_result;

/// Solves A x = b for each column of b, starting from x. `result` may be null.
krylith_status krylith_solve(krylith_matrix matrix, krylith_options options, krylith_array b, krylith_array x,
                             krylith_result* result);

/// For a sequence of systems: it keeps its set-up for as long as that pays. One thread at a time may use it.
typedef struct krylith_solver_handle* krylith_solver;

krylith_status krylith_solver_create(krylith_matrix matrix, krylith_options options, krylith_solver* solver);
krylith_status krylith_solver_solve(krylith_solver solver, krylith_array b, krylith_array x,
                                    krylith_result* result);
/// Goes on with another matrix of the same type.
krylith_status krylith_solver_update(krylith_solver solver, krylith_matrix matrix);
/// What the last solve tried, why, and how each attempt ended.
krylith_status krylith_solver_explanation(krylith_solver solver, const char** text);
/// The JSON that goes straight to the last solve's method.
krylith_status krylith_solver_configuration(krylith_solver solver, const char** json);

/// For a Krylov method of the caller's own: what the options name, or else multigrid, in full precision.
/// It is set up again after krylith_matrix_values_changed(). One thread at a time may use it.
typedef struct krylith_preconditioner_handle* krylith_preconditioner;

krylith_status krylith_preconditioner_create(krylith_matrix matrix, krylith_options options,
                                             krylith_preconditioner* preconditioner);
/// z is about the solution of A z = r.
krylith_status krylith_preconditioner_apply(krylith_preconditioner preconditioner, krylith_array r,
                                            krylith_array z);

// Assembly

/// Sorts the indices once, where they lie, and keeps none of the caller's arrays. Values that meet are summed
/// in a fixed order. An index below `base` drops its values.
typedef struct krylith_assembler_handle* krylith_assembler;

/// Each column of `elements` lists one element's unknowns. The values will be the elements' matrices, one
/// after another, each by rows or `by_columns`.
krylith_status krylith_assembler_from_elements(int64_t unknowns, krylith_array elements, int base,
                                               int by_columns, krylith_assembler* assembler);
/// Value k will belong at (row_indices[k], columns[k]).
krylith_status krylith_assembler_from_triplets(int64_t rows, int64_t cols, krylith_array row_indices,
                                               krylith_array columns, int base, krylith_assembler* assembler);
/// A new matrix of the values' type, with arrays of its own.
krylith_status krylith_assembler_matrix(krylith_assembler assembler, krylith_array values,
                                        krylith_matrix* matrix);
/// New values for such a matrix, wherever it has moved. Its solvers follow.
krylith_status krylith_assembler_refill(krylith_assembler assembler, krylith_array values,
                                        krylith_matrix matrix);
/// Overwrites b with the sum of the elements' vectors.
krylith_status krylith_assembler_vector(krylith_assembler assembler, krylith_array values, krylith_array b);

/// Fixes unknowns by symmetric elimination, so that CG and multigrid still apply.
typedef struct krylith_dirichlet_handle* krylith_dirichlet;

/// For this matrix, on the backend where it is now. The list is copied.
krylith_status krylith_dirichlet_create(krylith_matrix matrix, krylith_array fixed, int base,
                                        krylith_dirichlet* conditions);
/// Zeroes the fixed rows and columns, but for the diagonal, in values that may be the caller's. Call it again
/// whenever the matrix has new values.
krylith_status krylith_dirichlet_eliminate(krylith_dirichlet conditions);
/// Changes b so that the solution has x[fixed[k]] = values[k].
krylith_status krylith_dirichlet_impose(krylith_dirichlet conditions, krylith_array values, krylith_array b);

// Many small systems, and eigenvalues. Of the options, `iteration` gives the tolerances and the limit.

typedef struct krylith_system_result {
  int32_t outcome, iterations;
  double relative_residual;
} krylith_system_result;

/// Square matrices on one CSR pattern. `values`, b and x have a column for each system, and `results` is null
/// or has room for as many. It runs where the values lie, or with `use_accelerator`, there. The status is
/// KRYLITH_NOT_CONVERGED if any system failed; that does not disturb the others.
krylith_status krylith_solve_batch(krylith_array row_offsets, krylith_array columns, krylith_array values,
                                   int base, krylith_options options, int use_accelerator, krylith_array b,
                                   krylith_array x, krylith_system_result* results);

/// The smallest or `largest` eigenvalues of A x = value B x, by LOBPCG, for a Hermitian A. B is `mass`, or
/// null for the identity. `values` are doubles, and `vectors` has a column for each. The options name the
/// preconditioner.
krylith_status krylith_eigenpairs(krylith_matrix matrix, krylith_matrix mass, krylith_options options,
                                  int largest, krylith_array values, krylith_array vectors);
/// The ends of a Hermitian matrix's spectrum, from inside, by default to about 1%.
krylith_status krylith_estimate_spectrum(krylith_matrix matrix, krylith_options options, double* smallest,
                                         double* largest);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif
#endif
