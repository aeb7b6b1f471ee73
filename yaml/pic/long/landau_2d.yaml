# Landau damping at k = 0.5. Theory: frequency 1.415662, rate -0.153359.
dm_plex:
  dim: 2
  box_faces: [16, 4]
  box_upper: [12.566370614359172, 0.2]
  box_bd: [periodic, periodic]
mesh_distort: 0.3
degree: 2

species:
  electrons:
    density: 1 + 0.01 * cos(0.5 * x)
    thermal_speed: 1
    points_per_cell: 16384
dt: 0.1
max_time: 15.5
fit: peaks
fit_window: [2, 15]

expect:
  fit_frequency: [1.415662, 0.01]
  fit_rate: [-0.153359, 0.05]
  late_compilations: [0, 0]
