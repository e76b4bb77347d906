! The Fortran module: every type and width, and a clear error for each misuse.
module monitors
  use, intrinsic :: iso_c_binding
  implicit none
contains
  integer(c_int) function stop_at_three(iteration, relative_residual, context) bind(c)
    integer(c_int), value :: iteration
    real(c_double), value :: relative_residual
    type(c_ptr), value :: context
    real(c_double), pointer :: last
    call c_f_pointer(context, last)
    last = relative_residual
    stop_at_three = merge(1, 0, iteration >= 3)
  end function
end module

program fortran_test
  use, intrinsic :: iso_c_binding
  use krylith
  use monitors
  implicit none
  integer, parameter :: n = 200, entries = 3*n - 2
  integer, target :: offsets(n + 1), columns(entries), rows(entries)
  real(c_double), target :: values(entries), exact(n), b(n), x(n)
  type(krylith_matrix) :: a
  type(krylith_result) :: result
  integer :: i, j, k, checks = 0, failures = 0

  k = 0
  do i = 1, n
    offsets(i) = k + 1
    do j = max(i - 1, 1), min(i + 1, n)
      k = k + 1
      rows(k) = i
      columns(k) = j
      values(k) = merge(2.5d0, -1d0, i == j)
    end do
  end do
  offsets(n + 1) = k + 1
  exact = [(sin(real(i, c_double)), i=1, n)]
  b = 2.5d0*exact - eoshift(exact, 1) - eoshift(exact, -1)
  call succeeds(krylith_matrix_from_csr(n, n, offsets, columns, values, a))

  call solves_in_every_type()
  call reuses_a_solver()
  call takes_options()
  call assembles()
  call solves_batches_and_eigenproblems()
  call refuses_misuse()
  print "(i0, ' passed, ', i0, ' failed')", checks - failures, failures
  if (failures > 0) error stop

