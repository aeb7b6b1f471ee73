# An aluminium link that carries 5 kN, in millimetres, newtons and megapascals.
dm_plex_filename: ../meshes/link.msh
degree: 2

E: 70000
nu: 0.33

bc_clamp: left_eye
bc_traction:
  right_eye: [5000 / (2*pi*5 * 6), 0, 0]
probe:
  waist: [30, 6, 3]

# The cells follow the circle of the eye to 0.04%.
expect:
  reactions_left_eye_0: [-5000, 1e-3]
