extern const short squares[4];
short square(long);

int main(void) { return square(2) != 4 || squares[3] != 9; }
