static const double pixels[10 * 784] = {0.5};
static const double weights[128 * 784] = {0.25};
