# Rivlin's torsion: an incompressible rod of radius R = 1 and length 2 is twisted by tau = 0.5 for each unit of length.
dm_plex_filename: ../meshes/rod.msh
model: mooney-rivlin
mu_1: 1
mu_2: 0.5
nu: 0.5

bc_clamp:
  base: {}
  top: {rotate: [0, 0, 1, 1]}

# The axial force is -pi (mu_1 + 2 mu_2) tau^2 R^4 / 4. The torque pi (mu_1 + mu_2) tau R^4 / 2 grows as the angle does, so
# the energy is half of it.
expect:
  reactions_top_2: [-0.392699, 5e-3]
  strain_energy: [1.178097 / 2, 5e-3]