contains

  subroutine solves_in_every_type()
    real(c_float), target :: single(entries), single_x(n)
    complex(c_float_complex), target :: narrow(entries), narrow_x(n)
    complex(c_double_complex), target :: wide(entries), wide_x(n)
    integer, target :: none(0)
    real(c_double), target :: no_values(0)
    real(c_double) :: both(n, 2), nodes(2, n/2)
    type(krylith_matrix) :: other
    integer(c_int64_t) :: nonzeros
    integer :: height, width

    x = 0
    call succeeds(krylith_solve(a, b, x, result))
    call check(maxval(abs(x - exact)) < 1d-6 .and. result%outcome == krylith_converged, "double")
    call check(index(krylith_summary(result), "converged after") > 0, "the summary")
    call succeeds(krylith_matrix_shape(a, height, width, nonzeros))
    call check(height == n .and. width == n .and. nonzeros == entries, "the shape")

    single = real(values, c_float)
    single_x = 0
    call succeeds(krylith_matrix_from_csr(int(n, c_int64_t), n, int(offsets, c_int64_t), int(columns, c_int64_t), &
                                          single, other))
    call succeeds(krylith_solve(other, real(b, c_float), single_x))
    call check(maxval(abs(single_x - exact)) < 1d-3, "single, with 64-bit indices")
    call succeeds(krylith_destroy(other))

    narrow = cmplx(0, values, c_float)
    narrow_x = 0
    call succeeds(krylith_matrix_from_coo(n, n, rows, columns, narrow, other))
    call succeeds(krylith_solve(other, cmplx(0, b, c_float), narrow_x))
    call check(maxval(abs(narrow_x - exact)) < 1d-3, "complex single, from triplets")
    call succeeds(krylith_destroy(other))

    wide = cmplx(values, values, c_double)
    wide_x = 0
    call succeeds(krylith_matrix_from_csr(n, n, offsets, columns, wide, other))
    call succeeds(krylith_solve(other, cmplx(b, b, c_double), wide_x))
    call check(maxval(abs(wide_x - exact)) < 1d-6, "complex double")
    call succeeds(krylith_destroy(other))

    call succeeds(krylith_matrix_from_coo(3, 3, none, none, no_values, other))
    call succeeds(krylith_destroy(other))

    both = 0
    call succeeds(krylith_solve(a, reshape([b, 2*b], [n, 2]), both))
    call check(maxval(abs(both(:, 2) - 2*exact)) < 1d-6, "two right-hand sides")
    call succeeds(krylith_matrix_apply(a, exact, both(:, 1)))
    call check(maxval(abs(both(:, 1) - b)) < 1d-13, "a product into a column")

    call succeeds(krylith_matrix_from_csr(n, n, offsets, columns, values, other))
    nodes = reshape(exact, shape(nodes))
    call succeeds(krylith_matrix_set_coordinates(other, nodes))
    call succeeds(krylith_matrix_set_coordinates(other, transpose(nodes) + 0))
    call fails(krylith_matrix_set_coordinates(other, nodes(:, 2:)), krylith_invalid_argument, "198 coordinates")
    call succeeds(krylith_matrix_set_near_null_space(other, both))
    call succeeds(krylith_destroy(other))
  end subroutine

  subroutine reuses_a_solver()
    type(krylith_solver) :: solver
    type(krylith_preconditioner) :: m
    character(:), allocatable :: text
    call succeeds(krylith_solver_create(a, solver))
    x = 0
    call succeeds(krylith_solver_solve(solver, b, x))
    values = 2*values
    call succeeds(krylith_matrix_values_changed(a))
    call succeeds(krylith_solver_solve(solver, b, x, result))
    call check(maxval(abs(2*x - exact)) < 1d-6, "values are used in place")
    values = values/2
    call succeeds(krylith_matrix_values_changed(a))
    call succeeds(krylith_solver_update(solver, a))
    call succeeds(krylith_solver_explanation(solver, text))
    call check(index(text, "why:") > 0, "the explanation")
    call succeeds(krylith_solver_configuration(solver, text))
    call check(index(text, '"cg"') > 0, "the configuration")
    call succeeds(krylith_destroy(solver))
    call fails(krylith_solver_solve(solver, b, x), krylith_invalid_handle, "was destroyed")

    call succeeds(krylith_preconditioner_create(a, m))
    call succeeds(krylith_preconditioner_apply(m, b, x))
    call check(norm2(x - exact) < 0.3d0*norm2(exact), "one cycle of multigrid")
    call succeeds(krylith_destroy(m))
  end subroutine

  subroutine takes_options()
    type(krylith_options) :: options
    character(:), allocatable :: text
    real(c_double), target :: last
    type(krylith_device_array) :: on_device
    call succeeds(krylith_set_backend("host", threads=1))
    call succeeds(krylith_backend_description(text))
    call check(index(text, "1 threads") > 0, "the backend")
    call succeeds(krylith_options_create(options, '{"solver": "gmres"}'))
    call succeeds(krylith_options_set(options, "preconditioner  ", "  jacobi "))
    call succeeds(krylith_options_to_json(options, text))
    call check(index(text, "gmres") > 0 .and. index(text, "jacobi") > 0, "the JSON")
    call fails(krylith_options_set(options, "solvr", "cg"), krylith_invalid_argument, 'did you mean "solver"')
    last = -1
    x = 0
    call succeeds(krylith_options_set_monitor(options, stop_at_three, c_loc(last)))
    call fails(krylith_solve(a, b, x, result, options), krylith_not_converged, "cancelled after 3")
    call check(result%outcome == krylith_cancelled .and. last > 0, "the monitor")
    call succeeds(krylith_destroy(options))

    ! The accelerator is the host here, so its memory is ours.
    x = 0
    on_device = krylith_device_array(c_loc(x), krylith_double, n)
    call succeeds(krylith_solve(a, b, on_device))
    call check(maxval(abs(x - exact)) < 1d-6, "a device array")
  end subroutine

  ! -u'' + 3 u' = 0 by linear elements, whose matrices are not symmetric. The discrete solution is geometric.
  subroutine assembles()
    integer, parameter :: cells = 20
    real(c_double), parameter :: wind = 1.5d0/cells, ratio = (1 + wind)/(1 - wind)
    integer :: elements(2, cells), e
    real(c_double) :: matrices(2, 2, cells), loads(2, cells), load(cells + 1), u(cells + 1)
    type(krylith_assembler) :: assembler
    type(krylith_dirichlet) :: conditions
    type(krylith_matrix) :: stiffness
    do e = 1, cells
      elements(:, e) = [e, e + 1]
      matrices(1, :, e) = [1 - wind, wind - 1]
      matrices(2, :, e) = [-1 - wind, 1 + wind]
    end do
    call succeeds(krylith_assembler_from_elements(cells + 1, elements, assembler))
    call succeeds(krylith_assembler_matrix(assembler, 0*matrices, stiffness))
    call succeeds(krylith_assembler_refill(assembler, matrices, stiffness))
    call fails(krylith_assembler_refill(assembler, matrices(:, :, ::2), stiffness), krylith_invalid_argument, &
               "contiguous")
    loads = 1
    call succeeds(krylith_assembler_vector(assembler, loads, load))
    call check(nint(load(1)) == 1 .and. nint(load(2)) == 2, "the assembled vector")
    load = 0
    u = 0
    call succeeds(krylith_dirichlet_create(stiffness, [1, cells + 1], conditions))
    call succeeds(krylith_dirichlet_eliminate(conditions))
    call succeeds(krylith_dirichlet_impose(conditions, [1d0, ratio**cells], load))
    call succeeds(krylith_solve(stiffness, load, u))
    call check(maxval(abs(u - ratio**[(e, e=0, cells)])) < 1d-5, "element matrices are read by columns")
    call succeeds(krylith_destroy(conditions))
    call succeeds(krylith_destroy(stiffness))
    call succeeds(krylith_destroy(assembler))

    call succeeds(krylith_assembler_from_triplets(n, n, rows, columns, assembler))
    call succeeds(krylith_assembler_matrix(assembler, values, stiffness))
    call succeeds(krylith_matrix_apply(stiffness, exact, x))
    call check(maxval(abs(x - b)) < 1d-13, "assembled triplets")
    call succeeds(krylith_destroy(stiffness))
    call succeeds(krylith_destroy(assembler))
  end subroutine

  subroutine solves_batches_and_eigenproblems()
    real(c_double), parameter :: pi = acos(-1d0)
    type(krylith_system_result), allocatable :: results(:)
    real(c_double) :: solutions(n, 2), found(2), smallest, largest
    solutions = 0
    call succeeds(krylith_wait_for_stream(c_null_ptr))
    call succeeds(krylith_solve_batch(offsets, columns, reshape([values, 2*values], [entries, 2]), &
                                      reshape([b, b], [n, 2]), solutions, results))
    call check(size(results) == 2 .and. all(results%iterations > 0), "a result for each system")
    call check(maxval(abs(2*solutions(:, 2) - exact)) < 1d-6, "a batch")
    call succeeds(krylith_eigenpairs(a, found, solutions))
    call check(maxval(abs(found - 2.5d0 + 2*cos([1, 2]*pi/(n + 1)))) < 1d-8, "the smallest eigenvalues")
    call succeeds(krylith_estimate_spectrum(a, smallest, largest))
    call check(abs(smallest - 0.5d0) < 0.05d0 .and. abs(largest - 4.5d0) < 0.05d0, "the spectrum")
  end subroutine

  subroutine refuses_misuse()
    type(krylith_matrix) :: other
    real(c_double) :: long(2*n), block(2*n, 2), solutions(n, 2)
    long = 1
    block = 1
    solutions = 0
    call fails(krylith_solve(other, b, x), krylith_invalid_handle, "is null")
    call fails(krylith_solve(a, real(b, c_float), x), krylith_invalid_argument, "float, but must be double")
    call fails(krylith_solve(a, b(2:), x), krylith_invalid_argument, "b has 199 rows")
    call fails(krylith_solve(a, b, long(1::2)), krylith_invalid_argument, "x is not a contiguous")
    call fails(krylith_solve(a, block(:n, :), solutions), krylith_invalid_argument, "b is not a contiguous")
    call fails(krylith_solve(a, b > 0, x), krylith_invalid_argument, "known type")
    call fails(krylith_matrix_from_csr(n, n, offsets - 1, columns, values, other), krylith_invalid_argument, &
               "element 1 of row_offsets (counted from 1) is 0")
    call fails(krylith_matrix_from_csr(n, n - 1, offsets, columns, values, other), krylith_invalid_argument, &
               "is 200, but must be from 1 to 199")
    call fails(krylith_matrix_from_csr(n, n, offsets, values, values, other), krylith_invalid_argument, &
               "int32 or int64")
    call fails(krylith_matrix_read("missing.mtx", krylith_double, other), krylith_file_error, "missing.mtx")
    call succeeds(krylith_destroy(a))
    call fails(krylith_destroy(a), krylith_invalid_handle, "was destroyed")
  end subroutine

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    checks = checks + 1
    if (holds) return
    failures = failures + 1
    print "('Check ', i0, ' failed: ', a)", checks, what
  end subroutine

  subroutine succeeds(status)
    integer, intent(in) :: status
    call check(status == krylith_ok, krylith_last_error())
  end subroutine

  subroutine fails(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = krylith_last_error()
    call check(status == expected .and. index(message, words) > 0, words//" in: "//message)
  end subroutine

end program
