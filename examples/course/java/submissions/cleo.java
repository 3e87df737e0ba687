/* Mixes up rows and columns, and so crashes. */
public class Player {
    public int getMove(int[][] board) {
        int column = 6;
        while (board[column][0] != 0) {
            column--;
        }
        return column;
    }
}
