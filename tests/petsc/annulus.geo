// The gap between circles of radii 1 and 2, in 8 x 32 quadratic cells.
Point(1) = {0, 0, 0};
For i In {0:3}
  Point(10 + i) = {Cos(i * Pi / 2), Sin(i * Pi / 2), 0};
  Point(20 + i) = {2 * Cos(i * Pi / 2), 2 * Sin(i * Pi / 2), 0};
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:3}
  j = (i + 1) % 4;
  Circle(10 + i) = {10 + i, 1, 10 + j};
  Circle(20 + i) = {20 + i, 1, 20 + j};
  Curve Loop(1 + i) = {30 + i, 20 + i, -(30 + j), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Transfinite Curve{:} = 9;
Transfinite Surface{:};
Recombine Surface{:};
Physical Curve("body") = {10:13};
Physical Curve("wall") = {20:23};
Physical Surface("fluid") = {1:4};
Mesh.ElementOrder = 2;
