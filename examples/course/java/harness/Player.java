/* The starter for the Connect Four assignment. Improve getMove, and hand in this file. */
import java.util.Random;

public class Player {
    private final Random random = new Random();

    /**
     * Returns the column, from 0 to 6, in which to drop your disc.
     *
     * <p>board[row][column] is 1 for your disc, -1 for your opponent's, and 0 if it is empty. Row 0
     * is the top row, and row 5 the bottom one. You may print.
     */
    public int getMove(int[][] board) {
        int column;
        do {
            column = random.nextInt(7);
        } while (board[0][column] != 0);
        return column;
    }
}
