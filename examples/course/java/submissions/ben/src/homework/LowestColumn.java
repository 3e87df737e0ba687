package homework;

/** Fills the lowest column first. */
public class LowestColumn {
    public int getMove(int[][] board) {
        int best = 0;
        for (int column = 1; column < 7; column++) {
            if (Columns.room(board, column) > Columns.room(board, best)) {
                best = column;
            }
        }
        return best;
    }
}
