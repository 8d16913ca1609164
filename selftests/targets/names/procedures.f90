! SPDX-License-Identifier: GPL-2.0-only
! A module's procedure, an external one, a contained one, and an OpenMP region.
module solver
  interface
    subroutine mark(label) bind(c)
      integer, value :: label
    end subroutine
  end interface
contains
  subroutine relax()
    call mark(iachar('b'))
  end subroutine
end module

subroutine assemble()
  use solver
  call mark(iachar('c'))
end subroutine

subroutine spread_out()
  use solver
  !$omp parallel num_threads(1)
  call mark(iachar('e'))
  !$omp end parallel
end subroutine

program procedures
  use solver
  call relax()
  call assemble()
  call tidy()
  call spread_out()
contains
  subroutine tidy()
    call mark(iachar('d'))
  end subroutine
end program
