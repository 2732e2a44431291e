! A linear reservoir: rain fills a store, and a fixed part of the store flows out each day.
program reservoir
  implicit none
  real(8) :: residence_days = 5, runoff_share = 0.5, store = 0, rain
  integer :: days = 30, day, settings, forcing, table
  namelist /catchment/ residence_days, runoff_share, days

  open (newunit=settings, file='catchment.nml', status='old', action='read')
  read (settings, nml=catchment)
  open (newunit=forcing, file='rain.txt', status='old', action='read')
  open (newunit=table, file='flow.out', action='write')

  write (table, '(a5, 2a16)') 'Day', 'Store', 'Flow'
  write (table, '(i5, 2d16.8)') 0, store, 0d0
  do day = 1, days
    read (forcing, *) rain
    ! The exact solution over one day of steady rain.
    store = runoff_share*rain*residence_days + (store - runoff_share*rain*residence_days)*exp(-1/residence_days)
    write (table, '(i5, 2d16.8)') day, store, store/residence_days
  end do
end program
