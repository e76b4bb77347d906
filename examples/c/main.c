// Heat flow in a rod, by implicit steps that grow. The matrix stays in this program's own arrays.
#include <krylith.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 2000, entries = 3 * n - 2, steps = 10 };
static int32_t offsets[n + 1], columns[entries];
static double values[entries], before[n], u[n];

static void check(krylith_status status) {
  if (status == KRYLITH_OK) return;
  fprintf(stderr, "%s\n", krylith_last_error());
  exit(EXIT_FAILURE);
}

// The identity, plus `weight` times the second difference.
static void assemble(double weight) {
  int k = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; ++j, ++k) {
      columns[k] = j;
      values[k] = i == j ? 1 + 2 * weight : -weight;
    }
    offsets[i + 1] = k;
  }
}

int main(void) {
  const double h = 1.0 / (n + 1), pi = acos(-1);
  for (int i = 0; i < n; ++i) u[i] = sin(pi * (i + 1) * h);
  assemble(0);

  krylith_matrix a;
  krylith_options options;
  krylith_solver solver;
  check(krylith_matrix_from_csr(n, n, krylith_int32s(offsets, n + 1), krylith_int32s(columns, entries),
                                krylith_doubles(values, entries), 0, &a));
  check(krylith_matrix_move_to_accelerator(a));  // The GPU, if there is one
  check(krylith_options_create(NULL, &options));
  check(krylith_options_set(options, "iteration.relative_tolerance", "1e-9"));
  check(krylith_solver_create(a, options, &solver));

  double amplitude = 1;
  for (int step = 0; step < steps; ++step) {
    const double dt = 1e-3 * (1 + 0.02 * step);
    assemble(dt / (h * h));
    check(krylith_matrix_values_changed(a));
    for (int i = 0; i < n; ++i) before[i] = u[i];
    krylith_result result;
    check(krylith_solver_solve(solver, krylith_doubles(before, n), krylith_doubles(u, n), &result));
    printf("%s\n", result.summary);
    amplitude /= 1 + dt * pi * pi;
  }
  krylith_destroy(solver);
  krylith_destroy(options);
  krylith_destroy(a);

  double error = 0;
  for (int i = 0; i < n; ++i) error += h * fabs(u[i] - amplitude * sin(pi * (i + 1) * h));
  printf("error %.1e\n", error);
  return error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
