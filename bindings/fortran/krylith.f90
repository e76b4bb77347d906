! Krylith from Fortran 2018, over the C API. See docs/c-and-fortran.md.
!
! Every function returns a status, as its namesake in krylith.h does. Indices count from 1 unless `base` says
! otherwise. An array argument is any contiguous array of real, complex or integer values, or a
! krylith_device_array.
module krylith
  use, intrinsic :: iso_c_binding
  implicit none
  private

  enum, bind(c)
    enumerator :: krylith_ok = 0, krylith_not_converged, krylith_invalid_argument, krylith_invalid_handle, &
                  krylith_file_error, krylith_pivot_error, krylith_backend_error, krylith_out_of_memory, &
                  krylith_other_error
    enumerator :: krylith_float = 1, krylith_double, krylith_complex_float, krylith_complex_double, &
                  krylith_int32, krylith_int64
    enumerator :: krylith_converged = 0, krylith_iteration_limit, krylith_breakdown, krylith_stagnation, &
                  krylith_rounding_limit, krylith_not_finite, krylith_cancelled, krylith_no_solution, &
                  krylith_least_squares
    enumerator :: krylith_set_up_fresh = 0, krylith_set_up_kept, krylith_set_up_refreshed
  end enum
  public :: krylith_ok, krylith_not_converged, krylith_invalid_argument, krylith_invalid_handle, &
            krylith_file_error, krylith_pivot_error, krylith_backend_error, krylith_out_of_memory, &
            krylith_other_error, krylith_float, krylith_double, krylith_complex_float, krylith_complex_double, &
            krylith_int32, krylith_int64, krylith_converged, krylith_iteration_limit, krylith_breakdown, &
            krylith_stagnation, krylith_rounding_limit, krylith_not_finite, krylith_cancelled, &
            krylith_no_solution, krylith_least_squares, krylith_set_up_fresh, krylith_set_up_kept, &
            krylith_set_up_refreshed

  ! Memory on the accelerator, as in krylith_device_array(address, krylith_double, n).
  type, public :: krylith_device_array
    type(c_ptr) :: data
    integer :: type
    integer(c_int64_t) :: rows, columns = 1
  end type

  type, bind(c) :: c_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, columns = 1
    integer(c_int32_t) :: type = 0, on_accelerator = 0
  end type

  type, bind(c), public :: krylith_result
    integer(c_int32_t) :: outcome = 0, iterations = 0, set_up = 0
    real(c_double) :: relative_residual = 0, setup_seconds = 0, solve_seconds = 0
    character(kind=c_char) :: summary(256) = c_null_char  ! krylith_summary(result) makes a string of it.
  end type

  type, bind(c), public :: krylith_system_result
    integer(c_int32_t) :: outcome = 0, iterations = 0
    real(c_double) :: relative_residual = 0
  end type

  type, abstract :: handle_owner
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, extends(handle_owner), public :: krylith_matrix
  end type
  type, extends(handle_owner), public :: krylith_options
  end type
  type, extends(handle_owner), public :: krylith_solver
  end type
  type, extends(handle_owner), public :: krylith_preconditioner
  end type
  type, extends(handle_owner), public :: krylith_assembler
  end type
  type, extends(handle_owner), public :: krylith_dirichlet
  end type

  abstract interface
    ! Returns zero to go on, and anything else to cancel the solve.
    integer(c_int) function krylith_monitor(iteration, relative_residual, context) bind(c)
      import
      integer(c_int), value :: iteration
      real(c_double), value :: relative_residual
      type(c_ptr), value :: context
    end function
  end interface

  public :: krylith_monitor, krylith_last_error, krylith_summary, krylith_set_backend, &
            krylith_backend_description, krylith_destroy, krylith_matrix_from_csr, krylith_matrix_from_coo, &
            krylith_matrix_read, krylith_matrix_write, krylith_matrix_shape, krylith_matrix_move_to_accelerator, &
            krylith_matrix_values_changed, krylith_matrix_set_coordinates, krylith_matrix_set_near_null_space, &
            krylith_matrix_apply, krylith_options_create, krylith_options_read, krylith_options_set, &
            krylith_options_to_json, krylith_options_set_monitor, krylith_solve, krylith_solver_create, &
            krylith_solver_solve, krylith_solver_update, krylith_solver_explanation, &
            krylith_solver_configuration, krylith_preconditioner_create, krylith_preconditioner_apply, &
            krylith_wait_for_stream, krylith_assembler_from_elements, krylith_assembler_from_triplets, &
            krylith_assembler_matrix, krylith_assembler_refill, krylith_assembler_vector, &
            krylith_dirichlet_create, krylith_dirichlet_eliminate, krylith_dirichlet_impose, &
            krylith_solve_batch, krylith_eigenpairs, krylith_estimate_spectrum

  ! The signatures that several functions of the C API share.
  abstract interface
    integer(c_int) function on_handle(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function on_two_arrays(handle, input, output) bind(c)
      import
      type(c_ptr), value :: handle
      type(c_array), value :: input, output
    end function
    integer(c_int) function from_entries(rows, cols, first, columns, values, base, matrix) bind(c)
      import
      integer(c_int64_t), value :: rows, cols
      type(c_array), value :: first, columns, values
      integer(c_int), value :: base
      type(c_ptr), intent(inout) :: matrix
    end function
    integer(c_int) function from_text(text, handle) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), intent(inout) :: handle
    end function
    integer(c_int) function from_matrix(matrix, options, handle) bind(c)
      import
      type(c_ptr), value :: matrix, options
      type(c_ptr), intent(inout) :: handle
    end function
    integer(c_int) function to_text(handle, text) bind(c)
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(inout) :: text
    end function
  end interface
  procedure(on_handle), bind(c, name="krylith_destroy") :: c_destroy
  procedure(on_handle), bind(c, name="krylith_matrix_move_to_accelerator") :: c_move_to_accelerator
  procedure(on_handle), bind(c, name="krylith_matrix_values_changed") :: c_values_changed
  procedure(on_two_arrays), bind(c, name="krylith_matrix_apply") :: c_matrix_apply
  procedure(on_two_arrays), bind(c, name="krylith_preconditioner_apply") :: c_preconditioner_apply
  procedure(on_handle), bind(c, name="krylith_wait_for_stream") :: c_wait_for_stream
  procedure(on_handle), bind(c, name="krylith_dirichlet_eliminate") :: c_eliminate
  procedure(on_two_arrays), bind(c, name="krylith_dirichlet_impose") :: c_impose
  procedure(on_two_arrays), bind(c, name="krylith_assembler_vector") :: c_assemble_vector
  procedure(from_entries), bind(c, name="krylith_matrix_from_csr") :: c_from_csr
  procedure(from_entries), bind(c, name="krylith_matrix_from_coo") :: c_from_coo
  procedure(from_text), bind(c, name="krylith_options_create") :: c_options_create
  procedure(from_text), bind(c, name="krylith_options_read") :: c_options_read
  procedure(from_matrix), bind(c, name="krylith_solver_create") :: c_solver_create
  procedure(from_matrix), bind(c, name="krylith_preconditioner_create") :: c_preconditioner_create
  procedure(to_text), bind(c, name="krylith_options_to_json") :: c_options_to_json
  procedure(to_text), bind(c, name="krylith_solver_explanation") :: c_explanation
  procedure(to_text), bind(c, name="krylith_solver_configuration") :: c_configuration

  interface
    type(c_ptr) function c_last_error() bind(c, name="krylith_last_error")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_set_backend(name, threads, stream) bind(c, name="krylith_set_backend")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: threads
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_backend_description(text) bind(c, name="krylith_backend_description")
      import
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_read(path, type, matrix) bind(c, name="krylith_matrix_read")
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), value :: type
      type(c_ptr), intent(inout) :: matrix
    end function
    integer(c_int) function c_write(matrix, path) bind(c, name="krylith_matrix_write")
      import
      type(c_ptr), value :: matrix
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_shape(matrix, rows, cols, nonzeros) bind(c, name="krylith_matrix_shape")
      import
      type(c_ptr), value :: matrix
      integer(c_int64_t), intent(inout) :: rows, cols
      integer(c_int64_t), intent(inout), optional :: nonzeros
    end function
    integer(c_int) function c_set_coordinates(matrix, coordinates, dimensions, interleaved) &
      bind(c, name="krylith_matrix_set_coordinates")
      import
      type(c_ptr), value :: matrix
      type(c_array), value :: coordinates
      integer(c_int), value :: dimensions, interleaved
    end function
    integer(c_int) function c_set_near_null_space(matrix, vectors) bind(c, name="krylith_matrix_set_near_null_space")
      import
      type(c_ptr), value :: matrix
      type(c_array), value :: vectors
    end function
    integer(c_int) function c_options_set(options, name, value) bind(c, name="krylith_options_set")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
    integer(c_int) function c_set_monitor(options, monitor, context, interval) &
      bind(c, name="krylith_options_set_monitor")
      import
      type(c_ptr), value :: options, context
      type(c_funptr), value :: monitor
      integer(c_int), value :: interval
    end function
    integer(c_int) function c_solve(matrix, options, b, x, result) bind(c, name="krylith_solve")
      import
      type(c_ptr), value :: matrix, options
      type(c_array), value :: b, x
      type(krylith_result), intent(inout), optional :: result
    end function
    integer(c_int) function c_solver_solve(solver, b, x, result) bind(c, name="krylith_solver_solve")
      import
      type(c_ptr), value :: solver
      type(c_array), value :: b, x
      type(krylith_result), intent(inout), optional :: result
    end function
    integer(c_int) function c_solver_update(solver, matrix) bind(c, name="krylith_solver_update")
      import
      type(c_ptr), value :: solver, matrix
    end function
    integer(c_int) function c_from_elements(unknowns, elements, base, by_columns, assembler) &
      bind(c, name="krylith_assembler_from_elements")
      import
      integer(c_int64_t), value :: unknowns
      type(c_array), value :: elements
      integer(c_int), value :: base, by_columns
      type(c_ptr), intent(inout) :: assembler
    end function
    integer(c_int) function c_from_triplets(rows, cols, row_indices, columns, base, assembler) &
      bind(c, name="krylith_assembler_from_triplets")
      import
      integer(c_int64_t), value :: rows, cols
      type(c_array), value :: row_indices, columns
      integer(c_int), value :: base
      type(c_ptr), intent(inout) :: assembler
    end function
    integer(c_int) function c_assemble_matrix(assembler, values, matrix) bind(c, name="krylith_assembler_matrix")
      import
      type(c_ptr), value :: assembler
      type(c_array), value :: values
      type(c_ptr), intent(inout) :: matrix
    end function
    integer(c_int) function c_refill(assembler, values, matrix) bind(c, name="krylith_assembler_refill")
      import
      type(c_ptr), value :: assembler, matrix
      type(c_array), value :: values
    end function
    integer(c_int) function c_dirichlet_create(matrix, fixed, base, conditions) bind(c, name="krylith_dirichlet_create")
      import
      type(c_ptr), value :: matrix
      type(c_array), value :: fixed
      integer(c_int), value :: base
      type(c_ptr), intent(inout) :: conditions
    end function
    integer(c_int) function c_solve_batch(row_offsets, columns, values, base, options, use_accelerator, b, x, results) &
      bind(c, name="krylith_solve_batch")
      import
      type(c_array), value :: row_offsets, columns, values, b, x
      integer(c_int), value :: base, use_accelerator
      type(c_ptr), value :: options
      type(krylith_system_result), intent(inout) :: results(*)
    end function
    integer(c_int) function c_eigenpairs(matrix, mass, options, largest, values, vectors) &
      bind(c, name="krylith_eigenpairs")
      import
      type(c_ptr), value :: matrix, mass, options
      integer(c_int), value :: largest
      type(c_array), value :: values, vectors
    end function
    integer(c_int) function c_estimate_spectrum(matrix, options, smallest, largest) &
      bind(c, name="krylith_estimate_spectrum")
      import
      type(c_ptr), value :: matrix, options
      real(c_double), intent(inout) :: smallest, largest
    end function
  end interface

