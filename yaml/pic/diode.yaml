# A thin gas of electrons at rest between two plates, which pull them along x with an acceleration of 1. By t = 1 those
# that began beyond x = 1/2 are absorbed, and the others have the speed 1.
dm_plex:
  dim: 2
  box_faces: [4, 4]
degree: 2
pc_type: jacobi

bc_dirichlet:
  4: 0
  2: 1
bc_absorb: 2

species:
  electrons:
    density: 1e-8
    points_per_cell: 16
dt: 0.1
max_time: 1

expect:
  particles: [128, 0, 2]
  absorbed: [128, 0, 2]
  field_energy: [0.5, 1e-7]
  kinetic_energy: [0.25e-8, 0.02]
  late_compilations: [0, 0]
