# The tests of sinter-elasticity's material points and modes, besides their cases. See run.
# shellcheck shell=bash disable=SC2154

list_points() {
  printf '%s\n' {bad_points,stressed_modes}/1
  printf '%s\n' long/{flying_points,plastic_points,rubber_points,voxel_layers,stiff_column,points_growth,rubber_modes,sliding}/1
  printf '%s\n' long/{flying_points,voxel_layers,points_restart}/3
}

square=(-method mpm -dm_plex_dim 2 -dm_plex_box_faces "4,4" -expect_fallbacks "0,0")

# A disc is thrown across the mesh, and keeps its shape.
test_flying_points() {
  app elasticity "$1" "${square[@]}" -dm_plex_box_faces 12,12 -region '(x - 0.2)^2 + (y - 0.5)^2 < 0.02' -model neo-hookean \
    -E 100 -nu 0.3 -density 1 -gravity 0,-2 -initial_velocity 0.6,0.9 -analysis dynamic -dt 0.05 -max_time 1 \
    -expect_mean_displacement_0 0.6,1e-4 -expect_mean_displacement_1 -0.1,1e-3 -expect_mean_velocity_1 -1.1,1e-4 \
    -expect_max_strain_energy 1e-8 -expect_late_compilations 0,0
  # A bar swings in its first mode.
  app elasticity "$1" "${square[@]}" -dm_plex_box_faces 16,1 -E 1 -nu 0 -density 1 -bc_roller 4,1,3 -analysis dynamic \
    -initial_velocity '0.001*sin(pi*x/2),0' -dt 0.02 -max_time 1 -expect_mean_displacement_0 '0.004/pi^2,0.003' -output u.vtu
  grep -aq 'Name="velocity"' u.vtu
}

# Between smooth walls the strain is uniform, and the stress is K e + (2/3) s, with s the yield stress after hardening.
test_plastic_points() {
  local e='log(0.8)'
  app elasticity "$1" "${square[@]}" -model j2-finite -E 260 -nu 0.3 -yield_stress 5 -hardening 30 -bc_roller 1,2,4 -bc_slip 3 \
    -bc_slip_3_components 1 -bc_slip_3_translate -0.2 -num_steps 4 -expect_max_plastic_strain "(-200*$e - 5)/330,1e-7" \
    -expect_reactions_3_1 "(650/3*$e - 2/3*(5 + 30*(-200*$e - 5)/330))/0.8,1e-7"
}

# Rubber that cannot be compressed is pulled by a tenth, in a mesh that has room at its side.
test_rubber_points() {
  app elasticity "$1" "${square[@]}" -degree 2 -model neo-hookean -E 3 -nu 0.5 -bc_roller 1,4 -bc_slip 3 -bc_slip_3_components 1 \
    -bc_slip_3_translate 0.1 -num_steps 2 -expect_reactions_3_1 '(1.1^2 - 1.1^-2)/1.1,0.02'
}

# Two layers carry one stress, and a third of the voxels is empty.
test_voxel_layers() {
  printf '2 3 2\r\n1 1 0\r\n2 2 0\r\n' >scan.txt
  app elasticity "$1" "${square[@]}" -dm_plex_box_faces 6,4 -voxels scan.txt -nu 0 -material soft,hard -material_soft_labels 1 \
    -material_soft_E 1 -material_hard_labels 2 -material_hard_E 3 -bc_roller 1,4 -bc_slip 3 -bc_slip_3_components 1 \
    -bc_slip_3_translate -0.01 -expect_points 256,0 -expect_reactions_3_1 -0.01,1e-6
}

test_stiff_column() {
  local column=(-options_file "$data/yaml/elasticity/mpm_column.yaml" -E 1e6 -num_steps 20 -expect_probes_top_displacement_1 "-0.98667,0.025")
  app elasticity "$1" "${column[@]}" -expect_mean_displacement_1 -0.656669,0.01
  app elasticity "$1" "${column[@]}" -degree 2 -expect_mean_displacement_1 -0.656669,0.025
}

test_points_growth() {
  for refinements in 0 2; do
    app elasticity "$1" -method mpm -dm_plex_box_faces 8,8,8 -dm_refine $refinements -points_per_cell 8 -region 'x^2 + y^2 < 0.5' \
      -model neo-hookean -E 1 -nu 0.3 -bc_clamp 1,2 -bc_clamp_2_translate 0,0,-0.04 -num_steps 2 -report report.json >out
    echo "$(reported snes_iterations) $(reported ksp_iterations)"
  done | tee counts
  awk '{ each[NR] = $2 / $1 } END { exit !(NR == 2 && each[2] <= 16) }' counts
}

