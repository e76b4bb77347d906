! Poisson's equation on the unit square, from 1-based CSR. The error must fall as the square of the spacing.
program poisson
  use, intrinsic :: iso_fortran_env, only: real64
  use krylith
  implicit none
  real(real64) :: coarse, fine, order

  coarse = largest_error(31)
  fine = largest_error(63)
  order = log(coarse/fine)/log(2.0_real64)
  print "('order of convergence ', f4.2)", order
  if (.not. abs(order - 2) < 0.1) error stop "the order should be 2"

contains

  real(real64) function largest_error(edge)
    integer, intent(in) :: edge
    real(real64), parameter :: pi = acos(-1.0_real64)
    integer, allocatable :: offsets(:), columns(:)
    real(real64), allocatable, target :: values(:)
    real(real64), allocatable :: exact(:), b(:), u(:)
    type(krylith_matrix) :: a
    type(krylith_result) :: result
    real(real64) :: h, x, y
    integer :: n, i, j, row, k, s, neighbours(5)
    logical :: inside(5)

    n = edge**2
    h = 1.0_real64/(edge + 1)
    allocate (offsets(n + 1), columns(5*n - 4*edge), values(5*n - 4*edge), exact(n), b(n))
    k = 1
    do j = 1, edge
      do i = 1, edge
        row = (j - 1)*edge + i
        offsets(row) = k
        neighbours = row + [-edge, -1, 0, 1, edge]
        inside = [j > 1, i > 1, .true., i < edge, j < edge]
        do s = 1, 5
          if (.not. inside(s)) cycle
          columns(k) = neighbours(s)
          values(k) = merge(4, -1, s == 3)/h**2
          k = k + 1
        end do
        x = i*h
        y = j*h
        exact(row) = sin(pi*x)*y*(1 - y)
        b(row) = pi**2*exact(row) + 2*sin(pi*x)
      end do
    end do
    offsets(n + 1) = k

    allocate (u(n), source=0.0_real64)
    call check(krylith_matrix_from_csr(n, n, offsets, columns, values, a))
    call check(krylith_matrix_move_to_accelerator(a))  ! The GPU, if there is one
    call check(krylith_solve(a, b, u, result))
    call check(krylith_destroy(a))
    print "(a)", krylith_summary(result)
    largest_error = maxval(abs(u - exact))
  end function

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= krylith_ok) error stop krylith_last_error()
  end subroutine

end program