contains

  function krylith_last_error() result(text)
    character(:), allocatable :: text
    call copy_text(c_last_error(), text)
  end function

  function krylith_summary(result) result(text)
    type(krylith_result), intent(in), target :: result
    character(:), allocatable :: text
    type(c_ptr) :: address
    address = c_loc(result%summary)  ! As an argument, gfortran 12 would pass it with a length.
    call copy_text(address, text)
  end function

  integer function krylith_set_backend(name, threads, stream) result(status)
    character(*), intent(in) :: name
    integer, intent(in), optional :: threads
    type(c_ptr), intent(in), optional :: stream
    status = c_set_backend(trim(name)//c_null_char, integer_or(0, threads), pointer_or_null(stream))
  end function

  integer function krylith_backend_description(text) result(status)
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_backend_description(address)
    call copy_text(address, text)
  end function

  ! The handle keeps its value, so that a later use is reported as that of a destroyed one.
  integer function krylith_destroy(object) result(status)
    class(handle_owner), intent(in) :: object
    status = c_destroy(object%handle)
  end function

  ! `values` is used in place: it must be a target or a pointer, and outlive the matrix and its solvers.
  integer function krylith_matrix_from_csr(rows, cols, row_offsets, columns, values, matrix, base) result(status)
    class(*), intent(in) :: rows, cols
    class(*), intent(in), target :: row_offsets(..), columns(..), values(..)
    type(krylith_matrix), intent(inout) :: matrix
    integer, intent(in), optional :: base
    status = c_from_csr(size_of(rows), size_of(cols), described(row_offsets), described(columns), &
                        described(values), integer_or(1, base), matrix%handle)
  end function

  integer function krylith_matrix_from_coo(rows, cols, row_indices, columns, values, matrix, base) result(status)
    class(*), intent(in) :: rows, cols
    class(*), intent(in), target :: row_indices(..), columns(..), values(..)
    type(krylith_matrix), intent(inout) :: matrix
    integer, intent(in), optional :: base
    status = c_from_coo(size_of(rows), size_of(cols), described(row_indices), described(columns), &
                        described(values), integer_or(1, base), matrix%handle)
  end function

  integer function krylith_matrix_read(path, type, matrix) result(status)
    character(*), intent(in) :: path
    integer, intent(in) :: type
    type(krylith_matrix), intent(inout) :: matrix
    status = c_read(trim(path)//c_null_char, int(type, c_int32_t), matrix%handle)
  end function

  integer function krylith_matrix_write(matrix, path) result(status)
    type(krylith_matrix), intent(in) :: matrix
    character(*), intent(in) :: path
    status = c_write(matrix%handle, trim(path)//c_null_char)
  end function

  integer function krylith_matrix_shape(matrix, rows, cols, nonzeros) result(status)
    type(krylith_matrix), intent(in) :: matrix
    integer, intent(out) :: rows, cols
    integer(c_int64_t), intent(out), optional :: nonzeros
    integer(c_int64_t) :: sizes(2)
    sizes = 0
    status = c_shape(matrix%handle, sizes(1), sizes(2), nonzeros)
    rows = int(sizes(1))
    cols = int(sizes(2))
  end function

  integer function krylith_matrix_move_to_accelerator(matrix) result(status)
    type(krylith_matrix), intent(in) :: matrix
    status = c_move_to_accelerator(matrix%handle)
  end function

  integer function krylith_matrix_values_changed(matrix) result(status)
    type(krylith_matrix), intent(in) :: matrix
    status = c_values_changed(matrix%handle)
  end function

  ! The shape is (dimensions, nodes) or (nodes, dimensions): the smaller extent counts the dimensions.
  integer function krylith_matrix_set_coordinates(matrix, coordinates) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(in), target :: coordinates(..)
    type(c_array) :: array
    array = described(coordinates)
    status = c_set_coordinates(matrix%handle, array, int(min(array%rows, array%columns), c_int), &
                               merge(1_c_int, 0_c_int, array%rows <= array%columns))
  end function

  integer function krylith_matrix_set_near_null_space(matrix, vectors) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(in), target :: vectors(..)
    status = c_set_near_null_space(matrix%handle, described(vectors))
  end function

  integer function krylith_matrix_apply(matrix, x, y) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(in), target :: x(..)
    class(*), intent(inout), target :: y(..)
    status = c_matrix_apply(matrix%handle, described(x), described(y))
  end function

  integer function krylith_options_create(options, json) result(status)
    type(krylith_options), intent(inout) :: options
    character(*), intent(in), optional :: json
    if (present(json)) then
      status = c_options_create(json//c_null_char, options%handle)
    else
      status = c_options_create("{}"//c_null_char, options%handle)
    end if
  end function

  integer function krylith_options_read(path, options) result(status)
    character(*), intent(in) :: path
    type(krylith_options), intent(inout) :: options
    status = c_options_read(trim(path)//c_null_char, options%handle)
  end function

  integer function krylith_options_set(options, name, value) result(status)
    type(krylith_options), intent(in) :: options
    character(*), intent(in) :: name, value
    status = c_options_set(options%handle, trim(name)//c_null_char, trim(adjustl(value))//c_null_char)
  end function

  integer function krylith_options_to_json(options, json) result(status)
    type(krylith_options), intent(in) :: options
    character(:), allocatable, intent(out) :: json
    status = ask_for_text(c_options_to_json, options%handle, json)
  end function

  integer function krylith_options_set_monitor(options, monitor, context, interval) result(status)
    type(krylith_options), intent(in) :: options
    procedure(krylith_monitor) :: monitor
    type(c_ptr), intent(in), optional :: context
    integer, intent(in), optional :: interval
    status = c_set_monitor(options%handle, c_funloc(monitor), pointer_or_null(context), integer_or(1, interval))
  end function

  integer function krylith_solve(matrix, b, x, result, options) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(in), target :: b(..)
    class(*), intent(inout), target :: x(..)
    type(krylith_result), intent(inout), optional :: result
    type(krylith_options), intent(in), optional :: options
    status = c_solve(matrix%handle, options_or_null(options), described(b), described(x), result)
  end function

  integer function krylith_solver_create(matrix, solver, options) result(status)
    type(krylith_matrix), intent(in) :: matrix
    type(krylith_solver), intent(inout) :: solver
    type(krylith_options), intent(in), optional :: options
    status = c_solver_create(matrix%handle, options_or_null(options), solver%handle)
  end function

  integer function krylith_solver_solve(solver, b, x, result) result(status)
    type(krylith_solver), intent(in) :: solver
    class(*), intent(in), target :: b(..)
    class(*), intent(inout), target :: x(..)
    type(krylith_result), intent(inout), optional :: result
    status = c_solver_solve(solver%handle, described(b), described(x), result)
  end function

  integer function krylith_solver_update(solver, matrix) result(status)
    type(krylith_solver), intent(in) :: solver
    type(krylith_matrix), intent(in) :: matrix
    status = c_solver_update(solver%handle, matrix%handle)
  end function

  integer function krylith_solver_explanation(solver, text) result(status)
    type(krylith_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: text
    status = ask_for_text(c_explanation, solver%handle, text)
  end function

  integer function krylith_solver_configuration(solver, json) result(status)
    type(krylith_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: json
    status = ask_for_text(c_configuration, solver%handle, json)
  end function

  integer function krylith_preconditioner_create(matrix, preconditioner, options) result(status)
    type(krylith_matrix), intent(in) :: matrix
    type(krylith_preconditioner), intent(inout) :: preconditioner
    type(krylith_options), intent(in), optional :: options
    status = c_preconditioner_create(matrix%handle, options_or_null(options), preconditioner%handle)
  end function

  integer function krylith_preconditioner_apply(preconditioner, r, z) result(status)
    type(krylith_preconditioner), intent(in) :: preconditioner
    class(*), intent(in), target :: r(..)
    class(*), intent(inout), target :: z(..)
    status = c_preconditioner_apply(preconditioner%handle, described(r), described(z))
  end function

  integer function krylith_wait_for_stream(stream) result(status)
    type(c_ptr), intent(in) :: stream
    status = c_wait_for_stream(stream)
  end function

  ! elements(:, e) lists the unknowns of element e, whose matrix will be values(:, :, e).
  integer function krylith_assembler_from_elements(unknowns, elements, assembler, base) result(status)
    class(*), intent(in) :: unknowns
    class(*), intent(in), target :: elements(..)
    type(krylith_assembler), intent(inout) :: assembler
    integer, intent(in), optional :: base
    status = c_from_elements(size_of(unknowns), described(elements), integer_or(1, base), 1_c_int, assembler%handle)
  end function

  integer function krylith_assembler_from_triplets(rows, cols, row_indices, columns, assembler, base) result(status)
    class(*), intent(in) :: rows, cols
    class(*), intent(in), target :: row_indices(..), columns(..)
    type(krylith_assembler), intent(inout) :: assembler
    integer, intent(in), optional :: base
    status = c_from_triplets(size_of(rows), size_of(cols), described(row_indices), described(columns), &
                             integer_or(1, base), assembler%handle)
  end function

  integer function krylith_assembler_matrix(assembler, values, matrix) result(status)
    type(krylith_assembler), intent(in) :: assembler
    class(*), intent(in), target :: values(..)
    type(krylith_matrix), intent(inout) :: matrix
    status = c_assemble_matrix(assembler%handle, described(values), matrix%handle)
  end function

  integer function krylith_assembler_refill(assembler, values, matrix) result(status)
    type(krylith_assembler), intent(in) :: assembler
    class(*), intent(in), target :: values(..)
    type(krylith_matrix), intent(in) :: matrix
    status = c_refill(assembler%handle, described(values), matrix%handle)
  end function

  integer function krylith_assembler_vector(assembler, values, b) result(status)
    type(krylith_assembler), intent(in) :: assembler
    class(*), intent(in), target :: values(..)
    class(*), intent(inout), target :: b(..)
    status = c_assemble_vector(assembler%handle, described(values), described(b))
  end function

  integer function krylith_dirichlet_create(matrix, fixed, conditions, base) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(in), target :: fixed(..)
    type(krylith_dirichlet), intent(inout) :: conditions
    integer, intent(in), optional :: base
    status = c_dirichlet_create(matrix%handle, described(fixed), integer_or(1, base), conditions%handle)
  end function

  integer function krylith_dirichlet_eliminate(conditions) result(status)
    type(krylith_dirichlet), intent(in) :: conditions
    status = c_eliminate(conditions%handle)
  end function

  integer function krylith_dirichlet_impose(conditions, values, b) result(status)
    type(krylith_dirichlet), intent(in) :: conditions
    class(*), intent(in), target :: values(..)
    class(*), intent(inout), target :: b(..)
    status = c_impose(conditions%handle, described(values), described(b))
  end function

  ! values(:, k), b(:, k) and x(:, k) belong to system k.
  integer function krylith_solve_batch(row_offsets, columns, values, b, x, results, options, use_accelerator, base) &
    result(status)
    class(*), intent(in), target :: row_offsets(..), columns(..), values(..), b(..)
    class(*), intent(inout), target :: x(..)
    type(krylith_system_result), allocatable, intent(out) :: results(:)
    type(krylith_options), intent(in), optional :: options
    logical, intent(in), optional :: use_accelerator
    integer, intent(in), optional :: base
    type(c_array) :: matrices
    matrices = described(values)
    allocate (results(matrices%columns))
    status = c_solve_batch(described(row_offsets), described(columns), matrices, integer_or(1, base), &
                           options_or_null(options), flag(use_accelerator), described(b), described(x), results)
  end function

  integer function krylith_eigenpairs(matrix, values, vectors, mass, options, largest) result(status)
    type(krylith_matrix), intent(in) :: matrix
    class(*), intent(inout), target :: values(..), vectors(..)
    type(krylith_matrix), intent(in), optional :: mass
    type(krylith_options), intent(in), optional :: options
    logical, intent(in), optional :: largest
    type(c_ptr) :: mass_handle
    mass_handle = c_null_ptr
    if (present(mass)) mass_handle = mass%handle
    status = c_eigenpairs(matrix%handle, mass_handle, options_or_null(options), flag(largest), described(values), &
                          described(vectors))
  end function

  integer function krylith_estimate_spectrum(matrix, smallest, largest, options) result(status)
    type(krylith_matrix), intent(in) :: matrix
    real(c_double), intent(out) :: smallest, largest
    type(krylith_options), intent(in), optional :: options
    status = c_estimate_spectrum(matrix%handle, options_or_null(options), smallest, largest)
  end function

  ! The last extent counts the columns. What the C API cannot take gets no type, which it then reports.
  type(c_array) function described(values) result(array)
    class(*), intent(in), target :: values(..)
    class(*), allocatable, target :: sample(:)
    select rank (values)
    rank (0)
      select type (values)
      type is (krylith_device_array)
        array = c_array(values%data, values%rows, values%columns, values%type, 1)
      end select
    rank (1)
      if (size(values) == 0) then
        allocate (sample(1), mold=values)
        array = element(sample(1))
      else
        array = element(values(1))
        call require_place(values(size(values, 1, c_int64_t)), size(values, 1, c_int64_t) - 1, array)
      end if
      array%rows = size(values, 1, c_int64_t)
    rank (2)
      if (size(values, kind=c_int64_t) == 0) return
      array = element(values(1, 1))
      array%rows = size(values, 1, c_int64_t)
      array%columns = size(values, 2, c_int64_t)
      call require_place(values(array%rows, 1), array%rows - 1, array)
      call require_place(values(1, array%columns), array%rows*(array%columns - 1), array)
    rank (3)
      if (size(values, kind=c_int64_t) == 0) return
      array = element(values(1, 1, 1))
      array%rows = size(values, 1, c_int64_t)*size(values, 2, c_int64_t)
      array%columns = size(values, 3, c_int64_t)
      call require_place(values(size(values, 1), 1, 1), size(values, 1, c_int64_t) - 1, array)
      call require_place(values(size(values, 1), size(values, 2), 1), array%rows - 1, array)
      call require_place(values(1, 1, array%columns), array%rows*(array%columns - 1), array)
    end select
  end function

  ! Takes the type from an array that has gaps or runs backwards, as a section may.
  subroutine require_place(value, position, array)
    class(*), intent(in), target :: value
    integer(c_int64_t), intent(in) :: position
    type(c_array), intent(inout) :: array
    type(c_array) :: found
    found = element(value)
    if (transfer(found%data, 0_c_intptr_t) - transfer(array%data, 0_c_intptr_t) /= &
        position*(storage_size(value)/8)) array%type = 0
  end subroutine

  type(c_array) function element(value) result(array)
    class(*), intent(in), target :: value
    select type (value)
    type is (real(c_float))
      array = c_array(c_loc(value), type=krylith_float)
    type is (real(c_double))
      array = c_array(c_loc(value), type=krylith_double)
    type is (complex(c_float_complex))
      array = c_array(c_loc(value), type=krylith_complex_float)
    type is (complex(c_double_complex))
      array = c_array(c_loc(value), type=krylith_complex_double)
    type is (integer(c_int32_t))
      array = c_array(c_loc(value), type=krylith_int32)
    type is (integer(c_int64_t))
      array = c_array(c_loc(value), type=krylith_int64)
    end select
  end function

  ! An integer of either width. Anything else is -1, which no size can be.
  integer(c_int64_t) function size_of(number)
    class(*), intent(in) :: number
    size_of = -1
    select type (number)
    type is (integer(c_int32_t))
      size_of = number
    type is (integer(c_int64_t))
      size_of = number
    end select
  end function

  integer(c_int) function integer_or(default, given)
    integer, intent(in) :: default
    integer, intent(in), optional :: given
    integer_or = int(default, c_int)
    if (present(given)) integer_or = int(given, c_int)
  end function

  integer(c_int) function flag(given)
    logical, intent(in), optional :: given
    flag = 0
    if (present(given)) flag = merge(1_c_int, 0_c_int, given)
  end function

  type(c_ptr) function pointer_or_null(given)
    type(c_ptr), intent(in), optional :: given
    pointer_or_null = c_null_ptr
    if (present(given)) pointer_or_null = given
  end function

  type(c_ptr) function options_or_null(given)
    type(krylith_options), intent(in), optional :: given
    options_or_null = c_null_ptr
    if (present(given)) options_or_null = given%handle
  end function

  integer function ask_for_text(ask, handle, text) result(status)
    procedure(to_text) :: ask
    type(c_ptr), intent(in) :: handle
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    address = c_null_ptr
    status = ask(handle, address)
    call copy_text(address, text)
  end function

  subroutine copy_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_length(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end subroutine

end module
