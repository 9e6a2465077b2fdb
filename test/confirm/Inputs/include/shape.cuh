struct Shape {
  char layout;
  int width;
  const float *bias;
};
