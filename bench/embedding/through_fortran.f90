! The benchmark's solves, as a Fortran program would make them. See through_c.c; here the indices count from 1.
integer(c_int) function solve_in_fortran(n, offsets, columns, values, b, x, count) result(status) bind(c)
  use, intrinsic :: iso_c_binding
  use krylith
  implicit none
  integer(c_int), value :: n, count
  integer(c_int), intent(in) :: offsets(n + 1), columns(offsets(n + 1) - 1)
  real(c_double), intent(in), target :: values(offsets(n + 1) - 1), b(n)
  real(c_double), intent(inout) :: x(n, count)
  type(krylith_matrix) :: a
  type(krylith_solver) :: solver
  type(krylith_result) :: result
  integer :: k, ignored

  status = krylith_matrix_from_csr(n, n, offsets, columns, values, a)
  if (status == krylith_ok) status = krylith_solver_create(a, solver)
  do k = 1, count
    if (status == krylith_ok) status = krylith_solver_solve(solver, b, x(:, k), result)
  end do
  ignored = krylith_destroy(solver)
  ignored = krylith_destroy(a)
end function
