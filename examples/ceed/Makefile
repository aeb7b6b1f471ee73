# The program reads poisson.h when it runs, by the path that the compiler saw. A whole path works from any folder.
poisson: poisson.c poisson.h
	$(CC) $(CFLAGS) "$(CURDIR)/poisson.c" $(shell pkg-config --cflags --libs sinter) -o $@
