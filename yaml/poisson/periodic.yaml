# A periodic square of triangles. Nothing fixes the constant, so the answer is the one with zero mean.
dm_plex:
  dim: 2
  simplex: true
  box_faces: [4, 4]
  box_bd: [periodic, periodic]
dm_refine: 1
degree: 4
pc_pmg_degrees: 1

exact: sin(2*pi*x) * cos(2*pi*y)
source: 8 * pi^2 * sin(2*pi*x) * cos(2*pi*y)

expect:
  dofs: [1024, 0]
  volume: [1, 1e-12]
  energy: [19.739208802178716, 1e-6] # 2 pi^2
  max_l2_error: 5e-5
