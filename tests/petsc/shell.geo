// The gap between spheres of radii 1 and 2, in six blocks of 4 x 4 x 4 quadratic cells.
Point(1) = {0, 0, 0};
corner_x[] = {1, -1, -1, 1};
corner_y[] = {1, 1, -1, -1};
For r In {1:2}
  s = r / Sqrt(3);
  For i In {0:3}
    Point(10 * r + i) = {s * corner_x[i], s * corner_y[i], s};
  EndFor
  For i In {0:3}
    Circle(10 * r + i) = {10 * r + i, 1, 10 * r + (i + 1) % 4};
  EndFor
  Curve Loop(r) = {10 * r:10 * r + 3};
  Surface(r) = {r} In Sphere {1};
EndFor
For i In {0:3}
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:3}
  Curve Loop(3 + i) = {30 + i, 20 + i, -(30 + (i + 1) % 4), -(10 + i)};
  Plane Surface(3 + i) = {3 + i};
EndFor
Surface Loop(1) = {1:6};
Volume(1) = {1};
For i In {1:3}
  Rotate {{1, 0, 0}, {0, 0, 0}, i * Pi / 2} { Duplicata { Volume{1}; } }
EndFor
Rotate {{0, 1, 0}, {0, 0, 0}, Pi / 2} { Duplicata { Volume{1}; } }
Rotate {{0, 1, 0}, {0, 0, 0}, -Pi / 2} { Duplicata { Volume{1}; } }
Transfinite Curve{:} = 5;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
body[] = Surface In BoundingBox {-1.1, -1.1, -1.1, 1.1, 1.1, 1.1};
wall[] = Abs(CombinedBoundary { Volume{:}; });
wall[] -= body[];
Physical Surface("body") = {body[]};
Physical Surface("wall") = {wall[]};
Physical Volume("fluid") = {Volume{:}};
Mesh.ElementOrder = 2;
