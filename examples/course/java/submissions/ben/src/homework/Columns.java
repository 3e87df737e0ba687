package homework;

class Columns {
    static int room(int[][] board, int column) {
        int room = 0;
        for (int[] row : board) {
            room += row[column] == 0 ? 1 : 0;
        }
        return room;
    }
}
