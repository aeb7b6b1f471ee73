# cube_neo_hookean.yaml, with the material typed as a formula.
dm_plex_box_faces: [2, 2, 2]
degree: 2

model: energy
energy: mu/2*(I1 - 3) - mu*log(J) + lambda/2*log(J)^2
parameters: {mu: 1, lambda: 4}

bc_clamp: 6
bc_traction:
  5: [0, 0, -0.5]

expect:
  strain_energy: [0.2124627916, 1e-8]
  reactions_6_0: [0, 0, 1e-8]
  reactions_6_2: [0.5, 1e-8]
