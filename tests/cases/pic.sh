# The tests of sinter-pic besides its cases. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

list_pic() {
  local name
  for name in "$data"/yaml/pic/long/*.yaml; do echo "long/case/${name#"$data"/yaml/}/1"; done
  printf '%s\n' pic_restart pic_format_1 pic_output pic_series pic_bad_input
  printf '%s\n' long/pic_walls/{hex_sphere_cut/0.3,hex27_cylinder/2,tet10_cylinder/2,hex_periodic_grating/1}/2 \
    long/pic_walls/{quad_ring/0.2,quad9_nafems_le1/1000,tri_periodic_square/5,hex_truncated_cube/0.3}/2
}

plasma=(-dm_plex_dim 2 -dm_plex_box_faces "4,4" -dm_plex_box_bd "periodic,none" -mesh_distort 0.3 -pc_type jacobi
  -species e -species_e_density "1+0.3*cos(2*pi*x)" -species_e_thermal_speed 0.3 -species_e_points_per_cell 20
  -bc_absorb 1 -magnetic_field "0,0,1" -dt 0.05)

# pic_same_history A B ROWS
pic_same_history() {
  paste -d, "$1" "$2" | awk -F, -v rows="$3" '
    NR > 1 && NR <= rows + 1 { n++; for (i = 1; i <= 4; i++) if (($i - $(i + 4))^2 > (1e-7 * $i)^2) bad = $0 }
    END { if (bad != "" || n != rows) { print "the histories differ: " n " rows, " bad; exit 1 } }'
}

pic_refuses() { fails_once pic 1 "$@"; }

# The first release wrote this checkpoint at step 5, and this history of ten steps. Neither may be made again.
test_pic_format_1() {
  app pic 1 "${plasma[@]}" -max_time 0.5 -restart "$here/format_1.h5" -history_csv continued.csv
  pic_same_history "$here/format_1.csv" continued.csv 11
}

# A run is killed at whatever point it has reached once there is a checkpoint, and goes on with two ranks.
test_pic_restart() {
  "$bin/sinter-pic" -ceed "$backend" "${plasma[@]}" -max_time 1e5 -checkpoint state.h5 -checkpoint_interval 3 \
    -history_csv killed.csv >/dev/null &
  local process=$! steps end
  while [ ! -e state.h5 ] && kill -0 $process; do sleep 0.02; done
  kill -KILL $process
  wait $process || true
  steps=$(($(wc -l <killed.csv) + 10))
  end="$steps*0.05"
  app pic 2 "${plasma[@]}" -max_time "$end" -restart state.h5 -history_csv killed.csv -expect_late_compilations 0,0
  app pic 1 "${plasma[@]}" -max_time "$end" -history_csv whole.csv -report whole.json
  pic_same_history whole.csv killed.csv $((steps + 1))
  # Nor does the start depend on the ranks.
  app pic 2 "${plasma[@]}" -max_time 0.25 -history_csv parallel.csv
  pic_same_history whole.csv parallel.csv 6

  pic_refuses "state.h5: it is from another mesh" "${plasma[@]}" -restart state.h5 -dm_refine 1
  head -c 5000 state.h5 >short.h5
  pic_refuses "short.h5: it is damaged" "${plasma[@]}" -restart short.h5
  # A checkpoint that cannot be written, on a full disk too, leaves the last one.
  cp state.h5 kept.h5
  rm -f state.h5.partial
  ln -s /dev/full state.h5.partial
  pic_refuses "state.h5: No space left" "${plasma[@]}" -checkpoint state.h5
  mkdir state.h5.partial
  pic_refuses "cannot write the checkpoint state.h5" "${plasma[@]}" -checkpoint state.h5
  cmp state.h5 kept.h5
}

# test_pic_walls MESH SPEED RANKS: a neutral gas stays between reflecting walls, with its energy.
test_pic_walls() {
  need_meshes
  local gas=(-dm_plex_filename "$meshes/$1.msh" -degree 1 -pc_type jacobi -species gas -species_gas_charge 0
    -species_gas_thermal_speed "$2" -species_gas_points_per_cell 40)
  app pic "$3" "${gas[@]}" -max_time 10 -history_csv gas.csv
  awk -F, 'NR == 2 { energy = $3; count = $4 }
    NR > 2 && ($4 != count || ($3 / energy - 1)^2 > 1e-22) { print; exit 1 }' gas.csv
}

test_pic_output() {
  app pic 2 "${plasma[@]}" -max_time 0.2 -output run.vtu -output_interval 3 -expect_late_compilations 0,0
  [ "$(grep -c '"time"' run.vtu.series)" = 3 ]
  grep -q '"run_e_000003.vtu", "time": 0.15' run_e.vtu.series
  grep -aq 'NumberOfPoints="320"' run_e_000000.vtu
  grep -aq 'Name="e_density"' run_000004.vtu
  grep -aq 'Name="e_velocity_z"' run_000004.vtu
  # A list that cannot be written leaves the last one.
  cp run.vtu.series kept
  ln -s /dev/full run.vtu.series.partial
  pic_refuses "cannot write run.vtu.series" "${plasma[@]}" -max_time 0 -output run.vtu
  cmp run.vtu.series kept
}

test_pic_series() {
  local python=${SINTER_TEST_PYTHON:-python3} name
  "$python" -c 'import vtkmodules.vtkIOHDF' 2>/dev/null || skip "Python's vtk is absent; set SINTER_TEST_PYTHON"
  for name in run.vtu run.vtkhdf; do
    app pic 2 -dm_plex_dim 2 -dm_plex_box_faces 4,4 -dm_plex_box_bd periodic,none -pc_type jacobi -species e \
      -bc_dirichlet 1,3 -bc_dirichlet_3 1 -species_e_charge 0 -species_e_density 2 -species_e_drift 0.7,0,0.5 \
      -max_time 0.4 -output "$name" -output_interval 2
    "$python" "$here/plasma_output.py" "$name"
  done
}

test_pic_bad_input() {
  pic_refuses "-species_e_points_per_cell: 32000000000 particles are too many" "${plasma[@]}" \
    -species_e_points_per_cell 2000000000
  pic_refuses "-dt: it must be positive" -dt 0
  pic_refuses "-species_a_mass" -species a -species_a_mass 0
  pic_refuses "is negative" "${plasma[@]}" -species_e_density "x-0.5"
  pic_refuses "roof" "${plasma[@]}" -bc_reflect roof
  pic_refuses "-bc_dirichlet: the mesh has no group 'roof'" "${plasma[@]}" -bc_dirichlet roof
  app pic 1 "${plasma[@]}" -dt 1 -max_time 0 -species_e_thermal_speed 0.01 2>errors
  grep "plasma frequency" errors
  grep "Debye length" errors
}
