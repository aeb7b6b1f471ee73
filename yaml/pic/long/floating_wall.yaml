# A plasma flows from a source at x = 0 to a wall that keeps its charge, until both species arrive at the same rate.
dm_plex:
  dim: 1
  box_faces: 80
  box_upper: 20
degree: 1

bc_dirichlet: 1
bc_absorb: 1
bc_floating: 2
bc_inject:
  1:
    species: [electrons, ions]
    flux: [0.797885, 0.186459]
species:
  electrons: {temperature: 1, weight: 1/250}
  ions: {charge: 1, mass: 100, temperature: 1, weight: 1/250}

dt: 0.05
max_time: 1500
average_from: 750
probe:
  wall: 20
  middle: 10

# The wall is at the logarithm of the ratio of the fluxes.
expect:
  probes_wall_potential: [-1.45375, 0.02]
  probes_middle_potential: [-0.32, 0, 0.04]
  currents_2_ions: [0.186459, 0.02]
  currents_2_electrons: [-0.186459, 0.02]
