// Bit-fields reach a launch, one by one and as the word of a union.

union Shape {
  unsigned word;
  struct {
    unsigned short rows : 6, : 2, columns : 8;
    short bias : 4;
  };
};

constexpr Shape makeShape(int rows, int columns) {
  Shape shape = {};
  shape.rows = rows;
  shape.columns = columns;
  shape.bias = -2;
  return shape;
}

__global__ void fits(Shape shape) { // expect-proved
  __shared__ int cells[20];
  cells[(shape.word >> 8 & 255) + threadIdx.x] = 1;
}

__global__ void overruns(Shape shape) {
  __shared__ int cells[20];
  cells[(shape.word >> 8 & 255) + threadIdx.x] = 1; // expect: out-of-bounds (error)
}

struct Pair {
  unsigned low : 4, high : 4;
};

void run() {
  const Shape shape = makeShape(10, 12);
  fits<<<1, shape.rows + shape.bias>>>(shape);
  Pair pair{3, 9};
  overruns<<<1, pair.high>>>(shape);
}
