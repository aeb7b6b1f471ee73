# Heat through 0.2 m of brick and 0.1 m of insulation, 1 m high, from 20 C inside to 0 C outside.
# The resistances 0.2/0.8 and 0.1/0.04 add to 2.75, so the energy is 20^2 / 2.75.
dm_plex_filename: wall.msh
dm_refine: 1
degree: 2

# The group wall is all cells, and the later material holds.
material:
  wall: {conductivity: 0.8}
  insulation: {conductivity: 0.04}
bc_dirichlet:
  inside: 20
  outside: 0

expect:
  volume: [0.3, 1e-12]
  energy: [145.45454545454545, 1e-9]