test_points_restart() {
  restarts "$1" 'strain_energy kinetic_energy max_plastic_strain mean_displacement_0' "${square[@]}" -dm_plex_box_faces 6,6 \
    -region '(x > 0.2)*(x < 0.6)*(y < 0.7)' -model j2-finite -E 1000 -nu 0.3 -yield_stress 10 -hardening 100 -density 1 -bc_clamp 1 \
    -analysis dynamic -initial_velocity '3*y,-y' -dt 0.02 -max_time 0.16 -expect_cutbacks 0,0 -expect_snes_iterations 37,0.25
}

test_bad_points() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local solid=(-method mpm -dm_plex_dim 2 -dm_plex_box_faces "2,2" -E 1 -nu 0.3 -bc_clamp 1)
  unsolved "$1" 'has no points' "${solid[@]}" -region 'x > 2'
  unsolved "$1" 'bc_pressure' "${solid[@]}" -bc_pressure 3 -bc_pressure_3 1
  unsolved "$1" 'outside the body' "${solid[@]}" -dm_plex_box_faces 8,8 -region 'y < 0.2' -probe p -probe_p 1,1
  echo '2 2 2 1 1 1' >scan.txt
  unsolved "$1" 'scan.txt.*3 labels for 2 by 2' "${solid[@]}" -voxels scan.txt -labels 1
  fails_once elasticity "$1" 'not held' "${solid[@]}" -dm_plex_box_faces 4,4 -region 'y > 0.5' -forcing_vec 0,-1
}

need_slepc() {
  if ! app elasticity 1 -ceed /cpu/self/ref -dm_plex_dim 2 -E 1 -nu 0 -density 1 -analysis modes -num_modes 1 >out 2>err; then
    grep 'has no SLEPc' err && skip "this PETSc has no SLEPc"
  fi
}

# A thin strip that is stretched by e swings as a string: f = sqrt(stress / density) / 2, in the lengths at rest.
test_stressed_modes() {
  need_slepc
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local strip=(-dm_plex_dim 2 -dm_plex_box_faces "64,1" -dm_plex_box_upper "1,0.001" -E 2 -nu 0 -analysis modes)
  app elasticity "$1" "${strip[@]}" -density 1 -model neo-hookean -bc_clamp 4,2 -bc_clamp_2_translate 0.25,0 -num_modes 2 -output u.vtu \
    -expect_frequencies_0 'sqrt(1 - 1/1.25^2)/2,0.006' -expect_frequencies_1 'sqrt(1 - 1/1.25^2),0.006'
  grep -aq mode_2 u.vtu
  unsolved "$1" 'needs a -density' "${strip[@]}" -bc_clamp 4
  unsolved "$1" 'room for only' "${strip[@]}" -density 1 -bc_clamp 4 -num_modes 1000
}

# The lowest modes of a square of rubber are waves of shear.
test_rubber_modes() {
  need_slepc
  app elasticity "$1" -dm_plex_dim 2 -dm_plex_box_faces 6,6 -degree 3 -E 2.9998 -nu 0.4999 -density 1 -bc_roller 1,2,3,4 -analysis modes \
    -num_modes 3 -expect_frequencies_0 'sqrt(2)/2,1e-4' -expect_frequencies_1 'sqrt(5)/2,1e-4' -expect_frequencies_2 'sqrt(5)/2,1e-4'
}

# Once the points that slide are known, each of Newton's steps doubles the digits.
test_sliding() {
  app elasticity "$1" -dm_plex_box_faces 3,3,1 -dm_plex_box_upper 1,1,0.3 -E 1 -nu 0.3 -bc_clamp 2 -bc_clamp_2_translate 0.05,0.03,-0.003 \
    -bc_contact 1 -bc_contact_1_normal 0,0,1 -bc_contact_1_friction 0.1 -ksp_rtol 1e-12 -snes_monitor >out
  awk '$2 == "SNES" { if ($1 == 0 && done) exit; n = $1; r[n] = $5; done = n > 1 }
    END { for (i = 2; i <= n; i++) if (r[i] < 1e-3 * r[i - 1] && r[i] / r[i - 1] < (r[i - 1] / r[i - 2])^1.5) ok = 1; exit !ok }' out
}
