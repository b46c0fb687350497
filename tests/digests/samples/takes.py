TAKES = 1, 2, 3
