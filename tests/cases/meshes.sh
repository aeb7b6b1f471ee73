# Mesh files as users have them. The cases under meshes/ are written like those under outcomes/, and one that must give a
# warning has a line "# Warns: PATTERN". tests/read looks at the readers themselves.

list_meshes() {
  list_folder meshes mesh
  printf 'mesh_options/%s\n' 1 3
}

# test_mesh CASE RANKS
test_mesh() {
  local file=$here/meshes/$1.yaml pattern
  pattern=$(sed -n 's/^# Warns: //p' "$file")
  expect_outcome "$file" "$2" 2>warnings || { cat warnings && return 1; }
  [ -z "$pattern" ] || [ "$(grep -cE -- "$pattern" warnings)" = 1 ]
}

# The options for files, and PETSc's own on a file that Sinter has read.
test_mesh_options() {
  backend=/cpu/self/ref
  local sides=(-bc_dirichlet "left,right" -bc_dirichlet_right 1)
  app poisson "$1" -dm_plex_filename "$here/meshes/matching_sides.msh" -dm_plex_gmsh_periodic 0 "${sides[@]}" -expect_energy 1,1e-8
  app poisson "$1" -dm_plex_filename "$here/meshes/hanging_node.msh" -mesh_slits "${sides[@]}" -expect_volume 2,1e-12 2>err
  [ "$(grep -c 'such a slit' err)" = 1 ]
  app poisson "$1" -dm_plex_filename "$here/meshes/partitioned.msh" -dm_extrude 2 -dm_plex_transform_extrude_thickness 3 \
    -dm_plex_transform_extrude_use_tensor 0 -source 1 -reaction 1 -degree 1 -expect_volume 3,1e-10
  app poisson "$1" -dm_plex_filename "$here/meshes/parametric.msh" -dm_distribute_overlap 1 -dm_refine 1 "${sides[@]}" \
    -dm_plex_gmsh_use_regions -expect_energy 1,1e-8
  fails_once poisson "$1" "no group 'pin'" -options_file "$here/meshes/loose_point.yaml" -dm_distribute_overlap 1
}
