# A vacuum diode of 1 cm at 1 kV. Electrons of 10 eV are injected with the current of Child and Langmuir's law.
units: si
dm_plex:
  dim: 1
  box_faces: 64
  box_upper: 0.01
degree: 1

bc_dirichlet:
  1: 0
  2: 1000
bc_absorb: [1, 2]
bc_inject:
  1:
    flux: 738.060 / 1.602176634e-19
    drift: 1.875537e6
species:
  electrons:
    weight: 738.060 / 1.602176634e-19 * 4e-12 / 20

dt: 4e-12
max_time: 16e-9
average_from: 8e-9
probe:
  middle: 0.005

# From the steady equation for the potential. All electrons arrive.
expect:
  probes_middle_potential: [402.082, 0.003]
  currents_2_electrons: [-738.060, 0.003]
  currents_1_electrons: [0, 0]
